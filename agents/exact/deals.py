"""Every deal of a short deck, up to suit symmetry, and what the seats know of it."""

from itertools import combinations, pairwise
from math import comb, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.arrays import Doubles, Rows
from teenpatti_env.cards import DECK, NO_CARD, Cards
from teenpatti_env.compiled import entry_point
from teenpatti_env.rules import lowest_card
from teenpatti_env.variants import VARIANTS

from ..policies.keys import Keys, card_keys
from ..ranges.hands import Hands

Duels = tuple[tuple[int, int, bool], ...]
"""Of each sideshow that was accepted: the asker, the seat asked, and whether the asker won."""


def count_deals(rules: tp.Rules, suits_alike: bool) -> float:
    """Up to suit symmetry, nearly: a few deals are unchanged by some of the 24 renamings."""
    left, deals = 4 * rules.ranks, []
    for size in _sizes(rules):
        deals.append(comb(left, size))
        left -= size
    return prod(deals) / (24 if suits_alike else 1)


class DealList:
    def __init__(self, rules: tp.Rules, suits_alike: bool) -> None:
        self.rules, self.suits_alike, sizes = rules, suits_alike, _sizes(rules)
        self._holders = np.arange(len(sizes)).repeat(sizes)
        self._partitions: dict[int, tuple[Keys, Rows]] = {}
        cards: Cards = np.zeros((1, 0), np.int8)
        ways: NDArray[Any] = np.ones(1)
        for size in sizes:
            keys = card_keys(cards, self._holders[: cards.shape[1]], rules, suits_alike)
            _, first, group = np.unique(keys, return_index=True, return_inverse=True)
            cards, ways = _deal_on(cards[first], np.bincount(group, ways), size, rules)
        hands = cards[:, self._holders < rules.players].reshape(len(cards), rules.players, -1)
        turn_up = cards[:, -1:] if len(sizes) > rules.players else NO_CARD

        self._cards = cards
        self.hands = Hands.of(hands, rules, turn_up)
        """(deals, players)."""
        self.probability: Doubles = ways / ways.sum()
        strength = self.hands.strength
        beats = (strength[:, :, None] > strength[:, None]).sum(axis=2, dtype=np.int8)
        _, first, outcome = np.unique(
            beats @ rules.players ** np.arange(rules.players),
            return_index=True,
            return_inverse=True,
        )
        self.outcomes: NDArray[np.int8] = beats[first]
        """(outcomes, players): each order that the hands can be in, as how many each beats."""
        self.outcome: Rows = outcome
        """(deals,): a row of `outcomes`."""

    def partition(self, known: int) -> tuple[Keys, Rows]:
        """For one who sees these seats' hands, a bit each: all `card_keys`, and each deal's."""
        if known not in self._partitions:
            keys = card_keys(*self.seen(known, slice(None)), self.rules, self.suits_alike)
            self._partitions[known] = np.unique(keys, return_inverse=True)
        return self._partitions[known]

    def seen(self, known: int, deals: Rows | slice) -> tuple[Cards, Rows]:
        """The cards of these deals that such a one sees, and who holds each."""
        visible = (known | 1 << self.rules.players) >> self._holders & 1 == 1
        return self._cards[deals][:, visible], self._holders[visible]


class Information:
    """Every seat's information sets at the nodes with the same looks and the same sideshows.

    They are numbered seat after seat, so that one vector holds all the seats' reaches or values.
    """

    def __init__(self, deals: DealList, known: tuple[int, ...], sideshows: Duels) -> None:
        self.known, self._deals = known, deals
        strength, fits = deals.hands.strength, np.ones(len(deals.probability), bool)
        for asker, asked, asker_won in sideshows:
            fits &= (strength[:, asker] > strength[:, asked]) == asker_won
        possible = np.flatnonzero(fits)

        self.keys: list[Keys] = []
        """By seat: the `card_keys` of its sets, in rising order."""
        self.examples: list[Rows] = []
        """By seat: a deal in each of its sets."""
        columns = []
        for bits in known:
            keys, index = deals.partition(bits)
            index, example = index[possible], np.full(len(keys), -1)
            example[index] = possible
            self.keys.append(keys[example >= 0])
            self.examples.append(example[example >= 0])
            columns.append((np.cumsum(example >= 0) - 1)[index])
        counts = [len(keys) for keys in self.keys]
        edges = np.cumsum([0, *counts])
        self.of_seat = [slice(start, end) for start, end in pairwise(edges.tolist())]
        self.size = int(edges[-1])

        # Deals that no seat can tell apart, and whose hands are in the same order, become one row.
        shape = [max(count, 1) for count in (*counts, len(deals.outcomes))]
        numbers = np.ravel_multi_index((*columns, deals.outcome[possible]), shape)
        distinct, row = np.unique(numbers, return_inverse=True)
        *sets, outcome = np.unravel_index(distinct, shape)
        self._sets = (np.column_stack(sets) + edges[:-1]).astype(np.uint32)
        self._outcome = outcome.astype(np.uint16)
        self._probability = np.bincount(row, deals.probability[possible]).astype(np.float64)
        self._parents: dict[Information, Rows] = {}

    def parents(self, earlier: "Information") -> Rows:
        """For each set, the one that it was part of before a look or a sideshow."""
        if earlier not in self._parents:
            parents = []
            for seat, examples in enumerate(self.examples):
                keys, index = self._deals.partition(earlier.known[seat])
                places = np.searchsorted(earlier.keys[seat], keys[index[examples]])
                parents.append(earlier.of_seat[seat].start + places)
            self._parents[earlier] = np.concatenate(parents)
        return self._parents[earlier]

    def values(self, seat: int, reach: Doubles, payoff: NDArray[np.floating[Any]]) -> Doubles:
        """The seat's counterfactual values of an ending that pays it so much in each outcome."""
        values, payoff = np.zeros(self.size), payoff.astype(np.float64)
        _sum_deals(self._sets, self._outcome, self._probability, seat, reach, payoff, values)
        return values


@entry_point
def _sum_deals(
    sets: Any, outcome: Any, probability: Any, seat: int, reach: Any, payoff: Any, values: Any
) -> None:
    """`sets` is (rows, players), `outcome` and `probability` (rows,), `payoff` (outcomes,).

    `reach` and `values` are (all the seats' sets,). The seat's own reach is 1 throughout.
    """
    for row in range(len(sets)):
        value = probability[row] * payoff[outcome[row]]
        for other in range(sets.shape[1] & 7):  # a loop too short to vectorise
            value *= reach[sets[row, other]]
        values[sets[row, seat]] += value


def _sizes(rules: tp.Rules) -> list[int]:
    """The number of cards that go to each seat, and then any that is turned up."""
    variant = VARIANTS[rules.variant]
    return [variant.cards] * rules.players + [1] * variant.turn_up


def _deal_on(cards: Cards, ways: NDArray[Any], size: int, rules: tp.Rules) -> tuple[Cards, Doubles]:
    """Each of these deals with every choice of `size` more cards."""
    deck = np.arange(lowest_card(rules), DECK, dtype=np.int8)
    undealt = (deck[:, None] != cards[:, None]).all(axis=2)
    left = deck[np.nonzero(undealt)[1]].reshape(len(cards), -1)
    choices = np.array(list(combinations(range(left.shape[1]), size)))
    more = left[:, choices].reshape(-1, size)
    return np.hstack([cards.repeat(len(choices), axis=0), more]), ways.repeat(len(choices))
