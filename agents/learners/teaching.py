"""Teaching a network to play as a sampled solution does (distillation)."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats, Masks

from ..policies.network import Network, bucket_of
from ..policies.sampled import SampledStrategy
from ..ranges.buckets import BLEND
from ..ranges.hands import KNOTS
from .inputs import Inputs
from .ranges.backpropagation import Compiled
from .ranges.soap import Soap
from .weights import adopt, export, initial

Lesson = tuple[Floats, Masks, Floats]
"""Observations, their masks, and a teacher's `by_bucket`."""

LESSONS, TABLES = 600, 384
LEARNING_RATE = 4e-3
SMOOTHING = 0.01  # a move that was taught as impossible could not be learnt later
# How one seat plays in half of the hands. Agents are attacked in the pots that blind bets build.
_EXPLORING = np.array([0.1, 0.4, 1, 1, 0.1, 0.3, 0.5, 0.5], np.float32)


def imitation(
    teacher: SampledStrategy, rules: tp.Rules, start: Network, seed: int, lessons: int = LESSONS
) -> Network:
    """A network of the shape of `start`, from which it sets out."""
    inputs, rng = Inputs([rules], public=True), np.random.default_rng(seed)
    with threadpool_limits(1, "blas"):  # so that a seed gives the same weights on any cores
        weights = initial((len(inputs), *start.widths, ACTIONS * KNOTS), rng)
        adopt(inputs, weights, start)
        optimiser = Soap(weights, weight_decay=0.0)
        for step, lesson in zip(range(lessons), _lessons(teacher, rules, rng), strict=False):
            network = Compiled(inputs, weights)
            ascent = network.ascent(lesson[0], partial(_towards, lesson))
            optimiser.step(network.gradients(ascent), LEARNING_RATE * (1 - step / lessons))
    return replace(export(inputs, weights), bounds=teacher.bounds)


def _lessons(
    teacher: SampledStrategy, rules: tp.Rules, rng: np.random.Generator
) -> Iterator[Lesson]:
    """Without end, from tables at which the teacher plays itself."""
    tables, rows = tp.Tables(TABLES, rules, int(rng.integers(1 << 62))), np.arange(TABLES)
    turn, explorer = tables.reset(), rng.integers(2 * rules.players, size=TABLES)
    while True:
        answers = teacher.by_bucket(turn.observation, turn.action_mask)
        yield turn.observation, turn.action_mask, answers
        played = answers[rows, :, bucket_of(tp.fields(turn.observation).strength, teacher.bounds)]
        explores = (tables.seat == explorer)[:, None]
        weights = np.where(explores, _EXPLORING * turn.action_mask, played)
        turn = tables.step(tp.sample_actions(weights, rng))


def _towards(lesson: Lesson, outputs: Floats, _: Floats, out: Floats) -> None:
    """Fill `out` with the way that the logits at the knots move to lower the cross-entropy."""
    observation, mask, answers = lesson
    seen, legal = tp.fields(observation).seats.seen[:, :1, None] > 0, mask[:, :, None] != 0
    knots = outputs[:, : ACTIONS * KNOTS].reshape(-1, ACTIONS, KNOTS)
    logits = np.where(legal, np.where(seen, knots @ BLEND, knots[:, :, :1]), -np.inf)
    played = np.exp(logits - logits.max(axis=1, keepdims=True))
    wanted = answers + legal * (SMOOTHING / legal.sum(axis=1, keepdims=True)).astype(np.float32)
    slopes = wanted - played * ((1 + SMOOTHING) / played.sum(axis=1, keepdims=True))
    blind = slopes.sum(axis=2, keepdims=True) * (np.arange(KNOTS) == 0)
    out[:] = 0
    out[:, : ACTIONS * KNOTS] = np.where(seen, slopes @ BLEND.T, blind).reshape(len(out), -1)
