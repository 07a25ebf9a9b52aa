"""An update of PPO: credit each decision, and learn from it once."""

import copy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats, Rows
from teenpatti_env.rules import MAX_PLAYERS

from ...policies.network import Network, Tensors
from ..devices import has_fast_bfloat16
from ..distributed import Distributed
from ..league import League
from ..models import imitate, layers, learning_state, restore_learning, weights_of
from ..selfplay import PARTS, SelfPlay
from ..settings import Settings
from ..trainer import Diverged, prefixed, under
from ..weights import check_weights
from .critic import CRITIC_WIDTH
from .rollout import NO_ACTION, Rollout, RolloutWorker, advantages

ENTROPY = 0.15  # at the start, unless the settings say otherwise
BARRIER = 0.008  # at the start: the weight of the legal actions' log probabilities
WEIGHT_DECAY = 0.02
CLIP = 0.2
GAE_LAMBDA = 0.7
MINIBATCH = 2048
COOLING_STEPS = 2e6  # the learning rate and the bonuses have their time measured in these
LEAGUE_STEPS = 1e7  # and the league's share of the tables in these
NEXT_HAND = 0.9  # in a match for chips, the weight of what the stacks are worth afterwards
SMALL_POT = 32  # boots
ILLEGAL = -1e4  # a logit


class Samples(NamedTuple):
    inputs: Tensor
    """The policy's, then the critic's own."""
    logit_mask: Tensor
    """Added to the logits: `ILLEGAL` or 0."""
    action: Tensor
    log_probability: Tensor
    advantage: Tensor
    value: Tensor


class PPO(SelfPlay):
    distributed: Distributed

    def __init__(
        self, rules: tp.Rules, settings: Settings, distributed: Distributed, league: League
    ) -> None:
        super().__init__(rules, settings, distributed, league, public=False)
        self.memories = {"magnet": 0.04, "average": 0.15}
        torch.manual_seed(settings.seed)
        self.policy = layers(len(self.inputs), settings.widths, ACTIONS)
        self.magnet, average = (copy.deepcopy(self.policy).requires_grad_(False) for _ in range(2))
        self.critic = layers(len(self.inputs) + CRITIC_WIDTH, settings.widths, 1)
        parts = dict(zip(PARTS, (self.policy, self.magnet, average), strict=True))
        self.model = nn.ModuleDict(parts | {"critic": self.critic}).to(distributed.device)
        self.weights = {name: weights_of(module) for name, module in parts.items()}
        count = settings.hands_per_update // len(self.all_rules)
        self.workers = [
            RolloutWorker(count, each, self.inputs.places, settings.stacks)
            for each in self.all_rules
        ]
        self.learnt = [*self.policy.parameters(), *self.critic.parameters()]
        self.optimiser = torch.optim.AdamW(
            self.learnt, betas=(0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True
        )
        self.bfloat16 = has_fast_bfloat16(distributed.device)

    def improve(
        self, number: int, steps: int, rng: np.random.Generator
    ) -> tuple[int, dict[str, float]]:
        settings, league = self.settings, self.league

        # Play one hand at every table. The league fades, since beating it is not the aim.
        league.share = settings.league_share / (1 + steps / LEAGUE_STEPS) ** 0.5
        learner, batches, taken, scores = self.latest(), [], 0, []
        for worker in self.workers:
            rollout, worker_steps = worker.play(learner, league, rng)
            batches.append(self._credit(worker, rollout))
            scores.append(league.score(worker.seating.agent_at, worker.seating.earned))
            taken += worker_steps
        batch = Samples(*map(torch.cat, zip(*batches, strict=True))) if batches[1:] else batches[0]
        league.record(self.distributed.total(np.sum(scores, axis=0)))
        squares = float(batch.advantage.square().sum())
        taken, rows, squares = self.distributed.total([taken, len(batch.action), squares]).tolist()
        batch.advantage.div_((squares / rows) ** 0.5 + 1e-6)

        # Learn from each decision once.
        age = 1 + steps / COOLING_STEPS
        self.optimiser.param_groups[0]["lr"], entropy_weight = self.cooled(age, ENTROPY)
        order = _in_minibatches(rng.permutation(len(batch.action)), rows / self.distributed.count)
        figures = []
        for some in torch.from_numpy(order).to(self.distributed.device):
            minibatch = Samples(*(each.index_select(0, some) for each in batch))
            figures.append(self._learn(minibatch, entropy_weight, BARRIER / age**0.5))
        means = (
            self.distributed.total(torch.stack(figures).mean(0).tolist()) / self.distributed.count
        )
        if not np.isfinite(means).all():
            raise Diverged
        check_weights(weights_of(self.model))
        names = "entropy", "magnet_kl", "value_loss"
        return int(taken), dict(zip(names, means.tolist(), strict=True))

    def _credit(self, worker: RolloutWorker, rollout: Rollout) -> Samples:
        """Give each decision its advantage."""
        inputs = self._critic_inputs(rollout)
        unit = _unit(worker.rules, rollout.pot)
        values, results = unit * self._values(inputs), worker.seating.earned.copy()
        # Nothing lies ahead when every table's match has just ended.
        if worker.rules.hands > 1 and len((ahead := worker.hand_starts()).player):
            weight = 1.0 if worker.rules.reward == "win" else NEXT_HAND
            worth = _unit(worker.rules, ahead.pot) * self._values(self._critic_inputs(ahead))
            results[np.divmod(ahead.player, MAX_PLAYERS)] += weight * worth
        advantage = advantages(rollout.player, values, results, GAE_LAMBDA)
        logit_mask = (1 - rollout.action_mask) * np.float32(ILLEGAL)
        targets = advantage / unit, (values + advantage) / unit
        columns = logit_mask, rollout.action, np.log(rollout.probability), *targets
        return Samples(inputs, *(torch.from_numpy(each).to(inputs.device) for each in columns))

    def _learn(self, batch: Samples, entropy_weight: float, barrier_weight: float) -> Tensor:
        """One step of gradient descent. Returns the entropy, the KL and the value loss."""
        known = batch.inputs[:, : len(self.inputs)].contiguous()
        with self._precision():
            logits, magnet = self.policy(known), self.magnet(known)
            value = self.critic(batch.inputs)[:, 0]
        # Actions go first, since PyTorch's softmax is slow along a short last axis.
        log_policy = (logits + batch.logit_mask).T.contiguous().log_softmax(0)
        log_magnet = (magnet + batch.logit_mask).T.contiguous().log_softmax(0)
        policy, decided = log_policy.clamp(min=-30).exp(), batch.action != NO_ACTION

        ratio = (
            log_policy.gather(0, batch.action.clamp(min=0)[None])[0] - batch.log_probability
        ).exp()
        gain = torch.min(ratio * batch.advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * batch.advantage)
        entropy = -(policy * log_policy).sum(0)
        drift = (policy * (log_policy - log_magnet)).sum(0)
        # Entropy's pull vanishes with an action's probability, so alone it lets bluffs die out.
        barrier = (log_policy * (batch.logit_mask.T == 0)).sum(0)
        bonus = entropy_weight * entropy + barrier_weight * barrier - self.settings.magnet * drift
        value_loss = (value - batch.value).square().mean()

        self.optimiser.zero_grad()
        (value_loss - ((gain + bonus) * decided).mean()).backward()
        self.distributed.average([each.grad for each in self.learnt])
        self.optimiser.step()
        return torch.stack([entropy.mean(), drift.mean(), value_loss]).detach()

    def _critic_inputs(self, rollout: Rollout) -> Tensor:
        arrays = rollout.observation, rollout.critic_features
        known, hidden = (torch.from_numpy(each).to(self.distributed.device) for each in arrays)
        dtype = torch.bfloat16 if self.bfloat16 else torch.float32
        return torch.cat([self.inputs.centred(known).to(dtype), hidden.to(dtype)], dim=1)

    @torch.no_grad()
    def _values(self, inputs: Tensor) -> np.ndarray:
        order = torch.from_numpy(
            _in_minibatches(np.arange(len(inputs)), len(inputs) + MINIBATCH / 2)
        )
        with self._precision():
            values = [self.critic(inputs.index_select(0, some)) for some in order.to(inputs.device)]
        return torch.cat(values)[: len(inputs), 0].float().cpu().numpy()

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.distributed.device.type, torch.bfloat16, enabled=self.bfloat16)

    def _play_as(self, network: Network) -> None:
        imitate(self.inputs, self.policy, network, self.all_rules[0])

    def state(self) -> Tensors:
        state = super().state() | learning_state(self.model, self.optimiser)
        for number, worker in enumerate(self.workers):
            state |= prefixed(f"room{number}", worker.state())
        return state

    def restore(self, state: Tensors) -> None:
        restore_learning(self.model, self.optimiser, state)
        super().restore(state)
        if self.distributed.first:  # the matches in progress are its own; the others start anew
            for number, worker in enumerate(self.workers):
                worker.restore(under(f"room{number}", state))


def _unit(rules: tp.Rules, pot: Floats) -> Floats:
    """What a decision's rewards are measured in, so that a few huge pots do not drown the rest."""
    if rules.reward == "win":
        return np.full_like(pot, 0.25)
    unit: Floats = pot.clip(min=SMALL_POT) / SMALL_POT**0.5
    return unit


def _in_minibatches(order: Rows, about: float) -> Rows:
    """About so many rows, in minibatches of one size: each new size makes PyTorch compile again."""
    return np.resize(order, (max(1, int(about / MINIBATCH + 0.5)), MINIBATCH))
