"""What the betting says about the hidden cards, by Bayes' rule, if the rivals play as given agents.

Weighting whole deals fails at a full table, where hardly any deal suits every rival at once. But
a rival's moves depend on its own hand, so the likelihood is a product over the seats:

    for each rival that has moved since it looked, for every hand that it could hold:
        likelihood[rival, hand] = the product of the probabilities of those moves
    deals = uniform, among those that the seat cannot tell apart
    repeat, for each such rival in turn:                         # Gibbs sampling
        draw its hand by likelihood, from those that fit the others' cards and the sideshows

A sideshow's winner has also seen the loser's hand. Its later moves are first put to the agent
with a stand-in for that hand, and the deals are then resampled by the true likelihood over that.
"""

from collections.abc import Container, Sequence
from itertools import pairwise
from math import comb

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.arrays import Doubles, Rows
from teenpatti_env.cards import DECK, NO_CARD, Cards, parse_cards
from teenpatti_env.checks import whole_number
from teenpatti_env.compiled import take
from teenpatti_env.core.player import policy
from teenpatti_env.core.recall import recalls
from teenpatti_env.core.tables import MAX_TABLES
from teenpatti_env.core.view import looks_out_of_turn, sideshows
from teenpatti_env.rules import lowest_card
from teenpatti_env.seeds import Seed, seed_sequence, substream

from ..loading import Name, Solution, loaded
from .hands import Hands, bits_of, exact_classes
from .policy import ONLY, Nodes, as_dealt, by_hand, reads_no_cards

Rivals = tp.Agent | Name | Sequence[tp.Agent | Name]

TREMBLE = 1e-6  # added to every move's probability, so that any betting has some explanation
UNLIKELY = 1e-4  # a move that is rarer than this with the rival's range counts as unexplained

_FAINTEST = 1e-12  # of the likeliest hand: what a running sum can still tell from nothing
_SWEEPS, _SWEEPS_A_SIDESHOW, _TRIES = 3, 5, 40
_STARTS = 1024  # different deals for the chains to start from
_CROWDED, _SWAPS = 0.1, 150  # with under this share of hands free, also swap cards, so many a sweep


def policy_of(agent: tp.Agent | Name | Solution, rules: tp.Rules) -> tp.Agent:
    return policy(loaded(agent, rules), rules, "reading the betting")


def rivals_of(against: Rivals, rules: tp.Rules) -> list[tp.Agent]:
    """An agent for each seat but one."""
    given = against if isinstance(against, Sequence) and not isinstance(against, str) else [against]
    if len(given) not in (1, rules.players - 1):
        raise ValueError(
            f"name one agent, or one for each of {rules.players - 1} rivals, not {len(given)}"
        )
    return [policy_of(each, rules) for each in given] * ((rules.players - 1) // len(given))


class Beliefs:
    """The hidden cards of a view. `against` is one agent, or one for each rival in seat order.

    With `own`, the agent in the view's own seat, they are an onlooker's: every hand is hidden.
    """

    def __init__(self, view: tp.View, against: Rivals, own: tp.Agent | Name | None = None) -> None:
        self.view, self.public = view, own is not None
        table = self.like(1, autoreset=False, rewound=True)
        others = (seat for seat in range(view.rules.players) if seat != view.seat)
        self.agents = dict(zip(others, rivals_of(against, view.rules), strict=True))
        if own is not None:
            self.agents[view.seat] = policy_of(own, view.rules)
        turned = parse_cards(view.turn_up or "")
        suits_alike = not any(map(recalls, self.agents.values()))
        self.classes = exact_classes(view.rules, turned[0] if turned else NO_CARD, suits_alike)

        # The table's, not the view's: a view with open cards shows more than its seat knew.
        knows = 0 if self.public else self.like(1).columns.hand.knows[0, view.seat]
        self._known = {s: parse_cards(cards) for s, cards in view.known.items() if knows >> s & 1}
        in_sight = [card for cards in [turned, *self._known.values()] for card in cards]
        self._hidden = np.setdiff1d(np.arange(lowest_card(view.rules), DECK), in_sight)
        self._possible = self.classes.bits & bits_of(np.array(in_sight)) == 0
        self._duels = sideshows(view.history)

        self.likelihood: dict[int, Doubles] = {}
        """Of each telling rival's moves, with each of `classes.hands`, up to a factor."""
        self._stood_in: dict[int, tuple[Nodes, Doubles]] = {}  # by place, with logs by hand
        self.decisions: list[Nodes] = []
        """Those that the moves were made at."""
        self.unexplained = self._read(table)
        """The places in `view.history` of rivals' moves that their agents would never make."""

    def like(self, count: int, seed: Seed = 0, **options: bool) -> tp.Tables:
        """Tables at the view, with the hidden cards drawn uniformly."""
        return tp.Tables.from_view(self.view, count, seed, public=self.public, **options)

    def node(self) -> Nodes:
        """The view's decision."""
        return self._node(self.like(1), len(self.view.history))

    def tables(self, count: int, seed: Seed = None, *, autoreset: bool = True) -> tp.Tables:
        """`Tables.from_view`, with the hidden cards drawn by how they would have been bet."""
        seed = seed_sequence(seed)
        tables = self.like(count, substream(seed, 0), autoreset=autoreset)
        return tables.with_cards(self.deals(count, substream(seed, 1)))

    def deals(self, count: int, seed: Seed = None) -> Cards:
        """Those tables' cards alone, as `Tables.with_cards` takes them."""
        if self.view.to_act is None:
            raise ValueError("the hand has ended: cards are drawn only for a hand in play")
        count = whole_number("count", count, 1, MAX_TABLES)
        rules, size = self.view.rules, self.classes.hands.cards.shape[1]
        rng = np.random.default_rng(seed_sequence(seed))
        starts = self.like(min(count, _STARTS), int(rng.integers(1 << 62)))
        dealt = starts.columns.hand.cards[:, : rules.players, :size]
        held = np.resize(self.classes.find(bits_of(dealt)), (count, rules.players)).T.copy()
        self._mix(held, rng)

        cards = self.classes.hands.cards[held.T]
        untold = [s for s in range(rules.players) if s not in self._known | self.likelihood]
        taken = self.classes.bits[held[list(self.likelihood)]].sum(axis=0)
        for seat in untold:
            for place in range(size):
                cards[:, seat, place] = card = self._free_card(taken, rng)
                taken |= 1 << card
        turn_up = starts.columns.hand.turn_up[0]
        if self._stood_in:
            below = self._corrections(cards.reshape(count, -1), self.agents).cumsum()
            # Systematic resampling, which keeps every deal when the agents ignored those hands.
            points = (np.arange(count) + rng.random()) * below[-1] / count
            cards = cards[np.searchsorted(below[:-1], points)]
        deals = cards.reshape(count, -1)
        return deals if turn_up == NO_CARD else np.column_stack([deals, np.full(count, turn_up)])

    def hands(self, deals: Cards) -> Hands:
        """`(deals, seats)`."""
        rules, (_, size) = self.view.rules, self.classes.hands.cards.shape
        cards = deals[:, : rules.players * size].reshape(len(deals), rules.players, size)
        return Hands.of(cards, rules, self.classes.hands.turn_up[0])

    def redrawn(
        self, deals: Cards, seat: int, edges: Rows, rng: np.random.Generator, playable: bool = True
    ) -> tuple[Cards, Doubles]:
        """`(groups, deals)`: these deals with another hand from each group, for a seat still in.

        And the probability of that group, given the others' cards: 0 if no hand of it fits them.
        Groups lie between `edges` in `classes.hands`. Unless `playable`, a hand may share cards
        with one that has told nothing, which leaves less noise in the probabilities.
        """
        dealt, (_, size), count = self.hands(deals), self.classes.hands.cards.shape, len(deals)
        others = range(self.view.rules.players) if playable else self.likelihood
        taken = bits_of(dealt.cards[:, [each for each in others if each != seat]]).sum(axis=1)
        weakest = np.zeros(count, np.int64)
        for winner, loser, strictly in self._duels:
            if winner == seat:
                weakest = np.maximum(weakest, dealt.strength[:, loser] + strictly)
        likelihood = self.likelihood.get(seat, self._possible)
        redrawn, weights = np.tile(deals, (len(edges) - 1, 1, 1)), np.empty((len(edges) - 1, count))
        points = (rng.permutation(count) + rng.random()) / count
        for group, (start, stop) in enumerate(pairwise(edges)):
            fits = self.classes.bits[start:stop] & taken[:, None] == 0
            fits &= self.classes.hands.strength[start:stop] >= weakest[:, None]
            below = (fits * likelihood[start:stop]).cumsum(axis=1)
            weights[group] = below[:, -1]
            drawn = start + (below[:, :-1] <= (points * below[:, -1])[:, None]).sum(axis=1)
            redrawn[group, :, size * seat : size * (seat + 1)] = self.classes.hands.cards[drawn]
        if self._stood_in:
            weights *= self._corrections(np.concatenate(redrawn), [seat]).reshape(weights.shape)
        return redrawn, weights / weights.sum(axis=0)

    def _read(self, table: tp.Tables) -> tuple[int, ...]:
        """Go through the betting, and fill in the likelihoods."""
        logs: dict[int, Doubles] = {}
        unexplained, winners, duels = [], set(), iter(self._duels)
        early = looks_out_of_turn(self.view.history, self.view.to_act)
        for place, (seat, action, _, loser) in enumerate(self.view.history):
            if place in early:  # no agent decides on one, and it tells nothing of the cards
                table.look(0, seat)
                continue
            self.decisions.append(node := self._node(table, place))
            if seat not in self.agents:
                likely = 1.0
            elif seat in self._known or not table.columns.betting.seen[0, seat]:
                likely = as_dealt(self.agents[seat], node, ONLY)[0, action]
            else:
                answers = by_hand(self.agents[seat], node, ONLY, self.classes.examples)
                probabilities = answers[0, action, self.classes.of]
                so_far = logs.setdefault(seat, np.zeros(len(probabilities)))
                weights = self._weights(so_far)
                likely = weights @ probabilities / weights.sum()
                so_far += (log := np.log(probabilities + TREMBLE, dtype=np.float64))
                if seat in winners and not reads_no_cards(self.agents[seat]):
                    self._stood_in[place] = node, log
            if likely < UNLIKELY:
                unexplained.append(place)
            if loser is not None:
                winners.add(next(duels).winner)
            table.play([0], [action])
        self.likelihood = {seat: self._weights(logs[seat]) for seat in sorted(logs)}
        return tuple(unexplained)

    def _node(self, table: tp.Tables, place: int) -> Nodes:
        view = self.view
        before = None if view.to_act is None else view.last_hand
        return Nodes(view.rules, take(table.records, ONLY), lambda _: view.history[:place], before)

    def _weights(self, logs: Doubles) -> Doubles:
        likeliest = logs.max(where=self._possible, initial=-np.inf)
        weights: Doubles = np.exp(logs - likeliest).clip(_FAINTEST, 1) * self._possible
        return weights

    def _mix(self, held: Rows, rng: np.random.Generator) -> None:
        """Run a chain from each deal. `held` is `(seats, deals)`: places in `classes.hands`."""
        telling, size = len(self.likelihood), self.classes.hands.cards.shape[1]
        if not telling:
            return
        duels = sum({*duel[:2]} <= self.likelihood.keys() for duel in self._duels)
        sweeps = _SWEEPS + _SWEEPS_A_SIDESHOW * duels if telling > 1 else 1
        hidden = len(self._hidden)
        crowded = comb(hidden - size * (telling - 1), size) < _CROWDED * comb(hidden, size)
        sums = {seat: np.append(0, each.cumsum()) for seat, each in self.likelihood.items()}
        for _ in range(sweeps):
            for _ in range(_SWAPS * crowded):
                self._swap(held, rng)
            for seat, below in sums.items():
                self._draw(held, seat, below, rng)

    def _draw(self, held: Rows, seat: int, below: Doubles, rng: np.random.Generator) -> None:
        """A new hand for one seat. `below` is the likelihood of all the hands before each."""
        strength, bits = self.classes.hands.strength, self.classes.bits
        low, high = np.zeros(held.shape[1]), np.full(held.shape[1], below[-1])
        for winner, loser, strictly in self._duels:
            if seat == winner:
                weakest = np.searchsorted(strength, strength[held[loser]] + strictly)
                low = np.maximum(low, below[weakest])
            elif seat == loser:
                high = below[np.searchsorted(strength, strength[held[winner]] + 1 - strictly)]
        taken = bits[held[[other for other in self.likelihood if other != seat]]].sum(axis=0)
        rows, before = np.arange(held.shape[1]), held[seat].copy()
        for _ in range(_TRIES):
            points = low[rows] + (high - low)[rows] * rng.random(len(rows))
            drawn = np.searchsorted(below[1:-1], points, side="right")
            free = (bits[drawn] & taken[rows] == 0) & self._possible[drawn]
            held[seat, rows[free]] = drawn[free]
            if not len(rows := rows[~free]):
                break
        np.copyto(held[seat], before, where=~self._fit(held))  # by rounding, in a faint range

    def _swap(self, held: Rows, rng: np.random.Generator) -> None:
        """Offer to exchange two hidden cards, wherever they lie: a Metropolis step."""
        pair = np.bitwise_or(*1 << rng.choice(self._hidden, (2, held.shape[1])))
        offered, odds = held.copy(), np.ones(held.shape[1])
        for seat, likelihood in self.likelihood.items():
            bits = self.classes.bits[held[seat]]
            rows = np.flatnonzero((bits & pair != 0) & (bits & pair != pair))
            offered[seat, rows] = self.classes.find(bits[rows] ^ pair[rows])
            odds *= likelihood[offered[seat]] / likelihood[held[seat]]
        np.copyto(held, offered, where=self._fit(offered) & (rng.random(len(odds)) < odds))

    def _fit(self, held: Rows) -> NDArray[np.bool_]:
        strength, fit = self.classes.hands.strength, np.ones(held.shape[1], np.bool_)
        for winner, loser, strictly in self._duels:
            fit &= strength[held[winner]] >= strength[held[loser]] + strictly
        return fit

    def _free_card(self, taken: Rows, rng: np.random.Generator) -> Rows:
        cards: Rows = rng.choice(self._hidden, len(taken))
        rows = np.arange(len(taken))
        while len(rows := rows[taken[rows] >> cards[rows] & 1 != 0]):
            cards[rows] = rng.choice(self._hidden, len(rows))
        return cards

    def _corrections(self, deals: Cards, seats: Container[int]) -> Doubles:
        """Each deal's weight, once these sideshow winners are asked with the hands they saw."""
        dealt, logs = self.hands(deals), np.zeros(len(deals))
        hands = {seat: dealt.picked((slice(None), seat)) for seat in range(self.view.rules.players)}
        for place, (node, stood_in) in self._stood_in.items():
            seat, action, *_ = self.view.history[place]
            if seat in seats:
                likely = by_hand(self.agents[seat], node, ONLY, hands[seat], hands)[0, action]
                held = self.classes.find(bits_of(hands[seat].cards))
                logs += np.log(likely + TREMBLE) - stood_in[held]
        weights: Doubles = np.exp(logs - logs.max())
        return weights
