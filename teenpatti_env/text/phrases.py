"""The phrases that all texts and pictures share.

Moves are told in the past tense, which reads the same after "You" as after a name.
"""

from collections.abc import Callable, Sequence

from ..actions import Action
from ..core.view import CardNames, Outcome, View
from ..engine.ranking import hand_name
from ..rules import Rules
from ..variants import VARIANTS

MAX_NAME = 24
SUIT_SYMBOLS = {"c": "♣", "d": "♦", "h": "♥", "s": "♠"}

Names = Sequence[str]
Spelling = Callable[[CardNames], str]

_MOVES = {
    Action.PACK: "packed",
    Action.LOOK: "looked",
    Action.CHAAL: "played chaal for {paid:,}",
    Action.RAISE: "raised for {paid:,}",
    Action.SHOW: "called a show for {paid:,}",
    Action.SIDESHOW: "asked for a sideshow for {paid:,}",
    Action.ACCEPT: "accepted the sideshow; {loser} lost and packed",
    Action.REFUSE: "refused the sideshow",
}


def seat_name(seat: int) -> str:
    return f"player_{seat}"


def seat_names(rules: Rules, names: Names | None = None) -> tuple[str, ...]:
    """A short name for every seat, with nothing in it that a terminal would act on."""
    if names is None:
        names = [""] * rules.players
    if isinstance(names, str) or len(names) != rules.players:
        raise ValueError(f"names must be a list of {rules.players} names, one for each seat")
    return tuple(_plain(str(name)) or seat_name(seat) for seat, name in enumerate(names))


def _plain(name: str) -> str:
    name = " ".join(name.split())
    if len(name) > MAX_NAME:
        name = name[: MAX_NAME - 3] + "..."
    return "".join(char if char.isprintable() else "?" for char in name)


def rank_text(card: str) -> str:
    return card[0].replace("T", "10")


def with_symbols(cards: CardNames) -> str:
    return " ".join(rank_text(card) + SUIT_SYMBOLS[card[1]] for card in cards)


def hand_text(cards: CardNames, rules: Rules, turn_up: str | None, spell: Spelling) -> str:
    return f"{spell(cards)} ({hand_name(cards, rules, turn_up)})"


def variant_text(rules: Rules) -> str:
    summary = VARIANTS[rules.variant].summary
    return rules.variant.replace("_", " ") + (f" ({summary})" if summary else "")


def limits_text(rules: Rules) -> str:
    parts = [f"boot {rules.boot:,}"]
    if rules.pot_limit:
        parts.append(f"pot limit {rules.pot_limit * rules.boot:,}")
    if rules.stake_limit:
        parts.append(f"stake limit {rules.stake_limit * rules.boot:,}")
    if rules.blind_limit is not None:
        parts.append(f"blind limit {rules.blind_limit}")
    return ", ".join(parts)


def state_text(view: View, seat: int) -> str:
    """Blind, seen, all-in, packed or sitting out."""
    if view.status[seat] != "betting":
        return view.status[seat]
    return "seen" if view.seen[seat] else "blind"


def stack_text(view: View, seat: int, number: Callable[[int], str] = "{:,}".format) -> str:
    """A seat's chips or, where they are unlimited, what it has gained in earlier hands."""
    if view.chips:
        return f"chips {number(view.chips[seat])}"
    return f"net {'+' * (view.winnings[seat] > 0)}{number(view.winnings[seat])}"


def move_text(view: View, index: int, names: Names) -> str:
    """A move of the view's history, as the whole table saw it."""
    move = view.history[index]
    loser = None if move.loser is None else names[move.loser]
    return f"{names[move.seat]} {_MOVES[move.action].format(paid=move.paid, loser=loser)}"


def legal_text(view: View) -> str:
    return ", ".join(
        action.name.lower() + (f" {view.price(action):,}" if view.price(action) else "")
        for action in view.legal
    )


def ending_text(outcome: Outcome) -> str:
    return "all others packed" if outcome.ending == "all packed" else outcome.ending


def result_text(outcome: Outcome, names: Names) -> str:
    winners = [f"{names[seat]} won {won:,}" for seat, won in enumerate(outcome.won) if won]
    return f"{', '.join(winners)} ({ending_text(outcome)})"


def outcome_lines(outcome: Outcome, rules: Rules, names: Names, spell: Spelling) -> list[str]:
    """Who won, then the hands that were shown."""
    joker = f", with {spell((outcome.turn_up,))} turned up" if outcome.turn_up else ""
    return [result_text(outcome, names) + joker] + [
        f"  {names[seat]} showed {hand_text(cards, rules, outcome.turn_up, spell)}"
        for seat, cards in outcome.shown.items()
    ]
