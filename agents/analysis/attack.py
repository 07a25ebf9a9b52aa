"""A lower bound on exploitability: what the best response that we can find wins in real play.

learn an attacker, which generalises over the rare lines           # learners/attacker.py
walk the tree, and put exact moves in the common ones              # walk.py
walk it again for the agent's leaks against that response
play fresh deals
"""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from threading import Event
from typing import NamedTuple

from threadpoolctl import threadpool_limits

import teenpatti_env as tp
from teenpatti_env.core.threads import cores

from .. import shipped
from ..evaluation import Estimate
from ..evaluation.duels import Duel, boots_a_hand
from ..evaluation.duplicate import HANDS
from ..evaluation.runner import RESULTS, default_deals, measure
from ..exact.leaks import Leak
from ..learners.attacker import learn_to_attack
from ..learners.settings import Settings
from ..learners.teaching import LESSONS, imitation
from ..policies.network import Network
from ..policies.sampled import SampledStrategy
from ..policies.walked import WalkedResponse
from ..ranges.buckets import is_bucketed
from ..seeds import Purpose, stream
from ..storage.agents import Storable
from . import walk

Report = Callable[[float, str], None]

DEFAULT_MINUTES = 2.0

# Shares of the time. The brief tests take what is left.
_LEARNING, _WALKING, _LEAKS, _MEASURING, _A_TEST = 0.55, 0.2, 0.04, 0.13, 0.02
_STEPS_A_NODE = 6  # a node costs about three steps, and the last walk gets half as much
_FEWEST_DEALS = 32
_MOST_HANDS = 1000  # of a match, where there is no clock to stop it


class Stage(NamedTuple):
    """What the response won, in a brief test, after so much of the work."""

    effort: str
    seconds: float
    boots: Estimate


@dataclass(frozen=True)
class Exploitation:
    exploitability: float
    """Boots a hand that `agent` wins, averaged over the seats. Unless `exact`, a lower bound."""
    low: float
    high: float
    """Its 95% interval."""
    exact: bool
    leaks: list[Leak]
    agent: Storable
    """The response."""
    winnings: tuple[float, ...] | None = None
    """When exact: by seat."""
    stages: tuple[Stage, ...] = ()
    """If the last ones still rise, more time would find more."""
    notes: tuple[str, ...] = ()
    """Why it is not exact, and what it leaves out."""
    deals: int = 0
    steps: int = 0
    seconds: float = 0.0

    @property
    def nash_conv(self) -> float | None:
        """When exact: what the seats' best responses gain, added up."""
        return None if self.winnings is None else sum(self.winnings)


class Attack:
    """One attack, for `effort`'s minutes or steps. It `learns`, `walks`, or does both."""

    def __init__(
        self, target: tp.Agent, rules: tp.Rules, effort: Settings, report: Report | None
    ) -> None:
        self.target, self.rules, self.effort = target, rules, effort
        self.report = report or (lambda share, note: None)
        self.seconds = 60 * (effort.minutes or (math.inf if effort.steps else DEFAULT_MINUTES))
        self.started, self.steps, self.deals_a_second = time.monotonic(), 0, 0.0
        self.stages: list[Stage] = []
        self.notes: list[str] = []
        self.pool = ThreadPoolExecutor(min(effort.threads or cores(), 2))
        self.abandoned = Event()
        self.walker = walk.Walker(
            target, rules, stream(effort.seed, Purpose.WALK), self.pool, self.abandoned
        )

    def run(self, learns: bool, walks: bool, deals: int | None) -> Exploitation:
        with threadpool_limits(1, "blas"), self.pool:
            try:
                return self._measured(self._response(learns, walks), deals)
            finally:
                self.abandoned.set()  # so that Ctrl-C does not wait for the threads' work

    def _response(self, learns: bool, walks: bool) -> Network | WalkedResponse:
        network = self._start()
        # The least walk and the least play first, so that compiling takes none of the time.
        self.report(0, "starting")
        self._play(self.walker.respond(network, walk.Limit(seconds=0))[0].agent, 2, 0, seconds=0)
        self.started = time.monotonic()
        if not learns:  # the target's own mixing is then the best that is known in the rare lines
            return self._walked(network, network, _LEARNING + _WALKING)

        for learnt in self._learn(network, _LEARNING + _WALKING * (not walks)):
            self._test(learnt.as_response(), f"{self.steps:,} steps of learning")
        alone, response = self.stages[-1].boots, learnt.as_response()
        if walks:
            walked, both = self._walked(learnt.sharpened(), response, _WALKING), self.stages[-1]
            # A walk sees only a first hand, and is too thin to trust where hands run very long.
            if (both.boots.mean if self.rules.hands > 1 else both.boots.high) >= alone.mean:
                return walked
            self.notes.append("The walk did not help here, so the response is the learnt one.")
        return response

    def _start(self) -> Network:
        """The target, or else a network with its buckets, if it has any."""
        if not is_bucketed(target := self.target):
            return shipped.general()
        return target if isinstance(target, Network) else shipped.general(target.bounds)

    def _learn(self, start: Network, share: float) -> Iterator[Network]:
        """The attacker after a quarter, a half and all of its share of the time."""
        if isinstance(self.target, SampledStrategy):  # as the attacker of a network is its copy
            self.report(0, "imitating the solution")
            lessons = round(LESSONS * min(self._minutes() / DEFAULT_MINUTES, 1))
            start = imitation(self.target, self.rules, start, self.effort.seed, lessons)

        marks = [1, 0.5, 0.25]
        with closing(learn_to_attack(self.target, self.rules, self.effort, start)) as updates:
            for attacker, progress in updates:
                if progress.updates == 1:  # compiling is done
                    self.started = time.monotonic()
                self.steps = progress.steps
                done = max(self.steps / (self.effort.steps or math.inf), self._spent() / share)
                self._tell(f"learning: {self.steps:,} steps", done * share)
                if done >= marks[-1]:
                    yield attacker()
                if not (marks := [mark for mark in marks if mark > done]):
                    return

    def _walked(self, below: Network, kept: Network, share: float) -> WalkedResponse:
        """In the rare lines the walk plays as `below`, and its response as `kept`."""
        self._tell("walking the tree")
        for each in self.walker.respond(below, self._limit(share), self._tell)[-2:]:
            response = replace(each.agent, network=kept)
            self._test(response, f"{'then ' * bool(self.steps)}a walk of {each.nodes:,} nodes")
        return response

    def _measured(self, response: Network | WalkedResponse, deals: int | None) -> Exploitation:
        self._tell("looking for leaks")
        leaks = self.walker.leaks(response, self._limit(_LEAKS))
        self._tell("playing fresh deals")
        seconds = None if deals else 1.5 * _MEASURING * self.seconds  # deals asked for are played
        if deals is None and self.seconds < math.inf:
            deals = max(int(self.deals_a_second * _MEASURING * self.seconds), _FEWEST_DEALS)
        deals = deals or max(200_000 // self.rules.hands, 200)
        boots, cut_after = self._play(response, deals, self.effort.seed, seconds)
        if cut_after:
            self.notes.append(
                f"There was no time to finish every match: they lasted {cut_after:,.0f} hands on"
                " average. With --deals they are played whole."
            )
        return Exploitation(
            *(boots.mean, boots.low, boots.high, False, leaks, response),
            stages=tuple(self.stages),
            notes=tuple(self.notes),
            deals=deals,
            steps=self.steps,
            seconds=time.monotonic() - self.started,
        )

    def _test(self, response: tp.Agent, effort: str) -> None:
        """Every stage meets the same cards."""
        minutes = self._minutes()
        deals = max(
            int(default_deals(self.rules) * minutes * 2 / self.rules.players), _FEWEST_DEALS
        )
        started = time.monotonic()
        boots, cut = self._play(response, deals, self.effort.seed ^ 1, _A_TEST * self.seconds)
        self.deals_a_second = deals / (time.monotonic() - started) * (cut / self.rules.hands or 1)
        self.stages.append(Stage(effort, started - self.started, boots))

    def _play(
        self, response: tp.Agent, deals: int, seed: int, seconds: float | None
    ) -> tuple[Estimate, float]:
        """Boots a hand and, if matches were cut short after `seconds`, their mean length."""
        deadline, cut = time.monotonic() + (seconds or 0), Event()

        def enough(hands: int) -> bool:
            late = hands >= _MOST_HANDS if seconds == math.inf else time.monotonic() > deadline
            if (late and seconds is not None) or self.abandoned.is_set():
                cut.set()
            return cut.is_set()

        duel = Duel(response, self.target, self.rules, enough=enough)
        played = measure(duel, stream(seed, Purpose.EVALUATION, RESULTS), deals, self.pool).moments
        return played.estimate(boots_a_hand(played)), played.mean(HANDS).value * cut.is_set()

    def _limit(self, share: float) -> walk.Limit:
        nodes = (self.effort.steps or math.inf) / _STEPS_A_NODE * share / _WALKING
        return walk.Limit(self.seconds * share, nodes)

    def _minutes(self) -> float:
        """Of the whole attack, roughly."""
        return min(self.seconds / 60, (self.effort.steps or math.inf) / 1e7)

    def _spent(self) -> float:
        return (time.monotonic() - self.started) / self.seconds

    def _tell(self, note: str, share: float = _LEARNING) -> None:
        self.report(min(self._spent() or share, 0.99), note)
