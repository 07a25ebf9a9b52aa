"""A hand in progress, from what one seat knows of it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NoReturn

from ..actions import Action
from ..cards import UNKNOWN, card_name, parse_cards
from ..checks import whole_number
from ..core.view import Outcome, View, latest_asker
from ..engine.records import columns
from ..engine.table import UNLIMITED, Table
from ..rules import Rules, resolve
from ..variants import VARIANTS
from .moves import MoveReader, seat_called
from .recorded import HistoryError, RecordedHand, located, says_blind
from .replaying import play_hand
from .unknown import PartlyKnownGame

CardText = str | Iterable[str]

_READER = MoveReader()


class _InProgress(PartlyKnownGame):
    def become(self, hand: int, winnings: Sequence[int]) -> None:
        """Make the first hand a later one of its match."""
        table, seats = columns(self._records, Table), slice(self.rules.players)
        table.hands_played = hand - 1
        table.brought[0, seats] -= winnings

    def _masked(self, view: View) -> View:
        number, vars(view)["hand"] = view.hand, 1  # its cards are recorded as the first hand's
        masked = super()._masked(view)
        vars(masked)["hand"] = number
        return masked

    def _ending(self, trial: Any) -> NoReturn:
        raise HistoryError("it ends the hand, and a position is a hand in progress")


def position(
    rules: Rules | str,
    seat: int,
    cards: CardText | None = None,
    moves: Sequence[str] = (),
    *,
    stacks: Sequence[int] | None = None,
    dealer: int | None = None,
    known: Mapping[Any, CardText] | None = None,
    turn_up: str | None = None,
    hand: int = 1,
    winnings: Sequence[int] | None = None,
    last_hand: Outcome | None = None,
    public: bool = False,
) -> View:
    """The view that a seat would have at a real table, or a `ValueError` that says why none could.

    `cards` are its own, once it has looked, and `known` those that it saw in its sideshows, by
    seat. `moves` are written as in a history, and `stacks` are the chips before the boots.
    In a match, `hand` counts from 1, and `winnings` are each seat's gains in the earlier hands.
    With `public`, give no cards, even after a look: the view is of the betting alone.

    >>> position("heads_up", 1, "9s 9h 4c", ["0 raise", "1 look"]).price(Action.CHAAL)
    40
    """
    rules = resolve(rules, {})
    seat = whole_number("seat", seat, 0, rules.players - 1)
    hand = whole_number("hand (the rules' hands is its limit)", hand, 1, rules.hands)
    if not isinstance(moves, list | tuple):
        raise ValueError(f'moves must be a list such as ["0 look", "0 chaal"], not {moves!r:.60}')
    if last_hand is not None and (hand == 1 or not isinstance(last_hand, Outcome)):
        raise ValueError("last_hand must be an Outcome, and needs a hand after the first")
    gains = _winnings(winnings, hand, rules)
    if stacks is None and rules.chips and any(gains):
        stacks = [rules.chips + gain for gain in gains]
    held = _held(seat, cards, known, rules)
    deal, listed = _deal(held, turn_up, rules), _READER.read_all(moves, "")
    unchecked: Any = stacks  # the game checks them
    recorded = RecordedHand(deal, listed, None, unchecked, dealer)

    game = _InProgress(rules, [recorded])
    game.become(hand, gains)
    lines = list(play_hand(game, recorded, says_blind([recorded])))
    view = game.view(seat)
    if held or not public:
        _check_knowledge(view, held, lines)
    vars(view)["last_hand"] = last_hand
    return view


def _winnings(winnings: Any, hand: int, rules: Rules) -> list[int]:
    if winnings is None:
        return [0] * rules.players
    if not hasattr(winnings, "__len__") or len(winnings) != rules.players:
        raise ValueError(f"winnings must be {rules.players} numbers, by seat")
    gains = [whole_number("winnings", gain, -UNLIMITED, UNLIMITED) for gain in winnings]
    if hand == 1 and any(gains):
        raise ValueError("winnings come from earlier hands: say which hand this is")
    return gains


def _held(seat: int, cards: Any, known: Any, rules: Rules) -> dict[int, list[int]]:
    """The hands that are given, by seat."""
    if not isinstance(known, Mapping | None):
        raise ValueError(
            f'known must give cards by seat, as in {{2: "As Td 2c"}}, not {known!r:.60}'
        )
    held: dict[int, list[int]] = {}
    for who, text in [*[(seat, cards)] * (cards is not None), *(known or {}).items()]:
        with located("known"):
            holder = seat_called(who, (), rules.players)
        given = sorted(parse_cards(text))
        if given and held.setdefault(holder, given) != given:
            raise ValueError(f"seat {holder} is given two different hands")
    return held


def _deal(held: Mapping[int, list[int]], turn_up: str | None, rules: Rules) -> str:
    turned = [] if turn_up is None else parse_cards(turn_up)
    if len(turned) != VARIANTS[rules.variant].turn_up:
        needs = "one card as turn_up" if VARIANTS[rules.variant].turn_up else "no turn_up"
        raise ValueError(f"{rules.variant} takes {needs}")
    parts = [held.get(seat, []) for seat in range(rules.players)] + [turned] * len(turned)
    return "|".join(" ".join(map(card_name, part)) or UNKNOWN for part in parts)


def _check_knowledge(view: View, held: Mapping[int, list[int]], lines: Sequence[int]) -> None:
    """The cards given must be just those that the seat has seen, for the observation holds them.

    `lines` has the number, as listed, of each move of the view's history.
    """
    seat, seen = view.seat, {}
    for place, move in enumerate(view.history):
        if move.action == Action.LOOK and move.seat == seat:
            seen[seat] = lines[place]
        elif move.action == Action.ACCEPT:
            pair = {move.seat, latest_asker(view.history[:place])}
            if seat in pair:
                seen[sum(pair) - seat] = lines[place]
    for other in (other for other in seen if other not in held):
        if other == seat:
            raise HistoryError(f"move {seen[seat]}: seat {seat} looks, so give its cards")
        raise HistoryError(
            f"move {seen[other]}: seat {seat} sees seat {other}'s cards in this sideshow, and its"
            f" observation holds them: give them as known={{{other}: ...}}"
        )
    for other in (other for other in held if other not in seen):
        if other == seat:
            raise HistoryError(
                f'seat {seat} is blind and cannot know its cards: list "{seat} look" or give none'
            )
        raise HistoryError(
            f"known: seat {seat} cannot know seat {other}'s cards, for they have had no sideshow"
        )
