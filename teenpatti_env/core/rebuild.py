"""From a view back to tables: its hand is played again through the engine, then redealt."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..actions import Action
from ..cards import NO_CARD, check_cards, parse_cards
from ..checks import whole_number
from ..engine import calls
from ..engine import table as codes
from ..engine.deals import cards_held, split_deals
from ..engine.legality import check_look
from ..engine.ranking import ranking
from ..engine.records import columns
from ..engine.setup import Records, new_tables, take
from ..engine.stacks import change_stacks
from ..engine.table import Hand, Table
from ..rules import MAX_PLAYERS, Rules, lowest_card
from ..stacks import Start
from ..variants import VARIANTS
from .fitting import Result, filled, first_fits, results
from .redeal import place_cards, redeal_tables
from .view import ENDINGS, CardNames, Duel, Move, Outcome, View, sideshows


def tables_like(
    view: View, count: int, rng: np.random.Generator, rewound: bool, public: bool
) -> Records:
    """Tables that the view's seat cannot tell from its own, or the same as they were dealt."""
    given = _given(view.known, view.turn_up, view.rules)
    start = _dealt(view, filled(given, view.rules))
    now = _replayed(start, view.history)
    if view.to_act is None and (show := _unrecorded_show(now, view, given)):
        start = _dealt(view, show[1])
        now = _replayed(start, view.history)
        _note(columns(now, Table).hand, show[0].duels)  # redealing then keeps to them
    _check(now, view)
    if view.seen[view.seat] and view.seat not in view.known and not public:
        raise ValueError(f"seat {view.seat} saw its own cards, which the view leaves out")
    knows = columns(now, Table).hand.knows[0]
    saw = knows[view.seat]
    # A history may leave out a rival's cards that the seat saw. Then nothing shows them.
    knows[view.seat] &= 0 if public else sum(1 << seat for seat in view.known)
    tables = take(now, np.zeros(count, np.int64))
    redeal_tables(tables, view.rules, np.full(count, view.seat), rng, copies=True)
    if public:
        columns(tables, Table).hand.knows[:, view.seat] = saw
    if not rewound:
        return tables
    dealt, table = take(start, np.zeros(count, np.int64)), columns(tables, Table)
    place_cards(dealt["hand"], cards_held(table.hand, view.rules), table.hand.turn_up, view.rules)
    dealt["key"] = table.key
    if view.to_act is not None:
        dealt["last_hand"] = tables["last_hand"]
    return dealt


def _dealt(view: View, deal: list[int]) -> Records:
    """One table just after the boots, with any cards in the hands that the seat has not seen."""
    rules, ended = view.rules, view.last_hand if view.to_act is None else None
    records = new_tables(1, rules, 0)
    table = columns(records, Table)
    gained = np.subtract(view.winnings, ended.net if ended else 0)
    table.chips[0, : rules.players] = table.rules.chips + gained
    table.hands_played = table.hands_dealt = view.hand - 1
    stacks = view.chips and tuple(np.add(view.chips, view.paid) - (ended.won if ended else 0))
    change_stacks(records, Start(stacks, view.dealer))
    table.fixed_deals = view.hand
    # Only this hand's deal is read, so the rows before it are never given memory.
    deals = np.empty((view.hand, len(deal)), np.int8)
    deals[-1] = deal
    calls.deal_one(records.view(np.uint8), False, ranking(rules), deals)
    table.fixed_deals = 0
    if view.last_hand and not ended:
        _recall(records["last_hand"], view.last_hand, view.seat, rules)
    return records


def _given(known: Mapping[int, CardNames], turn_up: str | None, rules: Rules) -> list[int]:
    """A deal with `NO_CARD` for all that is not in sight."""
    unknown = [NO_CARD] * VARIANTS[rules.variant].cards
    hands = [parse_cards(known.get(seat, ())) or unknown for seat in range(rules.players)]
    cards = [card for cards in [*hands, parse_cards(turn_up or "")] for card in cards]
    check_cards([card for card in cards if card != NO_CARD], lowest_card(rules))
    return cards


def _replayed(start: Records, moves: Sequence[Move]) -> Records:
    records = take(start, np.zeros(1, np.int64))
    strength, raw = columns(records, Table).hand.strength[0], records.view(np.uint8)
    report = np.empty(calls.REPORT.itemsize, np.uint8)
    for number, move in enumerate(moves, 1):
        if move.loser is not None:  # whatever the stand-in cards say
            strength[move.loser] = -1
        in_turn = records["seat"][0] == move.seat
        if move.action == Action.LOOK and not in_turn:
            check_look(records, 0, whole_number("a seat", move.seat, 0, MAX_PLAYERS - 1))
            calls.look_one(raw, move.seat)
        elif not in_turn or calls.step_one(raw, int(move.action), report) == calls.REFUSED:
            raise ValueError(f"move {number} of this view's history breaks its rules")
    return records


def _unrecorded_show(
    records: Records, view: View, given: list[int]
) -> tuple[Result, list[int]] | None:
    """If the view has the winners of a show and not all its cards: that result and a deal."""
    table = columns(records[0], Table)
    ways = results(table, view.rules) if table.hand.ending else []
    if len(ways) < 2 or not view.last_hand or view.known.keys() >= {*ways[0].layers[0][0]}:
        return None
    paying = (way for way in ways if way.won == view.last_hand.won)
    for way, deal in first_fits(paying, given, sideshows(view.history), view.rules):
        if len({duel.loser for duel in way.duels}) == len(way.duels):  # or a tie above an all-in
            return way, deal
    raise ValueError("this view leaves out cards of its show, and they cannot be drawn")


def _note(hand: Hand, duels: Sequence[Duel]) -> None:
    for winner, loser, margin in duels:
        hand.beaten_by[0, loser], hand.lost_as_asker[0, loser] = winner, not margin


def _check(records: Records, view: View) -> None:
    table, seats = columns(records[0], Table), slice(view.rules.players)
    if table.hand.ending and not table.over:
        raise ValueError(f"hand {view.hand} has ended, and this view knows nothing of the next")
    if (
        tuple(table.hand.paid[seats]) != view.paid
        or tuple(table.betting.seen[seats]) != view.seen
        or (None if table.over else table.seat) != view.to_act
    ):
        raise ValueError("this view's history does not lead to the table that it shows")


def _recall(records: Records, outcome: Outcome, seat: int, rules: Rules) -> None:
    """Write the hand before, as far as the seat knows it."""
    hand = columns(records, Hand)
    seats, paid = slice(rules.players), np.subtract(outcome.won, outcome.net)
    hand.pot, hand.dealer, hand.ending = outcome.pot, outcome.dealer, ENDINGS.index(outcome.ending)
    hand.paid[0, seats], hand.won[0, seats] = paid, outcome.won
    hand.status[0, seats] = np.where(paid, codes.PACKED, codes.SITTING_OUT)
    hand.status[0, [*outcome.shown] or np.flatnonzero(outcome.won)] = codes.BETTING
    hand.knows[0, seats] = sum(1 << other for other in outcome.shown)
    hand.beaten_by = codes.NOBODY
    for move in outcome.moves:
        hand.knows[0, move.seat] |= (move.action == Action.LOOK) << move.seat
    _note(hand, duels := sideshows(outcome.moves))
    for winner, loser, _ in duels:
        hand.knows[0, [winner, loser]] |= 1 << winner | 1 << loser
    told = sum(1 << other for other in outcome.known)  # a history may leave out cards that it saw
    hand.knows[0, seat] = hand.knows[0, seat] & told if outcome.moves else told
    deal = np.array([filled(_given(outcome.known, outcome.turn_up, rules), rules)])
    place_cards(records, *split_deals(deal, rules), rules)
