"""Who takes the pot."""

from .compiling import inlined
from .seats import seats
from .table import ALL_IN, ALL_PACKED, BETTING, CALLED_SHOW, Table


@inlined
def settle(table: Table) -> None:
    """Pay out a hand that has ended, in layers cut at what each all-in player covered."""
    hand = table.hand
    settled = 0
    while settled < hand.pot:
        top = hand.pot
        for seat in seats(table):
            if hand.status[seat] == ALL_IN and table.betting.covered[seat] > settled:
                top = min(top, table.betting.covered[seat])
        _share(table, top - settled, _winners(table, top))
        settled = top

    shown = 0
    for seat in seats(table):
        table.chips[seat] += hand.won[seat]
        table.unrewarded[seat] += hand.won[seat] - hand.paid[seat]
        shown |= (hand.status[seat] == BETTING or hand.status[seat] == ALL_IN) << seat
    if hand.ending != ALL_PACKED:
        for seat in seats(table):
            hand.knows[seat] |= shown


@inlined
def _winners(table: Table, top: int) -> int:
    """One bit for each best hand among those who can win the pot up to `top`."""
    hand = table.hand
    best, winners = -1, 0
    for seat in seats(table):
        can_win = hand.status[seat] == BETTING or table.betting.covered[seat] >= top
        if can_win and hand.strength[seat] > best:
            best, winners = hand.strength[seat], 1 << seat
        elif can_win and hand.strength[seat] == best:
            winners |= 1 << seat
    caller = 1 << table.seat
    if hand.ending == CALLED_SHOW and table.rules.caller_loses and winners != caller:
        winners &= ~caller
    return winners


@inlined
def _share(table: Table, chips: int, winners: int) -> None:
    """Split evenly. Odd chips go one each, clockwise from the dealer's left."""
    players = table.rules.players
    count = 0
    for seat in seats(table):
        count += winners >> seat & 1
    each, odd = divmod(chips, count)
    seat = table.hand.dealer
    for _ in seats(table):
        seat = seat + 1 if seat + 1 < players else 0
        wins = winners >> seat & 1
        table.hand.won[seat] += wins * (each + (odd > 0))
        odd -= wins
