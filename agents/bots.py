"""Agents written as a plain function of one seat's situation."""

import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.tables import Floats

from .batches import checked_batch
from .situations import situations

Choice = tp.Action | int | Mapping[tp.Action, float] | Sequence[float]


def bot(function: Callable[[tp.Situation], Choice]) -> "Bot":
    """Make an agent of a function from a `Situation`, in which it is seat 0, to its choice.

    That is an action, a dict from actions to probabilities, or all eight probabilities.
    """
    return Bot(function, getattr(function, "__name__", "bot"))


@dataclass(frozen=True)
class Bot:
    function: Callable[[tp.Situation], Choice]
    name: str
    boot: int = tp.Rules().boot
    """The one rule that is not in an observation. `load` and evaluation set it."""

    def __call__(self, situation: tp.Situation) -> Choice:
        return self.function(situation)

    def probabilities(self, observation: ArrayLike, action_mask: ArrayLike) -> Floats:
        observation, action_mask = checked_batch(observation, action_mask)
        chances = np.zeros(action_mask.shape, np.float32)
        views = list(situations(observation, action_mask, self.boot)) if len(chances) else []
        with blamed(f"agent {self.name}"):
            choices = [self.function(view) for view in views]
        for row, choice in zip(chances, choices, strict=True):
            try:
                _fill(row, choice)
            except (TypeError, ValueError):
                raise ValueError(
                    f"agent {self.name} returned {choice!r:.60}, not an action,"
                    f" a dict from actions to probabilities, or {ACTIONS} probabilities"
                ) from None
        return chances

    def __reduce__(self) -> tuple[Any, ...]:
        # The decorator has taken the function's place in its module, so pickle cannot find it.
        home = self.function.__module__, getattr(self.function, "__name__", "")
        decorated = getattr(sys.modules.get(home[0]), home[1], None)
        if isinstance(decorated, Bot) and decorated.function is self.function:
            return _from_module, (*home, self.name, self.boot)
        return Bot, (self.function, self.name, self.boot)


def _from_module(module: str, attribute: str, name: str, boot: int) -> Bot:
    return Bot(getattr(import_module(module), attribute).function, name, boot)


def _fill(chances: Floats, choice: Any) -> None:
    if isinstance(choice, int | np.integer) and not isinstance(choice, bool):
        chances[tp.Action(int(choice))] = 1
    elif isinstance(choice, Mapping):
        for action, chance in choice.items():
            chances[tp.Action(action)] = chance
    elif np.shape(choice) == (ACTIONS,):
        chances[:] = choice
    else:
        raise TypeError


def seated(agent: tp.Agent, rules: tp.Rules) -> tp.Agent:
    """The agent, ready for these rules."""
    if not isinstance(agent, tp.Agent):
        raise ValueError(f"{agent!r:.60} is not an agent: load it, or decorate it with @bot")
    return replace(agent, boot=rules.boot) if isinstance(agent, Bot) else agent


@contextmanager
def blamed(culprit: str) -> Iterator[None]:
    """Turn a failure in a user's code into one line that says where it was."""
    try:
        yield
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        ours = frame.filename.startswith("<") or isinstance(error, SyntaxError)
        place = "" if ours else f" ({frame.filename}, line {frame.lineno})"
        raise ValueError(f"{culprit} raised {type(error).__name__}: {error}{place}") from error
