"""The exploitability of each of a run's policies."""

import sys
from contextlib import ExitStack

import teenpatti_env as tp
from teenpatti_env.agent import ask, observation_of

from ...analysis import exploit
from ...exact.response import exact_game, why_not_exact
from ...exact.tabular_game import TabularGame
from ...policies.checks import some_decisions
from ...ranges.policy import tells_suits_apart
from ...ranges.tree import Root
from .protocol import Protocol

_STEPS_A_HAND, _FEWEST_HANDS = 50, 4000  # that measure an attacker


class Measurer:
    """Gives the figures that `exploit` gives, but builds no game and measures no policy twice."""

    def __init__(self, protocol: Protocol, seed: int) -> None:
        self._rules, self._steps, self._seed = protocol.rules, protocol.steps, seed
        self._games: dict[bool, TabularGame | None] = {}
        self._figures: dict[tuple[int, bytes], tuple[float, bool]] = {}

    def __call__(self, policy: tp.Agent, number: int) -> tuple[float, bool]:
        """The figure of the policy that was yielded with this number, and whether it is exact."""
        answers = ask(policy, *some_decisions(self._rules, observation_of(policy)))
        key = number, answers.tobytes()  # it may have learnt on, without being yielded again
        if key not in self._figures:
            self._figures[key] = self._measured(policy)
        return self._figures[key]

    def _measured(self, policy: tp.Agent) -> tuple[float, bool]:
        suits = tells_suits_apart(policy, self._rules)
        if suits not in self._games:
            root = Root(self._rules, for_chips=True)
            inexact = why_not_exact(self._rules, agents=[policy])
            self._games[suits] = None if inexact else exact_game(root, [policy], 1, threads=1)
        if (game := self._games[suits]) is None:
            return self._lower_bound(policy), False
        return game.exploitability(game.table_of(policy)), True

    def _lower_bound(self, policy: tp.Agent) -> float:
        """The attacker gets as many steps as the algorithm gets in all."""
        deals = max(max(self._steps // _STEPS_A_HAND, _FEWEST_HANDS) // self._rules.hands, 2)
        with ExitStack() as stack:
            # The algorithm is in the middle of a step: leave it its generator, and undo `no_grad`.
            if torch := sys.modules.get("torch"):
                stack.enter_context(torch.random.fork_rng(devices=[]))
                stack.enter_context(torch.inference_mode(False))
                stack.enter_context(torch.enable_grad())
            found = exploit(
                policy, self._rules, steps=self._steps, deals=deals, seed=self._seed, threads=1
            )
        return found.exploitability
