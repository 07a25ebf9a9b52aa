"""A seat's view as a text that stands on its own."""

from dataclasses import dataclass
from typing import Literal, get_args

from ..actions import Action
from ..checks import one_of, whole_number
from ..core.view import CardNames, View
from ..rules import Rules
from ..variants import VARIANTS
from . import phrases
from .phrases import Names

EFFECTS = {
    Action.PACK: "give up this hand",
    Action.LOOK: "see your cards and move again; your bets then cost double",
    Action.CHAAL: "bet and stay in",
    Action.RAISE: "bet and double the stake",
    Action.SHOW: "compare cards with the other player still betting, and end the hand",
    Action.SIDESHOW: "ask the player before you to compare in private; the weaker packs",
    Action.ACCEPT: "compare in private; the weaker hand packs, the asker on a tie",
    Action.REFUSE: "play on without comparing",
}
FORCES_A_SHOW = "; this forces a show"

VERSION = 2  # results depend on every word, so a change of wording is a new version

Hint = Literal["none", "name", "percentile"]
Answer = Literal["name", "reasoned", "brackets"]

_REQUESTS = {
    "name": "Answer with the name of one move.",
    "reasoned": "Think it through, then end with a line of its own: 'Move:' and the move's name.",
    "brackets": "Answer with the name of one move in square brackets.",
}


@dataclass(frozen=True, kw_only=True)
class Prompt:
    """How a view is put to a language model. Call it with a view."""

    version: int = VERSION
    """1 lists the table's settings. 2 adds the goal, and how betting and the pot limit work."""
    hint: Hint = "none"
    """What is said of a hand beside its cards: nothing, its name, or that and its percentile."""
    answer: Answer = "name"
    """Ask for a move's name alone, for reasoning and then a move, or for a name in brackets."""
    explain: bool = True
    """Include the rules. A model that is trained on the game can do without."""

    def __post_init__(self) -> None:
        whole_number("the prompt's version", self.version, 1, VERSION)
        one_of("hint", self.hint, get_args(Hint))
        one_of("answer", self.answer, get_args(Answer))
        if not isinstance(self.explain, bool):
            raise ValueError(f"explain must be True or False, not {self.explain!r}")

    def __call__(self, view: View, names: Names | None = None) -> str:
        rules, names = view.rules, phrases.seat_names(view.rules, names)
        lines = [f"Teen Patti, hand {view.hand:,} of {rules.hands:,}. You are {names[view.seat]}."]
        if self.version > 1:
            lines.append(_goal(rules))
        if self.explain:
            lines.append(self.explanation(rules))
        if view.last_hand and view.to_act is not None:
            result, *shown = phrases.outcome_lines(view.last_hand, rules, names, " ".join)
            lines += [f"Last hand: {result}", *shown]
        lines += ["", f"Pot {view.pot:,}, stake {view.stake:,}."]
        if view.turn_up:
            lines.append(f"Turned up: {view.turn_up}.")
        lines += [self._seat(view, seat, names) for seat in range(rules.players)]
        lines += ["", self._own_cards(view)]
        if view.history:
            lines += ["", "Moves so far:"]
            lines += [f"  {phrases.move_text(view, at, names)}" for at in range(len(view.history))]
        return "\n".join([*lines, "", *self._what_next(view, names)])

    def explanation(self, rules: Rules) -> str:
        """The part that `explain` adds."""
        return "\n".join([rules_text(rules), *(_how_to_play(rules) if self.version > 1 else [])])

    def _seat(self, view: View, seat: int, names: Names) -> str:
        roles = [role for role, who in (("you", view.seat), ("dealer", view.dealer)) if who == seat]
        name = names[seat] + (f" ({', '.join(roles)})" if roles else "")
        facts = [phrases.state_text(view, seat), f"paid {view.paid[seat]:,}"]
        if view.chips or view.rules.hands > 1:
            facts.append(phrases.stack_text(view, seat))
        if seat != view.seat and seat in view.known:
            facts.append(f"holds {self._hand(view.known[seat], view)}")
        return f"  {name}: {', '.join(facts)}"

    def _own_cards(self, view: View) -> str:
        if view.status[view.seat] == "sitting out":
            return "You have no chips, and no cards."
        if view.cards is None and view.seen[view.seat]:
            return "Your cards were not recorded."
        if view.cards is None:
            return "You have not looked at your cards."
        better = f", better than {view.strength:.1%} of all hands" * (self.hint == "percentile")
        return f"Your cards: {self._hand(view.cards, view)}{better}."

    def _hand(self, cards: CardNames, view: View) -> str:
        if self.hint == "none":
            return " ".join(cards)
        return phrases.hand_text(cards, view.rules, view.turn_up, " ".join)

    def _what_next(self, view: View, names: Names) -> list[str]:
        if view.legal:
            moves = [
                line + FORCES_A_SHOW * (self.version > 1 and _forces_show(view, action))
                for action, line in zip(view.legal, move_lines(view), strict=True)
            ]
            return ["Your legal moves:", *moves, _REQUESTS[self.answer]]
        if view.to_act is not None:
            return [f"It is the turn of {names[view.to_act]}."]
        assert view.last_hand
        return [f"The hand is over: {phrases.result_text(view.last_hand, names)}."]


def view_text(view: View, names: Names | None = None) -> str:
    """All that a seat knows of the hand and its legal moves, as plain text."""
    return Prompt(version=1, hint="percentile")(view, names)


def rules_text(rules: Rules) -> str:
    parts = [f"Rules: {phrases.variant_text(rules)}; {phrases.limits_text(rules)}."]
    if order := VARIANTS[rules.variant].order:
        parts.append(order(rules.a23))
    if rules.ranks < 13:
        parts.append(f"The deck has only its {rules.ranks} highest ranks.")
    if rules.suits_break_ties:
        parts.append("Suits break ties.")
    elif rules.tie == "caller_loses":
        parts.append("Whoever calls a show loses a tie.")
    if rules.reward == "win":
        parts.append("All that counts is who has gained most at the end.")
    return "\n".join(parts)


def move_lines(view: View) -> list[str]:
    """Each legal move with its price and what it does."""
    lines = []
    for action in view.legal:
        price = view.price(action)
        all_in = ", all your chips" if view.chips and price == view.chips[view.seat] else ""
        cost = f" (costs {price:,}{all_in})" if price else ""
        lines.append(f"  {action.name.lower()}{cost}: {EFFECTS[action]}")
    return lines


def _goal(rules: Rules) -> str:
    if rules.reward == "win":
        return "Your goal is to end the last hand having gained more chips than anyone else."
    return "Your goal is to win as many chips as you can, on average."


def _how_to_play(rules: Rules) -> list[str]:
    variant = VARIANTS[rules.variant]
    lines = []
    if variant.order:
        lines.append(
            "A trail is three of a rank, a sequence three ranks in a row, a colour three of a suit,"
            " and a pure sequence a sequence in one suit."
        )
    lines += [
        "A card is written as its rank (T is 10) and its suit (s, h, d or c).",
        f"Each player pays the boot and is dealt {variant.cards} cards face down."
        " The pot goes to the last player left, or to the winning hand at a show.",
        "A blind player has not looked at their cards, and bets the stake."
        " A seen player bets double.",
    ]
    if rules.blind_limit is not None:
        lines.append("A blind player who has made the blind limit of bets must look or pack.")
    if not rules.seen_can_show_blind:
        lines.append("A seen player cannot call a show against a blind one.")
    if rules.tie == "split" and not rules.suits_break_ties:
        lines.append("Equal hands share the pot.")
    if rules.pot_limit:
        lines.append(
            "A bet that brings the pot to the pot limit or beyond forces a show at once,"
            " and nobody has to match it."
        )
    if rules.chips:
        lines.append(
            "Paying your last chip puts you all-in: you join any show,"
            " and can win at most the pot as it then stood."
        )
    return lines


def _forces_show(view: View, action: Action) -> bool:
    """By reaching the pot limit."""
    limit, bets = view.rules.pot_limit, action in (Action.CHAAL, Action.RAISE)
    return bets and limit is not None and view.pot + view.price(action) >= limit * view.rules.boot
