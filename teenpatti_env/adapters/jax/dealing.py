"""Shuffling, ranking hands and drawing stacks, in 32 bits."""

from collections.abc import Iterable
from functools import reduce
from itertools import combinations
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ...cards import DECK, NO_CARD, Cards, hand_index
from ...engine.ranking import ranking
from ...rules import Rules, cards_in_deal, lowest_card
from ...variants import VARIANTS

Seed = tuple[Array, Array]
"""Two words that decide a hand's random numbers: first the cards', then the stacks'."""

_GOLDEN = 0x9E3779B9
_FOR_CARDS, _FOR_HAND = 32, 64  # numbers


def seed_of(key: Array) -> Seed:
    words = jax.random.key_data(key)
    if words.ndim != 1:
        raise ValueError(f"give one key, not a batch of shape {words.shape[:-1]}: use jax.vmap")
    return reduce(jnp.add, words[::2]), reduce(jnp.add, words[1::2])


def next_seed(seed: Seed) -> Seed:
    return seed[0] + _strides(_FOR_HAND), seed[1] + _strides(1)


def stirred(seed: Seed, key: Array) -> Seed:
    """A seed that depends on both."""
    first, second = seed_of(key)
    return _number(seed, -1) + first, _number(seed, -2) + second


def _number(seed: Seed, place: Any) -> Array:
    """A random word, by counting as SplitMix does. JAX's own would slow every step of a CPU."""
    return _scramble(_scramble(seed[0] + _strides(place)) + seed[1])


def _strides(count: Any) -> Any:
    return np.uint32(count * _GOLDEN % 2**32)


def _scramble(x: Array) -> Array:
    """MurmurHash3's output function."""
    x = (x ^ x >> 16) * np.uint32(0x85EBCA6B)
    x = (x ^ x >> 13) * np.uint32(0xC2B2AE35)
    return x ^ x >> 16


def shuffled(rules: Rules, seed: Seed) -> list[Array]:
    """A deal: the cards of every seat, even a broke one, and then any turned-up card."""
    lowest, cards = lowest_card(rules), []
    picks: list[Array] = []
    for drawn in range(cards_in_deal(rules)):
        card = pick = jnp.int32(jax.lax.rem(_number(seed, drawn), np.uint32(DECK - lowest - drawn)))
        for earlier in reversed(picks):  # a pick counts only the cards that were left
            card += card >= earlier
        picks.append(pick)
        cards.append(lowest + card)
    return cards


def drawn_stacks(seed: Seed, low: int, high: Array) -> Array:
    """Evenly on a log scale."""
    fraction = jnp.float32(_number(seed, _FOR_CARDS + np.arange(len(high))) >> 8) * 2.0**-24
    return jnp.clip(jnp.int32(low * ((high + 1) / low) ** fraction), low, high)


def dealt(rules: Rules, deal: list[Array]) -> dict[str, Any]:
    """A table's fields for these cards."""
    variant, percentiles = VARIANTS[rules.variant], ranking(rules)["percentile"]
    hands = [deal[seat * variant.cards :][: variant.cards] for seat in range(rules.players)]
    turn_up = deal[-1] if variant.turn_up else jnp.int32(NO_CARD)
    words = [word for hand in hands for word in (*as_bits(hand), *_threes(hand))]
    by_seat = jnp.stack(words).reshape(rules.players, -1)  # XLA vectorises only a long stack
    places = by_seat[:, 2:] + jnp.maximum(turn_up >> 2, 0) * percentiles.shape[1]
    # The share of hands that a hand beats orders them exactly, and so do that float's bits.
    strength = take(jnp.asarray(percentiles.ravel().view(np.int32)), places).max(axis=1)
    return {"held": by_seat[:, :2], "strength": strength, "turn_up": turn_up}


def _threes(hand: list[Array]) -> list[Array]:
    """The `hand_index` of each way to keep three cards. Unsigned numbers divide faster."""
    threes = combinations(in_order(map(jnp.uint32, hand)), 3)
    return [jnp.int32(hand_index(*three)) for three in threes]


def as_bits(cards: list[Array]) -> tuple[Array, Array]:
    """Clubs and diamonds, then hearts and spades: 16 bits for a suit, and one for each rank."""
    low = high = jnp.int32(0)
    for card in cards:
        place = 16 * (card & 1) + (card >> 2)
        low, high = low | (~card >> 1 & 1) << place, high | (card >> 1 & 1) << place
    return low, high


def from_bits(words: Any) -> Cards:
    """The reverse, on the host, along the last axis."""
    cards = np.arange(DECK)
    held = np.asarray(words)[..., cards >> 1 & 1] >> 16 * (cards & 1) + (cards >> 2) & 1
    found: Cards = held.nonzero()[-1].reshape(*held.shape[:-1], -1)
    return found


def in_order(values: Iterable[Array]) -> list[Array]:
    """A few values, lowest first. XLA's own sort is far slower."""
    ordered = list(values)
    for one, other in combinations(range(len(ordered)), 2):
        pair = ordered[one], ordered[other]
        ordered[one], ordered[other] = jnp.minimum(*pair), jnp.maximum(*pair)
    return ordered


def take(values: Array, places: Array) -> Array:
    return values.at[places].get(mode="promise_in_bounds")
