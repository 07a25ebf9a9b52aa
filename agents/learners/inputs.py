"""What a network reads of an observation, and how that is centred."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import teenpatti_env as tp

from ..policies.network import Tensors

Array = Any
"""NumPy's or PyTorch's. Code that keeps to what the two share runs without PyTorch, or on a GPU."""

_STORED = ("places", "mean", "scale")


def like(array: np.ndarray, other: Array) -> Array:
    """This array, as the same kind as another and on its device."""
    return array if isinstance(other, np.ndarray) else other.new_tensor(array)


def on_host(array: Array) -> np.ndarray:
    return array if isinstance(array, np.ndarray) else array.detach().cpu().numpy()


class Inputs:
    """Picks the numbers of an observation that vary under the rules trained on, and centres them.

    The card planes are left out. They are two fifths of the vector and add only which cards
    others cannot hold, since `strength` says what a hand is worth. With `public`, so is all
    that one seat alone knows, and, unless `standings`, all that is not about the hand in play.
    """

    def __init__(
        self,
        all_rules: Sequence[tp.Rules],
        public: bool = False,
        tables: int = 256,
        standings: bool = False,
        stacks: tp.RandomStacks | None = None,
    ) -> None:
        self.stacks = stacks
        sample = np.concatenate([sample_play(rules, tables, stacks) for rules in all_rules])
        view = tp.fields(sample)
        view.cards = view.other_cards = 0
        if public:
            view.strength = view.rarity = view.seats.strength = 0
            view.rules.caller_loses = 0  # stored runs with random rules have no input for it
        if public and not standings:
            view.hands_left = view.seats.gained = view.rules.hands = 0
        self.places = np.flatnonzero(np.ptp(sample, axis=0))
        self.typical = sample[0].copy()
        self.typical[self.places] = self.mean = sample.mean(axis=0)[self.places]
        self.scale = 1 / sample.std(axis=0)[self.places].clip(0.1)

    def add(self, places: np.ndarray) -> None:
        """Read these too, as they are."""
        self.places = np.append(self.places, places)
        self.mean = np.append(self.mean, np.zeros(len(places), np.float32))
        self.scale = np.append(self.scale, np.ones(len(places), np.float32))

    def __len__(self) -> int:
        return len(self.places)

    def __call__(self, observation: Array) -> Array:
        return self.centred(observation[:, self.places])

    def centred(self, picked: Array) -> Array:
        return (picked - like(self.mean, picked)) * like(self.scale, picked)

    def state(self, prefix: str = "") -> Tensors:
        return {f"model/{prefix}inputs.{name}": getattr(self, name) for name in _STORED}

    def restore(self, state: Tensors, prefix: str = "") -> None:
        for name, stored in zip(_STORED, self.state(prefix), strict=True):
            setattr(self, name, state[stored].copy())


def sample_play(rules: tp.Rules, count: int, stacks: tp.RandomStacks | None = None) -> np.ndarray:
    """Observations from random play that seldom packs, so that late rounds are among them."""
    tables, rng = tp.Tables(count, rules, seed=0), np.random.default_rng(0)
    liking = np.array([0.3, 1, 3, 0.7, 0.5, 1, 1, 1], np.float32)
    turn, seen = tables.reset(stacks=stacks), []
    for step in range(100 if rules.hands == 1 else 400):
        if rules.hands == 1 or step % 4 == 0:
            seen.append(turn.observation)
        turn = tables.step(tp.sample_actions(turn.action_mask * liking, rng))
    return np.concatenate(seen)
