"""Teaching a network to play as other agents do, with every bucket at once (distillation)."""

from collections.abc import Iterator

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
from .models import Inputs
from .ranges.soap import Soap

Lesson = tuple[Floats, Masks, Floats]
"""Observations, their masks, and a teacher's `by_bucket`."""

LEARNING_RATE = 4e-3
SMOOTHING = 0.01  # a move that was taught as impossible could not be learnt later
# How one seat plays in half of the hands. Agents are attacked in the pots that blind bets build.
_EXPLORING = np.array([0.1, 0.4, 1, 1, 0.1, 0.3, 0.5, 0.5], np.float32)


def lessons(
    teacher: Network | SampledStrategy, rules: tp.Rules, size: int, rng: np.random.Generator
) -> Iterator[Lesson]:
    """Without end, from so many tables at which the teacher plays itself."""
    tables, rows = tp.Tables(size, rules, int(rng.integers(1 << 62))), np.arange(size)
    turn, explorer = tables.reset(), rng.integers(2 * rules.players, size=size)
    while True:
        answers = teacher.by_bucket(turn.observation, turn.action_mask)
        yield turn.observation, turn.action_mask, answers
        played = answers[rows, :, bucket_of(tp.fields(turn.observation).strength, teacher.bounds)]
        explores = (tables.seat == explorer)[:, None]
        weights = np.where(explores, _EXPLORING * turn.action_mask, played)
        turn = tables.step(tp.sample_actions(weights, rng))


def teach(inputs: Inputs, module: nn.Module, taught: Iterator[Lesson], steps: int) -> None:
    """Fit a module with logits at the knots, by cross-entropy, a lesson a step."""
    device, optimiser = inputs.mean.device, Soap(module.parameters(), weight_decay=0.0)
    blend = torch.from_numpy(BLEND).to(device)
    for step, (observation, mask, answers) in zip(range(steps), taught, strict=False):
        smoothed = answers + SMOOTHING * mask[:, :, None] / mask.sum(axis=1)[:, None, None]
        arrays = observation, tp.fields(observation).seats.seen[:, 0] > 0, mask == 0, smoothed
        seen_by, seen, illegal, wanted = (torch.from_numpy(each).to(device) for each in arrays)
        knots = module(inputs(seen_by)).view(-1, ACTIONS, KNOTS)
        logits = torch.where(seen[:, None, None], knots @ blend, knots[:, :, :1])
        logs = logits.masked_fill(illegal[:, :, None], 10 * float(NEVER)).log_softmax(dim=1)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / steps)
        optimiser.zero_grad()
        torch.autograd.backward(-(wanted.float() * logs).mean())
        optimiser.step()
