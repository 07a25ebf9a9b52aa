"""From the engine's records to what one seat is told."""

from collections.abc import Sequence
from dataclasses import replace

from ..actions import ACTIONS, Action
from ..cards import NO_CARD, card_name, card_names
from ..engine import calls
from ..engine import table as codes
from ..engine.deals import deal_text
from ..engine.legality import REASONS, Objection
from ..engine.records import columns
from ..engine.setup import Records
from ..engine.table import Hand, Table
from ..rules import Rules
from ..variants import VARIANTS
from .view import CardNames, Ending, Move, Outcome, Status, View

Logged = tuple[int, int, int]  # seat, action, chips paid

_STATUSES: dict[int, Status] = {
    codes.SITTING_OUT: "sitting out",
    codes.BETTING: "betting",
    codes.ALL_IN: "all-in",
    codes.PACKED: "packed",
}
_ENDINGS: dict[int, Ending] = {
    codes.ALL_PACKED: "all packed",
    codes.CALLED_SHOW: "called show",
    codes.FORCED_SHOW: "forced show",
}


def view(
    records: Records, rules: Rules, seat: int, log: Sequence[Logged], open_cards: bool
) -> View:
    table = columns(records[0], Table)
    hand, players = table.hand, rules.players
    known = _known(hand, rules, seat, open_cards)
    legal = int(table.legal) if seat == table.seat else 0
    chips = table.chips[:players]
    in_the_pot = 0 if table.over else hand.paid[:players]
    return View(
        rules=rules,
        seat=seat,
        cards=known.get(seat),
        strength=float(hand.percentile[seat]) if seat in known else None,
        turn_up=_turn_up(hand),
        pot=int(hand.pot),
        stake=int(table.betting.stake),
        dealer=int(hand.dealer),
        chips=tuple(chips.tolist()) if rules.chips else None,
        paid=tuple(hand.paid[:players].tolist()),
        seen=tuple(map(bool, table.betting.seen[:players])),
        status=tuple(_STATUSES[status] for status in hand.status[:players].tolist()),
        legal=tuple(action for action in Action if legal >> action & 1),
        prices=tuple(calls.price(records, 0, seat, action) for action in range(ACTIONS)),
        to_act=None if table.over else int(table.seat),
        hand=int(table.hands_played) + (not table.over),
        winnings=tuple((chips + in_the_pot - table.rules.chips).tolist()),
        known=known,
        history=moves(hand, log),
        last_hand=outcome(table.last_hand, rules, seat, open_cards),
        objections=_objections(records, seat),
    )


def ending(
    later: View,
    hand: Hand,
    number: int,
    log: Sequence[Logged],
    winnings: tuple[int, ...],
    open_cards: bool,
) -> View:
    """The table as a hand left it, for the seat of a `later` view. `winnings` include that hand."""
    rules, seat, history = later.rules, later.seat, moves(hand, log)
    known = _known(hand, rules, seat, open_cards)
    looked = {move.seat for move in history if move.action == Action.LOOK}
    return replace(
        later,
        cards=known.get(seat),
        strength=float(hand.percentile[seat]) if seat in known else None,
        turn_up=_turn_up(hand),
        pot=int(hand.pot),
        stake=rules.boot << sum(move.action == Action.RAISE for move in history),
        dealer=int(hand.dealer),
        chips=tuple(rules.chips + won for won in winnings) if rules.chips else None,
        paid=tuple(hand.paid[: rules.players].tolist()),
        seen=tuple(other in looked for other in range(rules.players)),
        status=tuple(_STATUSES[status] for status in hand.status[: rules.players].tolist()),
        legal=(),
        prices=(0,) * ACTIONS,
        to_act=None,
        hand=number,
        winnings=winnings,
        known=known,
        history=history,
        last_hand=outcome(hand, rules, seat, open_cards),
        objections=("the hand has ended",) * ACTIONS,
    )


def outcome(hand: Hand, rules: Rules, seat: int, open_cards: bool = False) -> Outcome | None:
    if not hand.ending:
        return None
    known = _known(hand, rules, seat, open_cards)
    showing = () if hand.ending == codes.ALL_PACKED else (codes.BETTING, codes.ALL_IN)
    return Outcome(
        ending=_ENDINGS[hand.ending],
        dealer=int(hand.dealer),
        pot=int(hand.pot),
        won=tuple(hand.won[: rules.players].tolist()),
        net=tuple((hand.won - hand.paid)[: rules.players].tolist()),
        shown={other: cards for other, cards in known.items() if hand.status[other] in showing},
        known=known,
        turn_up=_turn_up(hand),
    )


def moves(hand: Hand, log: Sequence[Logged]) -> tuple[Move, ...]:
    told: list[Move] = []
    for seat, action, paid in log:
        loser = None
        if action == Action.ACCEPT:
            asker = told[-1].seat
            loser = asker if hand.beaten_by[asker] == seat else seat
        told.append(Move(seat, Action(action), paid, loser))
    return tuple(told)


def recollection(hand: Hand, rules: Rules, seat: int, log: Sequence[Logged]) -> str:
    """One line with all that a seat has seen of a hand. The moves say when it saw which cards."""
    known = _known(hand, rules, seat, False)
    parts = [f"dealer {hand.dealer}"]
    if hand.turn_up != NO_CARD:
        parts.append(f"turn-up {_turn_up(hand)}")
    parts += [f"{other} holds {' '.join(cards)}" for other, cards in known.items()]
    for move in moves(hand, log):
        lost = "" if move.loser is None else f" ({move.loser} loses)"
        parts.append(f"{move.seat} {move.action.name.lower()}{lost}")
    if hand.ending:
        parts.append("net " + " ".join(f"{n:+}" for n in (hand.won - hand.paid)[: rules.players]))
    return ", ".join(parts)


def deal(hand: Hand, rules: Rules) -> str:
    return deal_text(_hands(hand, rules), int(hand.turn_up))


def _objections(records: Records, seat: int) -> tuple[str | None, ...]:
    table = columns(records[0], Table)
    if table.over:
        return ("the hand has ended",) * ACTIONS
    if seat != table.seat:
        return ("it is another player's turn",) * ACTIONS
    return tuple(REASONS.get(Objection(calls.objection(records, 0, a))) for a in range(ACTIONS))


def _hands(hand: Hand, rules: Rules) -> list[list[int]]:
    hands: list[list[int]] = hand.cards[: rules.players, : VARIANTS[rules.variant].cards].tolist()
    return hands


def _known(hand: Hand, rules: Rules, seat: int, open_cards: bool) -> dict[int, CardNames]:
    knows = int(hand.knows[seat])
    return {
        other: card_names(cards)
        for other, cards in enumerate(_hands(hand, rules))
        if knows >> other & 1 or (open_cards and hand.status[other] != codes.SITTING_OUT)
    }


def _turn_up(hand: Hand) -> str | None:
    return None if hand.turn_up == NO_CARD else card_name(int(hand.turn_up))
