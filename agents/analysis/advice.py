"""What sound play does in a seat, and what each legal move is worth, from what that seat knows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

import teenpatti_env as tp
from teenpatti_env.agent import name_of
from teenpatti_env.arrays import Doubles
from teenpatti_env.checks import whole_number
from teenpatti_env.core.recall import recalls
from teenpatti_env.core.view import looks_out_of_turn
from teenpatti_env.rules import resolve
from teenpatti_env.seeds import substream

from ..loading import Name
from ..ranges.beliefs import Beliefs, Rivals, policy_of, rivals_of
from ..ranges.policy import as_dealt, reads_no_cards, tells_suits_apart
from . import rollouts
from .exact import ExactValues, is_small
from .reads import Read, read_rivals
from .rivals import DEFAULT
from .rollouts import Values, error

MOST_EFFORT = 1000
OFTEN = 0.1  # a move that the adviser makes this often is sound
TRIFLE = 0.1  # boots: the most that rounding hides where values are shown

_WEAK = 1 / 3  # a bet can be a bluff only with less than this chance of the best hand


@dataclass(frozen=True)
class Advice:
    """Amounts are in boots, and moves are named in lower case.

    Sound play is the adviser's. An error is half the width of a 95% interval, and 0 where values
    are exact.
    """

    values: dict[str, float]
    """For each move, what the seat can expect to take from the pot, less what it pays from now."""
    errors: dict[str, float]
    best: str
    """The move of highest value against these rivals, which need not be sound."""
    costs: dict[str, float]
    """How far each move's value is below the best one's."""
    cost_errors: dict[str, float]
    best_hand: float
    """The chance of holding the best hand of those still in. A tie counts for its share."""
    best_hand_error: float
    probabilities: dict[str, float]
    """How often sound play makes each move."""
    sound: tuple[str, ...]
    """The moves that it makes often, the likeliest first."""
    gains: dict[str, float]
    """How far each move's value is above that of the likeliest sound one."""
    gain_errors: dict[str, float]
    advantages: dict[str, float]
    """How far it is above the values' mean under the probabilities."""
    advantage_errors: dict[str, float]
    exploit: str | None
    """The best move, if against these rivals it is clearly better than every sound one."""
    bluffs: tuple[str, ...]
    """The bets that the seat's cards are too weak for, unless rivals pack."""
    pot: float
    prices: dict[str, float]
    reads: tuple[Read, ...]
    """What the betting says of each rival that is still in."""
    all_pack: dict[str, float]
    """For a chaal and a raise, how often all of them pack before the seat's next decision."""
    unexplained: tuple[int, ...]
    """The places in the hand's moves of those that a rival's agent would never make."""
    exact: bool
    assumes: str
    """The play that the values assume, as a sentence."""


class Coach:
    """Values moves under some rules. Keep one for a match: it remembers work that it has done.

    Rivals are taken to play as `against`: one agent, or one for each in seat order. `adviser`, by
    default `pretrained`, stands for sound play. The seat is taken to play on as that would, unless
    best play can be computed.
    `effort` multiplies the work, and four times as much halves the errors.
    """

    def __init__(
        self,
        rules: tp.Rules | str,
        against: Rivals = "pretrained",
        adviser: tp.Agent | Name | None = None,
        *,
        effort: float = 1.0,
        seed: int = 0,
    ) -> None:
        if not 0 < effort <= MOST_EFFORT:
            raise ValueError(f"effort must be above 0 and at most {MOST_EFFORT:,}, not {effort}")
        self.rules, self.effort = resolve(rules, {}), effort
        self.seed = whole_number("seed", seed, 0)
        self.rivals = rivals_of(against, self.rules)
        self.adviser = policy_of(DEFAULT if adviser is None else adviser, self.rules)
        # The two-player solver knows neither the suits' names nor the hand before.
        rival, one_hand = self.rivals[0], self.rules.hands == 1
        self.exact = is_small(self.rules) and (
            not recalls(rival) or (one_hand and not tells_suits_apart(rival, self.rules))
        )
        self._threads = ThreadpoolController()

    def assumption(self, exact: bool) -> str:
        names = ", ".join(dict.fromkeys(map(name_of, self.rivals)))
        if exact:
            return f"The rival plays as {names}, and you play on as well as can be."
        return f"Rivals play as {names}, and you play on as {name_of(self.adviser)} would."

    @property
    def assumes(self) -> str:
        return self.assumption(self.exact)

    def prepare(self) -> None:
        """Load the compiled code and the tables that the first advice would wait for."""
        env = tp.env(self.rules)
        env.reset(seed=0)
        quick = self.exact and reads_no_cards(self.rivals[0])  # a user's bot may take minutes
        coach = self if quick else Coach(self.rules, "tight", "tight", effort=0.01)
        coach.advise(env.view(env.agent_selection))

    def advise(self, view: tp.View) -> Advice:
        """For the seat to act. The same view and seed always get the same advice."""
        with self.working_on(view):
            beliefs, seed = Beliefs(view, self.rivals), self.seed_for(view)
            work = self.effort * rollouts.WORK
            if exact := self.is_exact(view):
                values = self.exact_values(beliefs)
            else:
                values = rollouts.estimate(beliefs, self.adviser, seed, work)
            probabilities = as_dealt(self.adviser, beliefs.node(), np.zeros(1, np.int64))[0]
            reads, all_pack = read_rivals(beliefs, substream(seed, 0, 1), work)
        return Advice(
            **_judged(view, values, probabilities.astype(np.float64)),
            reads=reads,
            all_pack=all_pack,
            unexplained=beliefs.unexplained,
            exact=exact,
            assumes=self.assumption(exact),
        )

    @contextmanager
    def working_on(self, view: tp.View) -> Iterator[None]:
        if not isinstance(view, tp.View) or not view.legal:
            raise ValueError("advice needs the View of a seat whose turn it is")
        if view.rules != self.rules:
            raise ValueError("this view is of a table with other rules than the coach's")
        with self._threads.limit(limits=1, user_api="blas"):  # more would round differently
            yield

    def is_exact(self, view: tp.View) -> bool:
        """The solver's tree has no look out of turn."""
        return self.exact and not looks_out_of_turn(view.history, view.to_act)

    def seed_for(self, view: tp.View) -> np.random.SeedSequence:
        return substream(self.seed, view.hand, len(view.history))

    @cached_property
    def exact_values(self) -> ExactValues:
        return ExactValues(self.rules, self.rivals[0])


def advise(
    view: tp.View,
    against: Rivals = "pretrained",
    adviser: tp.Agent | Name | None = None,
    *,
    effort: float = 1.0,
    seed: int = 0,
) -> Advice:
    """What each legal move is worth to the seat to act. See `Coach`."""
    if not isinstance(view, tp.View):
        raise ValueError(f"advice needs a View, not {type(view).__name__}")
    return Coach(view.rules, against, adviser, effort=effort, seed=seed).advise(view)


def _judged(view: tp.View, values: Values, probabilities: Doubles) -> dict[str, Any]:
    """The fields of `Advice` that follow from the values and from how often each move is sound."""
    best_hand, legal = values.mean[-1].clip(0, 1), list(view.legal)
    names = [action.name.lower() for action in legal]
    mean, covariance = values.mean[legal], values.covariance[np.ix_(legal, legal)]
    usual, best, each = probabilities[legal], int(mean.argmax()), np.eye(len(legal))

    def by_name(numbers: Doubles) -> dict[str, float]:
        return dict(zip(names, numbers.tolist(), strict=True))

    def errors(weights: Doubles) -> Doubles:
        """Of each row's weighted sum of the values."""
        return error((weights @ covariance * weights).sum(axis=-1))

    costs, cost_errors = mean[best] - mean, errors(each[best] - each)
    sound = [place for place in (-usual).argsort(kind="stable") if usual[place] >= OFTEN]
    exploits = (costs > cost_errors + TRIFLE)[sound].all()
    prices = np.array([view.price(action) for action in legal])
    weak = view.seen[view.seat] & (best_hand < np.minimum(_WEAK, prices / (view.pot + prices)))
    return {
        "values": by_name(mean),
        "errors": by_name(errors(each)),
        "best": names[best],
        "costs": by_name(costs),
        "cost_errors": by_name(cost_errors),
        "best_hand": float(best_hand),
        "best_hand_error": float(error(values.covariance[-1, -1])),
        "probabilities": by_name(usual),
        "sound": tuple(names[place] for place in sound),
        "gains": by_name(mean - mean[sound[0]]),
        "gain_errors": by_name(errors(each - each[sound[0]])),
        "advantages": by_name(mean - usual @ mean),
        "advantage_errors": by_name(errors(each - usual)),
        "exploit": names[best] if exploits else None,
        "bluffs": tuple(name for name in compress(names, weak) if name in ("chaal", "raise")),
        "pot": view.pot / view.rules.boot,
        "prices": by_name(prices / view.rules.boot),
    }
