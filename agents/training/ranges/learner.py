"""The policy gradient for every legal action with every grade of hand, a step for each forest.

Plain self-play circles round a bluffing game's equilibrium. Four things damp that: a bonus for
entropy, a barrier that keeps every action in use, a pull towards a moving average of the policy
(as in magnetic mirror descent), and saving a slower average as the agent. An exploiter, which is a
second learner that only ever attacks the first, finds the faults that self-play leaves alone.

Every schedule depends on the steps so far, not on the steps to come, so a run can be extended.
"""

import copy
from dataclasses import replace

import numpy as np
import torch
from torch import nn

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS

from ...policies.network import Network, Tensors
from ...ranges.buckets import KNOTS, grades_of
from ...ranges.policy import ascent
from ...ranges.traversal import Forest, Harvest
from ...seeds import Purpose, stream
from ..distributed import Ranks
from ..league import League
from ..models import Inputs, export, follow, layers
from ..settings import Settings
from ..trainer import Diverged, check_weights, learning_state, prefixed, restore_learning, under
from .dealer import Dealer
from .recipes import ATTACK, MORE_PLAYERS, TWO_PLAYERS
from .soap import Soap

LEARNING_RATE = 3e-3  # at the start, unless the settings say otherwise
WEIGHT_DECAY = 0.01
MAGNET_MEMORY = 0.01  # about how much of the run it looks back over
LEAGUE_MEMORY = 0.9995  # of results: an update has few trees
EXPLOITER_EVERY = 3  # updates
EXPLOITER_LIFE = 2400  # updates, after which it starts afresh and so finds other faults
EXPLOITER_SHARPNESS = 3  # at the learner's tables


class RangeLearner:
    def __init__(self, rules: tp.Rules, settings: Settings, ranks: Ranks, league: League) -> None:
        self.settings, self.ranks, self.league = settings, ranks, league
        all_rules = settings.all_rules(rules)
        multiway = max(each.players for each in all_rules) > 2
        self.recipe = ATTACK if league.solo else MORE_PLAYERS if multiway else TWO_PLAYERS
        torch.manual_seed(settings.seed)
        self.inputs = Inputs(all_rules, public=True)
        self.policy = layers(len(self.inputs), settings.widths, ACTIONS * KNOTS)
        self.average = copy.deepcopy(self.policy).requires_grad_(False)
        self.magnet = copy.deepcopy(self.average)
        parts = ("inputs", "policy", "magnet", "average")
        self.model = nn.ModuleDict({part: getattr(self, part) for part in parts}).to(ranks.device)
        self.optimiser = Soap(self.policy.parameters(), WEIGHT_DECAY)

        self.forest = Forest(grades_of(rules), self.recipe.sampling)
        self.dealer = Dealer(all_rules, settings.hands_per_update, ranks)

        # Between two players an equilibrium cannot lose, and self-play is its own best attacker.
        # Among more, it can lose even to copies of a script, so it needs others to play against.
        self.league_floor = min(settings.league_floor, settings.league_share) if multiway else 0.0
        self.exploiter: RangeLearner | None = None
        if multiway and settings.exploiter_share and not league.solo:
            target = League([self.agent()], share=1.0, solo=True)
            self.exploiter = RangeLearner(rules, replace(settings, magnet=0.0), ranks, target)

    def update(self, number: int, steps: int) -> tuple[int, dict[str, float]]:
        seeds = stream(self.settings.seed, Purpose.TRAINING, number, self.ranks.rank)
        rng, age = np.random.default_rng(seeds), 1 + steps / self.recipe.cooling_steps

        # The league fades, since beating it is not the aim.
        self.league.share = max(self.settings.league_share / age, self.league_floor)
        moves = self._improve(age, rng)
        if self.exploiter and number % EXPLOITER_EVERY == 0:
            if number % EXPLOITER_LIFE == 0:
                follow(self.exploiter.policy, self.average, 1)
            self.exploiter.league = League([self._latest()], share=1.0, solo=True)
            moves += self.exploiter._improve(1, rng)  # its target moves, so it never cools

        # Move the averages, and now and then leave a copy in the league.
        follow(self.magnet, self.policy, 1 / (1 + MAGNET_MEMORY * number))
        follow(self.average, self.policy, 1 / (1 + self.recipe.memory * number))
        if self.league.wants_past_version(number):
            self.league.add_past_version(self.agent())
        return moves, {f"against/{name}": mean for name, mean in self.league.standings().items()}

    def _improve(self, age: float, rng: np.random.Generator) -> int:
        """Grow a forest, take one step from its heroes' decisions, and return the moves made."""
        settings, league, recipe = self.settings, self.league, self.recipe
        deal = self.dealer.deal(league, rng)
        agents, seating = [self._latest(), *league.members], deal.seating
        if self.exploiter:
            seating = deal.with_intruder(len(agents), settings.exploiter_share, rng)
            agents.append(self.exploiter._latest().sharpened(EXPLOITER_SHARPNESS))
        harvest = self.forest.play(deal.tables, deal.heroes, seating, agents, rng)
        tally = league.tally(deal.seating, harvest.earned[:, None])
        league.record(self.ranks.total(tally), LEAGUE_MEMORY)

        self.optimiser.param_groups[0]["lr"] = (settings.learning_rate or LEARNING_RATE) / age**0.5
        entropy_weight = (recipe.entropy if settings.entropy is None else settings.entropy) / age
        self._learn(harvest, entropy_weight, recipe.barrier / age**recipe.barrier_fading)
        return self.dealer.count(deal, harvest.moves)

    def _learn(self, harvest: Harvest, entropy_weight: float, barrier_weight: float) -> None:
        device, shape = self.ranks.device, (-1, ACTIONS, KNOTS)
        inputs = self.inputs.centred(torch.from_numpy(harvest.observation).to(device))
        logits = self.policy(inputs)
        with torch.no_grad():
            # Up to a constant, these are the slopes of the entropy and of the KL from the magnet.
            pull = entropy_weight * logits
            if self.settings.magnet:
                pull += self.settings.magnet * (logits - self.magnet(inputs))
        pulls = pull.cpu().numpy().reshape(shape)
        slopes, barrier = np.zeros_like(pulls), np.float32(barrier_weight)
        ascent(harvest.decisions, pulls, barrier, self.forest.grades, slopes, self.forest.spare)
        if not np.isfinite(self.ranks.total(slopes.sum())):
            raise Diverged

        self.optimiser.zero_grad()
        logits.backward(torch.from_numpy(-slopes).to(device).view_as(logits))
        self.ranks.average_gradients(self.policy.parameters())
        self.optimiser.step()
        check_weights(self.policy)

    def _latest(self) -> Network:
        return export(self.inputs, self.policy)

    def agent(self) -> Network:
        return export(self.inputs, self.average)

    def state(self) -> Tensors:
        state = learning_state(self.model, self.optimiser) | {"sizes": self.dealer.sizes}
        if self.exploiter:
            state |= prefixed("exploiter", self.exploiter.state())
        return state | prefixed("league", self.league.state())

    def restore(self, state: Tensors) -> None:
        restore_learning(self.model, self.optimiser, state)
        self.league.restore(under("league", state))
        self.dealer.sizes = state["sizes"].copy()
        if self.exploiter:
            self.exploiter.restore(under("exploiter", state))
