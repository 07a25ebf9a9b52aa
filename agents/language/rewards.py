"""The positions' exact values as a reward for TRL's `GRPOTrainer`."""

from collections.abc import Mapping, Sequence
from typing import Any

import teenpatti_env as tp
from teenpatti_env.actions import parse_action

from .positions import VERSION, view_after

REFUSAL_PENALTY = 1.0  # boots: an answer that is no move must be worse than any that is


def grpo_reward(
    completions: Sequence[str | Sequence[Mapping[str, Any]]],
    *,
    version: Sequence[int],
    cards: Sequence[str],
    moves: Sequence[str],
    values: Sequence[Mapping[str, float | None]],
    strict: bool = False,
    **others: Any,
) -> list[float]:
    """Minus the boots that each answer loses. The trainer passes the columns of `Position.row`.

    A completion is text or a list of messages. One that names no legal move gets a boot less than
    the worst move. `partial(grpo_reward, strict=True)` pays only marked answers.
    """
    if unknown := set(version) - set(range(1, VERSION + 1)):
        raise ValueError(
            f"positions of version {unknown.pop()!r} cannot be read: this release has {VERSION}"
        )
    rewards = []
    for completion, held, line, by_name in zip(completions, cards, moves, values, strict=True):
        view = view_after([parse_action(word) for word in line.split()], held)
        # In a table with one column for each move, the illegal ones are None.
        worth = {name: value for name, value in by_name.items() if value is not None}
        answer = completion if isinstance(completion, str) else completion[-1].get("content")
        try:
            value = worth[tp.parse_move(answer or "", view, strict=strict).name.lower()]
        except ValueError:
            value = min(worth.values()) - REFUSAL_PENALTY
        rewards.append(value - max(worth.values()))
    return rewards
