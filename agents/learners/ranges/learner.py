"""The learner: its recipes, an update, and its exploiter."""

from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.core.arguments import check_recallable
from teenpatti_env.core.recall import recalls
from teenpatti_env.rules import deepest_pot
from teenpatti_env.stacks import as_deep

from ...policies.network import Network, Tensors
from ...ranges.buckets import buckets_of, is_bucketed
from ...ranges.expand import LIKELIEST
from ...ranges.hands import KNOTS
from ...ranges.levels import Sampling
from ...ranges.openings import Openings
from ...ranges.sampling import Exploration
from ...ranges.scripts import NO_SCRIPT, script_of
from ...ranges.traversal import Roots, Traversal
from ...ranges.tree import Root
from ...seeds import Purpose, stream
from ..alone import Alone
from ..inputs import Array, like, on_host
from ..league import League
from ..random_rules import random_tables
from ..selfplay import PARTS, SelfPlay
from ..settings import Settings
from ..threads import run_jobs
from ..trainer import prefixed, under
from ..weights import adopt, check_weights, initial, move_average
from .dealer import Deal, Dealer
from .gradient import Pulls
from .soap import Soap
from .step import Step

WEIGHT_DECAY = 0.01
MAGNET_MEMORY = 0.01  # about how much of the run it looks back over
LEAGUE_MEMORY = 0.9995  # of results: an update has few trees
EXPLOITER_EVERY = 3  # updates
EXPLOITER_LIFE = 2400  # updates, after which it starts afresh and so finds other faults
EXPLOITER_SHARPNESS = 3  # at the learner's tables
EXPLOITER_BUDGET = 10  # times the policy's: it must learn in the last moves of a deep pot too
# No network plays a deep pot well, so hardening rakes it, and pays the exploiter to build one. If
# the pay exceeds the rake, the policy learns to prey on a reckless exploiter, and leaks far more.
RAKE, EXPLOITER_RAKE = 0.4, -0.1
VERY_DEEP = 1024  # boots, beyond which even the lines that a budget plays out make large trees


class Recipe(NamedTuple):
    cooling_steps: float
    """The learning rate, the bonuses and the league have their time in these."""
    memory: float
    """About how much of the run the agent is an average over."""
    entropy: float
    """At the start, unless the settings say otherwise."""
    barrier: float
    """At the start: the weight of the legal actions' log probabilities."""
    barrier_fading: float
    """The power of the run's age that divides it."""
    sampling: Sampling
    pulls: Pulls = Pulls()
    """For those that do not follow from the settings and the run's age."""


# Two players, or more in small pots.
SMALL_GAMES = Recipe(
    cooling_steps=2e6,
    memory=0.15,
    entropy=0.0075,
    barrier=0.002,
    barrier_fading=0.75,
    sampling=Sampling(
        Exploration(rival=0.1, blind_explorer=0.1, hero=0.25, blind_hero=0.5, likely=0.5), wide=16
    ),
)

# With far more lines to learn, it stays warm for longer.
LARGE_GAMES = SMALL_GAMES._replace(
    cooling_steps=4e6,
    barrier=0.003,
    barrier_fading=0.4,
    sampling=Sampling(
        Exploration(rival=0.06, blind_explorer=0.4, hero=0.25, blind_hero=0.5, likely=0.5), wide=16
    ),
)

# For a policy that is already sound. An attacker is one player, so lines where several deviate are
# wasted. It wins most in large pots, from noise and from the barrier's own blunders. Yet with a
# weaker barrier the policy is slow to take up a move that has come to pay, and swings widely.
UNILATERAL: dict[str, Any] = {
    "sampling": Sampling(
        LARGE_GAMES.sampling.exploration._replace(rival=0.005, unilateral=0.25), wide=32
    ),
    "memory": 0.4,
    "barrier": 0.005,
    "barrier_fading": 0.25,
    "pulls": Pulls(largest_pot=16.0, by_pot=0.5, rare=0.002, patience=4.0, looks_first=True),
}

# A trained agent's faults lie behind long runs of blind bets, so those are tried widely. The
# barrier's own blunders, made in large pots, would hide them if values were not greedy.
ATTACK = Recipe(
    cooling_steps=4e6,
    memory=0.05,
    entropy=0.002,
    barrier=0.004,
    barrier_fading=0.75,
    sampling=Sampling(
        Exploration(rival=0.1, blind_explorer=0.1, hero=0.25, blind_hero=1.0, likely=0.5),
        wide=32,
        play=LIKELIEST,
    ),
)


class RangeLearner(SelfPlay):
    def __init__(
        self,
        rules: tp.Rules,
        settings: Settings,
        distributed: Alone,
        league: League,
        threads: int = 1,
    ) -> None:
        # An attacker's target may play by who is ahead, as a network by ranges cannot.
        standings = league.solo and rules.hands > 1 and not all(map(is_bucketed, league.members))
        super().__init__(rules, settings, distributed, league, public=True, standings=standings)
        if len(self.all_rules) > 1 and any(map(recalls, league.members)):
            raise ValueError("an opponent with full recall can sit only at tables of one size")
        if settings.stacks and any(map(recalls, league.members)):
            check_recallable([settings.stacks.high] * rules.players, rules)
        self.threads = threads
        self.budget = settings.tree_budget if isinstance(settings.tree_budget, int) else 0
        multiway = max(each.players for each in self.all_rules) > 2
        usual = LARGE_GAMES if multiway and not self.small_pots else SMALL_GAMES
        usual = usual._replace(**UNILATERAL) if settings.unilateral else usual
        self.recipe = ATTACK if league.solo else usual
        self.memories = {"magnet": MAGNET_MEMORY, "average": self.recipe.memory}
        self._make_weights()

        sampling = self.recipe.sampling._replace(budget=self.budget)
        if self.budget and settings.unilateral:
            sampling = sampling._replace(rake=EXPLOITER_RAKE if league.solo else RAKE)
        self.traversal = Traversal(buckets_of(rules, self.small_pots), sampling)
        self.dealer = Dealer(
            self.all_rules, settings.hands_per_update, distributed, standings, settings.stacks
        )

        league.floor = min(settings.league_floor, settings.league_share)
        self.exploiter: RangeLearner | None = None
        if (multiway or settings.unilateral) and settings.exploiter_share and not league.solo:
            target = League([self.agent()], share=1.0, solo=True)
            own = replace(settings, magnet=0.0, tree_budget=EXPLOITER_BUDGET * self.budget or None)
            self.exploiter = RangeLearner(rules, own, distributed, target)
        very_deep = deepest_pot(as_deep(rules, settings.stacks)) > VERY_DEEP
        if settings.random_rules or (self.budget and very_deep):
            self.dealer.expect_large_trees()

    def _make_weights(self) -> None:
        sizes = len(self.inputs), *self.settings.widths, ACTIONS * KNOTS
        first = initial(sizes, np.random.default_rng(stream(self.settings.seed, Purpose.TRAINING)))
        self.weights = {part: [self.distributed.put(each) for each in first] for part in PARTS}
        self.optimiser = Soap(self.weights["policy"], WEIGHT_DECAY)

    def expect_large_trees(self) -> None:
        self.dealer.expect_large_trees()
        if self.exploiter:
            self.exploiter.expect_large_trees()

    def improve(
        self, number: int, steps: int, rng: np.random.Generator
    ) -> tuple[int, dict[str, float]]:
        age = 1 + steps / self.recipe.cooling_steps
        # The league fades, since beating it is not the aim.
        self.league.share = self.settings.league_share / age
        prepared = {self: self._prepare(age, rng)}
        if self.exploiter and number % EXPLOITER_EVERY == 0:
            if number % EXPLOITER_LIFE == 0:
                move_average(self.exploiter.weights["policy"], self.weights["average"], 1)
            self.exploiter.league = League([self.latest()], share=1.0, solo=True)
            prepared[self.exploiter] = self.exploiter._prepare(1, rng)  # it never cools
        own, *others = (step.playing() for _, step, _ in prepared.values())
        # An exploiter's trees are the largest. Left to last, they would keep other threads idle.
        run_jobs([own[0], *chain(*others), *own[1:]], self.threads)
        return sum(each._learn(*made, self.threads) for each, made in prepared.items()), {}

    def _prepare(self, age: float, rng: np.random.Generator) -> tuple[Deal, Step, float]:
        settings, league, recipe = self.settings, self.league, self.recipe
        if settings.random_rules or settings.variants:
            tables = self._draw_tables(rng)
            self.dealer.openings = [Openings(each) for each in tables]
            self.traversal.buckets = buckets_of(tables[0], self.small_pots)
        deal = self.dealer.deal(league, rng)
        agents: list[tp.Agent] = [self.latest(), *league.members]
        # Agents that Python must ask are kept to the first part, and so to the caller's thread.
        buckets = self.traversal.buckets
        slow = np.array([not is_bucketed(x, buckets) and script_of(x) == NO_SCRIPT for x in agents])
        deal, parts = self.dealer.in_parts(deal, np.any(slow[deal.seating], axis=1))
        seating = deal.seating
        if self.exploiter:
            seating = deal.with_exploiter(len(agents), settings.exploiter_share, rng)
            agents.append(self.exploiter.latest().sharpened(EXPLOITER_SHARPNESS))
        roots = Roots(deal.tables, deal.heroes, seating, Root(self.all_rules[0]))
        forest = self.traversal.plant(roots, agents, rng)
        barrier = recipe.barrier / age**recipe.barrier_fading
        rate, entropy = self.cooled(age, recipe.entropy)
        # All that an attack wins is in a few large pots, so clipping would hide it.
        clipped, magnet = bool(self.budget) and not league.solo, float(settings.magnet)
        pulls = recipe.pulls._replace(
            entropy=entropy, magnet=magnet, barrier=barrier, clipped=clipped
        )
        return deal, Step(self, self.traversal, forest, parts, pulls), rate

    def _draw_tables(self, rng: np.random.Generator) -> list[tp.Rules]:
        """Rules for one update, which share their buckets."""
        if self.settings.random_rules:
            sizes = [each.players for each in self.all_rules]
            return random_tables(sizes, rng, presets=not self.settings.house_rules_only)
        variant = str(rng.choice(self.settings.variants))
        return [replace(each, variant=variant) for each in self.all_rules]

    def _learn(self, deal: Deal, step: Step, rate: float, threads: int) -> int:
        """From a step whose trees have been played. Returns the moves made in them."""
        score = self.league.score(deal.seating, step.earned[:, None])
        self.league.record(self.distributed.total(score), LEAGUE_MEMORY)
        self.distributed.average(gradients := step.gradients())
        on_cpu = isinstance(gradients[0], np.ndarray)  # a GPU gains nothing from threads
        run_jobs(self.optimiser.jobs(gradients, rate), threads if on_cpu else 1)
        check_weights(self.weights["policy"])
        return self.dealer.count(deal, step.moves)

    def _play_as(self, network: Network) -> None:
        refined = network.refined((KNOTS - 1) / (network.knots - 1))
        adopt(self.inputs, self.weights["policy"], refined)

    def _by_name(self) -> dict[str, Array]:
        """The weights, named as PyTorch names a `Sequential`'s."""
        return {
            f"model/{part}.{place - place % 2}.{'bias' if place % 2 else 'weight'}": each
            for part, weights in self.weights.items()
            for place, each in enumerate(weights)
        }

    def state(self) -> Tensors:
        state = super().state() | {"sizes": self.dealer.sizes}
        state |= {name: on_host(each).copy() for name, each in self._by_name().items()}
        state |= prefixed("optimiser", self.optimiser.state())
        if self.exploiter:
            state |= prefixed("exploiter", self.exploiter.state())
        return state

    def restore(self, state: Tensors) -> None:
        super().restore(state)
        self._make_weights()  # for the stored inputs: releases draw other random rules
        for name, each in self._by_name().items():
            if state[name].shape != each.shape:
                raise KeyError(name)
            each[...] = like(state[name], each)
        self.optimiser.restore(under("optimiser", state))
        self.dealer.sizes = state["sizes"].copy()
        if self.exploiter:  # a stored run of two players may have none
            self.exploiter.restore(under("exploiter", state) or state)


def stored_widths(state: Tensors) -> tuple[int, ...]:
    """Of the hidden layers in a learner's state."""
    policy = {name: len(each) for name, each in state.items() if name.startswith("model/policy.")}
    return tuple(policy[f"model/policy.{place}.bias"] for place in range(0, len(policy) - 2, 2))
