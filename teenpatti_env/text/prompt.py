"""A seat's view as a text that stands on its own."""

from ..actions import Action
from ..core.view import View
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


def view_text(view: View, names: Names | None = None) -> str:
    """All that a seat knows of the hand and its legal moves, as plain text."""
    rules, names = view.rules, phrases.seat_names(view.rules, names)
    lines = [f"Teen Patti, hand {view.hand:,} of {rules.hands:,}. You are {names[view.seat]}."]
    lines.append(rules_text(rules))
    if view.last_hand and view.to_act is not None:
        result, *shown = phrases.outcome_lines(view.last_hand, rules, names, " ".join)
        lines += [f"Last hand: {result}", *shown]
    lines += ["", f"Pot {view.pot:,}, stake {view.stake:,}."]
    if view.turn_up:
        lines.append(f"Turned up: {view.turn_up}.")
    lines += [_seat(view, seat, names) for seat in range(rules.players)]
    lines += ["", _own_cards(view)]
    if view.history:
        lines += ["", "Moves so far:"]
        lines += [f"  {phrases.move_text(view, at, names)}" for at in range(len(view.history))]
    return "\n".join([*lines, "", *_what_next(view, names)])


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


def _seat(view: View, seat: int, names: Names) -> str:
    roles = [role for role, who in (("you", view.seat), ("dealer", view.dealer)) if who == seat]
    name = names[seat] + (f" ({', '.join(roles)})" if roles else "")
    facts = [phrases.state_text(view, seat), f"paid {view.paid[seat]:,}"]
    if view.chips or view.rules.hands > 1:
        facts.append(phrases.stack_text(view, seat))
    if seat != view.seat and seat in view.known:
        hand = phrases.hand_text(view.known[seat], view.rules, view.turn_up, " ".join)
        facts.append(f"holds {hand}")
    return f"  {name}: {', '.join(facts)}"


def _own_cards(view: View) -> str:
    if view.status[view.seat] == "sitting out":
        return "You have no chips, and no cards."
    if view.cards is None:
        return "You have not looked at your cards."
    hand = phrases.hand_text(view.cards, view.rules, view.turn_up, " ".join)
    return f"Your cards: {hand}, better than {view.strength:.1%} of all hands."


def _what_next(view: View, names: Names) -> list[str]:
    if view.legal:
        return ["Your legal moves:", *move_lines(view), "Answer with the name of one move."]
    if view.to_act is not None:
        return [f"It is the turn of {names[view.to_act]}."]
    assert view.last_hand
    return [f"The hand is over: {phrases.result_text(view.last_hand, names)}."]
