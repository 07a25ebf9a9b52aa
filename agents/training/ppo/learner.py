"""Self-play by masked PPO on `Tables`, learning from every seat that it plays in a league.

Plain self-play circles round a bluffing game's equilibrium. Four things damp that: a bonus
for entropy that fades, a barrier that keeps every action in use, a pull towards a moving average
of the policy (as in magnetic mirror descent), and saving a slower average as the agent. The critic
sees all the cards.

Every schedule depends on the steps so far, not on the steps to come, so a run can be extended.
"""

import copy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.core.tables import Floats, Rows
from teenpatti_env.rules import MAX_PLAYERS

from ...evaluation.privileged import CRITIC_WIDTH
from ...policies.network import Network, Tensors
from ...seeds import Purpose, stream
from ..distributed import Ranks
from ..league import League
from ..models import Inputs, export, follow, has_fast_bfloat16, layers
from ..settings import Settings
from ..trainer import Diverged, check_weights, learning_state, prefixed, restore_learning, under
from .rollout import NO_ACTION, Rollout, Room, advantages

LEARNING_RATE, ENTROPY = 3e-3, 0.15  # at the start, unless the settings say otherwise
ATTACK_ENTROPY = 0.2
BARRIER = 0.008  # at the start: the weight of the legal actions' log probabilities
WEIGHT_DECAY = 0.02
CLIP = 0.2
TRACE = 0.7  # GAE's lambda
MINIBATCH = 2048
COOLING_STEPS = 2e6  # the learning rate and the bonuses have their time measured in these
LEAGUE_STEPS = 1e7  # and the league's share of the tables in these
MEMORIES = {"magnet": 0.04, "average": 0.15}  # about how much of the run each looks back over
NEXT_HAND = 0.9  # in a match for chips, the weight of what the stacks are worth afterwards
SMALL_POT = 32  # boots
ILLEGAL = -1e4  # a logit


class Batch(NamedTuple):
    inputs: Tensor
    """The policy's, then the secrets."""
    bars: Tensor
    """Added to the logits: `ILLEGAL` or 0."""
    action: Tensor
    log_chance: Tensor
    advantage: Tensor
    value: Tensor


class PPO:
    def __init__(self, rules: tp.Rules, settings: Settings, ranks: Ranks, league: League) -> None:
        self.settings, self.ranks, self.league = settings, ranks, league
        all_rules = settings.all_rules(rules)
        torch.manual_seed(settings.seed)
        self.inputs = Inputs(all_rules)
        self.policy = layers(len(self.inputs), settings.widths, ACTIONS)
        self.critic = layers(len(self.inputs) + CRITIC_WIDTH, settings.widths, 1)
        self.average = copy.deepcopy(self.policy).requires_grad_(False)
        self.magnet = copy.deepcopy(self.average)
        count, places = settings.hands_per_update // len(all_rules), self.inputs.places.numpy()
        self.rooms = [Room(count, each, places) for each in all_rules]

        parts = ("inputs", "policy", "critic", "magnet", "average")
        self.model = nn.ModuleDict({part: getattr(self, part) for part in parts}).to(ranks.device)
        self.learnt = [*self.policy.parameters(), *self.critic.parameters()]
        self.optimiser = torch.optim.AdamW(
            self.learnt, betas=(0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True
        )
        self.bfloat16 = has_fast_bfloat16(ranks.device)

    def update(self, number: int, steps: int) -> tuple[int, dict[str, float]]:
        settings, league = self.settings, self.league
        seeds = stream(settings.seed, Purpose.TRAINING, number, self.ranks.rank)
        rng = np.random.default_rng(seeds)

        # Play one hand at every table. The league fades, since beating it is not the aim.
        league.share = settings.league_share / (1 + steps / LEAGUE_STEPS) ** 0.5
        learner, batches, taken, tallies = export(self.inputs, self.policy), [], 0, []
        for room in self.rooms:
            rollout, room_steps = room.play(learner, league, rng)
            batches.append(self._credit(room, rollout))
            tallies.append(league.tally(room.seating.agent_at, room.seating.earned))
            taken += room_steps
        batch = Batch(*map(torch.cat, zip(*batches, strict=True))) if batches[1:] else batches[0]
        league.record(self.ranks.total(np.sum(tallies, axis=0)))
        squares = float(batch.advantage.square().sum())
        taken, rows, squares = self.ranks.total([taken, len(batch.action), squares]).tolist()
        batch.advantage.div_((squares / rows) ** 0.5 + 1e-6)

        # Learn from each decision once.
        age = 1 + steps / COOLING_STEPS
        self.optimiser.param_groups[0]["lr"] = (settings.learning_rate or LEARNING_RATE) / age**0.5
        entropy = ATTACK_ENTROPY if self.league.solo else ENTROPY
        entropy_weight = (entropy if settings.entropy is None else settings.entropy) / age
        order = _in_minibatches(rng.permutation(len(batch.action)), rows / self.ranks.count)
        figures = []
        for some in torch.from_numpy(order).to(self.ranks.device):
            minibatch = Batch(*(each.index_select(0, some) for each in batch))
            figures.append(self._learn(minibatch, entropy_weight, BARRIER / age**0.5))
        means = self.ranks.total(torch.stack(figures).mean(0).tolist()) / self.ranks.count
        if not np.isfinite(means).all():
            raise Diverged
        check_weights(self.model)

        # Move the averages, and now and then leave a copy in the league.
        for name, memory in MEMORIES.items():
            follow(self.model[name], self.policy, 1 / (1 + memory * number))
        if league.wants_past_version(number):
            league.add_past_version(self.agent())

        named = dict(zip(("entropy", "magnet_kl", "value_loss"), means.tolist(), strict=True))
        return int(taken), named | {f"against/{k}": v for k, v in league.standings().items()}

    def _credit(self, room: Room, rollout: Rollout) -> Batch:
        """Give each decision its advantage."""
        inputs = self._critic_inputs(rollout)
        unit = _unit(room.rules, rollout.pot)
        values, results = unit * self._values(inputs), room.seating.earned.copy()
        # Nothing lies ahead when every table's match has just ended.
        if room.rules.hands > 1 and len((ahead := room.hand_starts()).player):
            weight = 1.0 if room.rules.reward == "win" else NEXT_HAND
            worth = _unit(room.rules, ahead.pot) * self._values(self._critic_inputs(ahead))
            results[np.divmod(ahead.player, MAX_PLAYERS)] += weight * worth
        advantage = advantages(rollout.player, values, results, TRACE)
        bars = (1 - rollout.action_mask) * np.float32(ILLEGAL)
        targets = advantage / unit, (values + advantage) / unit
        columns = bars, rollout.action, np.log(rollout.chance), *targets
        return Batch(inputs, *(torch.from_numpy(each).to(inputs.device) for each in columns))

    def _learn(self, batch: Batch, entropy_weight: float, barrier_weight: float) -> Tensor:
        """One step of gradient descent. Returns the entropy, the KL and the value loss."""
        known = batch.inputs[:, : len(self.inputs)].contiguous()
        with self._precision():
            logits, magnet = self.policy(known), self.magnet(known)
            value = self.critic(batch.inputs)[:, 0]
        # Actions go first, since PyTorch's softmax is slow along a short last axis.
        log_policy = (logits + batch.bars).T.contiguous().log_softmax(0)
        log_magnet = (magnet + batch.bars).T.contiguous().log_softmax(0)
        policy, decided = log_policy.clamp(min=-30).exp(), batch.action != NO_ACTION

        ratio = (log_policy.gather(0, batch.action.clamp(min=0)[None])[0] - batch.log_chance).exp()
        gain = torch.min(ratio * batch.advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * batch.advantage)
        entropy = -(policy * log_policy).sum(0)
        drift = (policy * (log_policy - log_magnet)).sum(0)
        # Entropy's pull vanishes with an action's chance, so alone it lets bluffs die out for good.
        barrier = (log_policy * (batch.bars.T == 0)).sum(0)
        bonus = entropy_weight * entropy + barrier_weight * barrier - self.settings.magnet * drift
        value_loss = (value - batch.value).square().mean()

        self.optimiser.zero_grad()
        (value_loss - ((gain + bonus) * decided).mean()).backward()
        self.ranks.average_gradients(self.learnt)
        self.optimiser.step()
        return torch.stack([entropy.mean(), drift.mean(), value_loss]).detach()

    def _critic_inputs(self, rollout: Rollout) -> Tensor:
        arrays = rollout.observation, rollout.secrets
        known, secrets = (torch.from_numpy(each).to(self.ranks.device) for each in arrays)
        dtype = torch.bfloat16 if self.bfloat16 else torch.float32
        return torch.cat([self.inputs.centred(known).to(dtype), secrets.to(dtype)], dim=1)

    @torch.no_grad()
    def _values(self, inputs: Tensor) -> np.ndarray:
        order = torch.from_numpy(
            _in_minibatches(np.arange(len(inputs)), len(inputs) + MINIBATCH / 2)
        )
        with self._precision():
            values = [self.critic(inputs.index_select(0, some)) for some in order.to(inputs.device)]
        return torch.cat(values)[: len(inputs), 0].float().cpu().numpy()

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.ranks.device.type, torch.bfloat16, enabled=self.bfloat16)

    def agent(self) -> Network:
        return export(self.inputs, self.average)

    def state(self) -> Tensors:
        state = learning_state(self.model, self.optimiser) | prefixed("league", self.league.state())
        for number, room in enumerate(self.rooms):
            state |= prefixed(f"room{number}", room.state())
        return state

    def restore(self, state: Tensors) -> None:
        restore_learning(self.model, self.optimiser, state)
        self.league.restore(under("league", state))
        if self.ranks.first:  # the matches in progress are its own; other ranks start new ones
            for number, room in enumerate(self.rooms):
                room.restore(under(f"room{number}", state))


def _unit(rules: tp.Rules, pot: Floats) -> Floats:
    """What a decision's rewards are measured in, so that a few huge pots do not drown the rest."""
    if rules.reward == "win":
        return np.full_like(pot, 0.25)
    unit: Floats = pot.clip(min=SMALL_POT) / SMALL_POT**0.5
    return unit


def _in_minibatches(order: Rows, about: float) -> Rows:
    """About so many rows, in minibatches of one size: each new size makes PyTorch compile again."""
    return np.resize(order, (max(1, int(about / MINIBATCH + 0.5)), MINIBATCH))
