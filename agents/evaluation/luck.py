"""Control variates after AIVAT (Burch et al., 2018): the luck of the cards and of the draws.

Luck is a guessed value of what happened, less the mean guess over what might have happened. It
averages zero however poor the guesses are, so subtracting it changes only the variance.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.compiled import PACKED
from teenpatti_env.core.seating import Decisions
from teenpatti_env.core.tables import Floats, Rows
from teenpatti_env.seeds import substream

from .learner import Learner
from .moments import Numbers
from .privileged import card_width, full_width, value_features
from .sitting import Block, Draw, Sitting

PILOT_HANDS = 65_536
SPARE_DEALS = 16  # for each deal that is played; they give the cards' mean value

_PILOT_DRAWS = 400_000  # ends the pilot early where hands are long, to bound its memory
_PILOT_BLOCK, _BATCH = 4096, 256  # in hands
_HIDDEN, _EPOCHS, _RATE = (64, 32), 6, 4e-3
_CERTAIN = 0.999


class Draws(NamedTuple):
    """Decisions that were left to chance."""

    rows: Rows
    inputs: Floats
    surprise: Floats
    """One for the action that was drawn, less each action's probability."""


class _Batch(NamedTuple):
    cards: Floats
    draws: Draws
    boots: Numbers


@dataclass(frozen=True)
class Luck:
    """Guesses at the hero's winnings, for one agent against one opponent in one-hand rules."""

    cards: Learner
    actions: Learner
    unit: float
    """The boots that a guess of 1 stands for."""

    def play_out(self, sitting: Sitting, block: Block) -> Numbers:
        """Play the sitting, and return the hero's luck at each table."""
        luck = self._worth(sitting.tables, sitting.rows, sitting).astype(np.float64)
        spare = block.dealt(sitting.tables.rules, Draw.SPARE_CARDS)
        for _ in range(SPARE_DEALS):
            luck -= self._worth(spare, sitting.rows // sitting.players, sitting) / SPARE_DEALS
            spare.restart()

        def watch(decisions: Decisions) -> None:
            rows, inputs, surprise = _draws(sitting, decisions)
            luck[rows] += (self.actions.layers(inputs)[-1] * surprise).sum(axis=1)

        sitting.play_out(watch)
        return luck * self.unit

    def _worth(self, tables: tp.Tables, rows: Rows, sitting: Sitting) -> Floats:
        inputs = value_features(tables, rows, sitting.hero, card_width(sitting.players))
        return self.cards.layers(inputs)[-1][:, 0]


def fit_luck(
    agent: tp.Agent,
    opponent: tp.Agent,
    rules: tp.Rules,
    seed: np.random.SeedSequence,
    hands: int = PILOT_HANDS,
) -> Luck:
    """Fit both guesses together, to leave the least variance in a pilot of so many hands."""
    rng = np.random.default_rng(seed)
    with threadpool_limits(1, "blas"):
        batches = _pilot(agent, opponent, rules, seed, hands)
        luck = Luck(
            Learner((card_width(rules.players), *_HIDDEN, 1), rng),
            Learner((full_width(rules.players) + ACTIONS, *_HIDDEN, ACTIONS), rng),
            float(np.concatenate([batch.boots for batch in batches]).std()) or 1.0,
        )
        order = np.concatenate([rng.permutation(len(batches)) for _ in range(_EPOCHS)])
        for step, number in enumerate(order):
            _learn(luck, batches[number], _RATE * (1 - step / len(order)))
    return luck


def _learn(luck: Luck, batch: _Batch, rate: float) -> None:
    rows, inputs, surprise = batch.draws
    cards, actions = luck.cards.layers(batch.cards), luck.actions.layers(inputs)
    drawn = np.bincount(rows, (actions[-1] * surprise).sum(axis=1), len(batch.boots))
    error = (cards[-1][:, 0] + drawn - batch.boots / luck.unit).astype(np.float32)[:, None]
    luck.cards.learn(cards, error, rate)
    luck.actions.learn(actions, error[rows] * surprise, rate)


def _pilot(
    agent: tp.Agent, opponent: tp.Agent, rules: tp.Rules, seed: np.random.SeedSequence, hands: int
) -> list[_Batch]:
    batches: list[_Batch] = []
    for number in range(max(hands // _PILOT_BLOCK, 1)):
        block = Block(substream(seed, number), _PILOT_BLOCK // rules.players)
        batches += _batches(Sitting([opponent, agent], rules, block))
        if sum(len(batch.draws.rows) for batch in batches) > _PILOT_DRAWS:
            break
    return batches


def _batches(sitting: Sitting) -> list[_Batch]:
    cards = value_features(sitting.tables, sitting.rows, sitting.hero, card_width(sitting.players))
    made: list[Draws] = []
    sitting.play_out(lambda decisions: made.append(_draws(sitting, decisions)))
    rows, inputs, surprise = map(np.concatenate, zip(*made, strict=True))
    boots = sitting.boots()[sitting.rows, sitting.hero]
    batches = []
    for start in range(0, len(boots), _BATCH):
        hands, own = slice(start, start + _BATCH), (rows >= start) & (rows < start + _BATCH)
        draws = Draws(rows[own] - start, inputs[own], surprise[own])
        batches.append(_Batch(cards[hands], draws, boots[hands]))
    return batches


def _draws(sitting: Sitting, decisions: Decisions) -> Draws:
    rows, probabilities = decisions.rows, decisions.probabilities
    # Once the hero has packed, nothing changes its result.
    at_stake = sitting.tables.columns.hand.status[rows, sitting.hero[rows]] != PACKED
    matter = np.flatnonzero(at_stake & (probabilities.max(axis=1) < _CERTAIN))
    rows, probabilities = rows[matter], probabilities[matter]
    probabilities /= probabilities.sum(axis=1, keepdims=True)  # as the draw does
    width = full_width(sitting.players) + ACTIONS
    inputs = value_features(sitting.tables, rows, sitting.hero[rows], width)
    inputs[:, -ACTIONS:] = probabilities
    surprise = -probabilities
    surprise[np.arange(len(rows)), decisions.actions[matter]] += 1
    return Draws(rows, inputs, surprise)
