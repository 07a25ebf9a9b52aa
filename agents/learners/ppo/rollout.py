"""Playing a hand at every table, and crediting each seat's decisions with its own result."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.arrays import Floats, Masks, Rows
from teenpatti_env.compiled import TABLE, entry_point
from teenpatti_env.core.seating import Decisions, Seating
from teenpatti_env.rules import MAX_PLAYERS

from ...policies.network import Tensors
from ...ranges.levels import LEARNER
from ..league import League
from .critic import critic_features

NO_ACTION = -1

EXPLORING = 0.75  # the share of self-play hands that open with random moves
EXPLORING_MOVES = 3  # on average, for each player
TREMBLE = 0.2  # the probability that one of them is random although its player has looked
_EXPLORER = np.array([0, 0.5, 1, 0.5, 0, 0.5, 1, 1], np.float32)  # weights of the actions


class Rollout(NamedTuple):
    """The learner's decisions in the order that they were made, one a row."""

    player: Rows
    """Whose: `table * MAX_PLAYERS + seat`."""
    observation: Floats
    """Only the numbers that the network reads."""
    critic_features: Floats
    pot: Floats
    """In boots."""
    action_mask: Masks
    action: Rows
    """`NO_ACTION` in a row that only marks the start of a hand in a match."""
    probability: Floats
    """Of that action, when it was drawn."""


class RolloutWorker:
    """Tables under one set of rules. A match carries on from one update to the next."""

    def __init__(
        self, count: int, rules: tp.Rules, inputs: Rows, stacks: tp.RandomStacks | None = None
    ) -> None:
        self.rules, self._stacks = rules, stacks
        self._inputs = inputs
        self._tables = tp.Tables(count, rules, seed=0, autoreset=False)
        self._tables.records["over"] = True  # so that the first call deals
        self._rows = np.arange(count)
        self.seating = Seating(self._tables, [], np.random.default_rng(), heroes=False)

    def play(self, learner: tp.Agent, league: League, seed: Any) -> tuple[Rollout, int]:
        """One hand at every table. Also returns the steps taken by all seats."""
        seating, tables = self.seating, self._tables
        seating.rng, seating.agents = np.random.default_rng(seed), [learner, *league.members]
        fresh = np.flatnonzero(tables.columns.over)
        tables.seed(int(seating.rng.integers(1 << 63)), fresh)
        tables.start(fresh, stacks=self._stacks, check=False)
        seating.agent_at[fresh] = league.seat(len(fresh), self.rules.players, seating.rng)
        seating.earned[:], steps = 0, 0
        if self.rules.hands == 1:
            steps = self._explore()

        parts = [self.hand_starts()] if self.rules.hands > 1 else []

        def note(made: Decisions) -> None:
            nonlocal steps
            steps += len(made.rows)
            if made.agent == LEARNER:
                probability = made.probabilities[np.arange(len(made.rows)), made.actions]
                seen = self._seen(made.rows, made.seats, made.observation)
                parts.append(Rollout(*seen, made.action_mask, made.actions, probability))

        seating.advance(self._rows, note, one_hand=True)
        return Rollout(*map(np.concatenate, zip(*parts, strict=True))), steps

    def _explore(self) -> int:
        """Open some hands with one seat moving at random. Returns how many moves that took.

        A policy that only meets itself plays absurdly in the lines that it avoids, and that is
        where a best response goes. These moves are not learnt from, but the rest of the hand is.
        """
        seating, rng = self.seating, self.seating.rng
        # Not at league tables, whose results decide who is drawn.
        own = (seating.agent_at == LEARNER).all(axis=1)
        rows, steps = np.flatnonzero(own & (rng.random(len(own)) < EXPLORING)), 0
        explorer = rng.random(seating.agent_at.shape).argmax(axis=1)
        # Each has its own tastes, or long runs of one action would hardly ever come up.
        tastes = _EXPLORER * (rng.random((len(own), len(_EXPLORER)), np.float32) ** 2 + 0.01)
        while len(rows):
            seats, observation, mask = self._tables.observe_at(rows, check=False)
            actions = tp.sample_actions(mask * tastes[rows], rng)
            # Seen moves are mostly the policy's own: random ones would bend others' beliefs.
            seen = tp.fields(observation).seats.seen[:, 0] > 0
            earnest = seen & (rng.random(len(rows)) > TREMBLE)
            earnest |= seats != explorer[rows]
            actions[earnest] = seating.decide(rows[earnest])
            steps += len(rows)
            going_on = rng.random(len(rows)) > 1 / (EXPLORING_MOVES * self.rules.players)
            rows = rows[~seating.play(rows, actions) & going_on]
        return steps

    def hand_starts(self) -> Rollout:
        """Each learner's seat as a hand of a match begins, for the critic to value."""
        in_play = self._tables.columns.over == 0
        rows, seats = np.array(np.nonzero((self.seating.agent_at == LEARNER) & in_play[:, None]))
        _, observation, mask = self._tables.observe_at(rows, seats, check=False)
        nothing = np.full(len(rows), NO_ACTION), np.ones(len(rows), np.float32)
        return Rollout(*self._seen(rows, seats, observation), np.ones_like(mask), *nothing)

    def _seen(
        self, rows: Rows, seats: Rows, observation: Floats
    ) -> tuple[Rows, Floats, Floats, Floats]:
        hidden = critic_features(self._tables, rows, seats, self.seating.agent_at != LEARNER)
        pot = (self._tables.columns.hand.pot[rows] / self.rules.boot).astype(np.float32)
        return rows * MAX_PLAYERS + seats, observation.take(self._inputs, axis=1), hidden, pot

    def state(self) -> Tensors:
        if self.rules.hands == 1:
            return {}
        return {"tables": self._tables.records.view(np.uint8), "seating": self.seating.agent_at}

    def restore(self, state: Tensors) -> None:
        # Another release's tables may be laid out differently. New matches will do as well.
        if state and state["tables"].size == len(self._rows) * TABLE.itemsize:
            self._tables.records.view(np.uint8)[:] = state["tables"]
            self.seating.agent_at[:] = state["seating"]


def advantages(
    player: Rows, values: Floats, results: NDArray[np.float64], gae_lambda: float
) -> Floats:
    """Generalised advantages along each player's own decisions, without a discount.

    `results` holds what the hand came to for each player, by table and seat.
    """
    following = np.zeros((len(results), MAX_PLAYERS))
    following[:, : results.shape[1]] = results
    out = np.empty_like(values)
    _look_back(player, values, following.reshape(-1), gae_lambda, out)
    return out


@entry_point
def _look_back(player: Any, values: Any, returns: Any, gae_lambda: float, out: Any) -> None:
    for row in range(len(player) - 1, -1, -1):
        out[row] = returns[player[row]] - values[row]
        returns[player[row]] = values[row] + gae_lambda * out[row]
