"""The eight things that a player can do."""

from enum import IntEnum


class Action(IntEnum):
    """An action's value is its place in the action mask."""

    PACK = 0
    LOOK = 1
    CHAAL = 2
    RAISE = 3
    SHOW = 4
    SIDESHOW = 5
    ACCEPT = 6
    REFUSE = 7


ACTIONS = len(Action)


class IllegalAction(ValueError):
    """The rules do not allow this action now. The game is as it was."""
