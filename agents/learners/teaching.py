"""Teaching a network to play as a sampled solution does (distillation)."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import torch
from torch import nn

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats, Masks

from ..policies.network import Network, bucket_of
from ..policies.sampled import SampledStrategy
from ..ranges.buckets import BLEND, NEVER
from ..ranges.hands import KNOTS
from .models import Inputs, adopt, export, layers
from .ranges.soap import Soap
from .threads import use_threads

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
    with ExitStack() as stack:
        use_threads(stack, 1)  # so that a seed gives the same weights everywhere
        inputs = Inputs([rules], public=True)
        module = layers(len(inputs), start.widths, ACTIONS * KNOTS)
        adopt(inputs, module, start)
        _teach(inputs, module, _lessons(teacher, rules, np.random.default_rng(seed)), lessons)
        return replace(export(inputs, module), bounds=teacher.bounds)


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


def _teach(inputs: Inputs, module: nn.Module, taught: Iterator[Lesson], steps: int) -> None:
    """Fit a module with logits at the knots, by cross-entropy, a lesson a step."""
    optimiser, blend = Soap(module.parameters(), weight_decay=0.0), torch.from_numpy(BLEND)
    for step, (observation, mask, answers) in zip(range(steps), taught, strict=False):
        smoothed = answers + SMOOTHING * mask[:, :, None] / mask.sum(axis=1)[:, None, None]
        arrays = observation, tp.fields(observation).seats.seen[:, 0] > 0, mask == 0, smoothed
        seen_by, seen, illegal, wanted = map(torch.from_numpy, arrays)
        knots = module(inputs(seen_by)).view(-1, ACTIONS, KNOTS)
        logits = torch.where(seen[:, None, None], knots @ blend, knots[:, :, :1])
        logs = logits.masked_fill(illegal[:, :, None], 10 * float(NEVER)).log_softmax(dim=1)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / steps)
        optimiser.zero_grad()
        torch.autograd.backward(-(wanted.float() * logs).mean())
        optimiser.step()
