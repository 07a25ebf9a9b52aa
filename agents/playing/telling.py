"""What a move led to, who won which part of a pot, and by what rule. All from one seat's view."""

from dataclasses import replace
from typing import NamedTuple, get_args

import teenpatti_env as tp
from teenpatti_env.core.view import CardNames, sideshows
from teenpatti_env.rules import A23
from teenpatti_env.text import phrases
from teenpatti_env.text.phrases import Names
from teenpatti_env.variants import VARIANTS


class Part(NamedTuple):
    """The main pot or a side pot: the layers in a row that the same seats won."""

    won: dict[int, int]
    contestants: list[int]


def covered(view: tp.View) -> dict[int, int]:
    """The most that each all-in seat can win: the pot just after its last payment."""
    pot = view.pot - sum(move.paid for move in view.history)
    pots = dict.fromkeys(range(view.rules.players), pot)
    for move in view.history:
        if move.paid:
            pots[move.seat] = pot = pot + move.paid
    return {seat: pot for seat, pot in pots.items() if view.status[seat] == "all-in"}


def parts(view: tp.View) -> list[Part]:
    """Of a hand that has ended, the main pot first. It needs no cards, which a file may lack."""
    assert view.last_hand
    players, left = view.rules.players, list(view.last_hand.won)
    clockwise = [(view.dealer + 1 + place) % players for place in range(players)]
    most = {seat: view.pot for seat in clockwise if view.status[seat] in ("betting", "all-in")}
    most |= covered(view)
    tops = sorted({view.pot, *most.values()}, reverse=True)
    found: list[Part] = []
    # Whoever wins a layer also wins those above it that it contests. So from the top down, a
    # layer's winners are its contestants whose winnings are not yet accounted for.
    for top, bottom in zip(tops, [*tops[1:], 0], strict=True):
        contestants = [seat for seat in most if most[seat] >= top]
        winners = [seat for seat in contestants if left[seat]]
        above = found.pop(0).won if found and found[0].won.keys() == set(winners) else {}
        each, odd = divmod(top - bottom, len(winners))
        won = {}
        for place, seat in enumerate(winners):
            share = each + (place < odd)
            left[seat] -= share
            won[seat] = share + above.get(seat, 0)
        found.insert(0, Part(won, contestants))
    return found


def forces_show(view: tp.View, action: tp.Action) -> bool:
    """Whether this move of the seat to act would."""
    last_two, price = view.status.count("betting") == 2, view.price(action)
    if action in (tp.Action.CHAAL, tp.Action.RAISE):
        return _fills_pot(view.pot + price, view.rules) or (last_two and is_all_in(view, action))
    return action == tp.Action.PACK and last_two and "all-in" in view.status


def is_all_in(view: tp.View, action: tp.Action) -> bool:
    return bool(view.chips and view.price(action) == view.chips[view.seat])


def latest_text(view: tp.View, names: Names) -> str:
    """The latest move, or the deal, with what came of it."""
    most = covered(view)
    if not view.history:
        short = [f"; the boot put {names[seat]} all-in" for seat in most]
        return f"{names[view.dealer]} dealt{''.join(short)}"
    move, text = view.history[-1], phrases.move_text(view, -1, names)
    if move.paid and move.seat in most:
        return f"{text}: all-in, to win at most {most[move.seat]:,}"
    if move.loser is not None:
        one, other = (view.known.get(seat) for seat in sideshows(view.history)[-1][:2])
        if one and other and not _margin(one, other, view.rules, view.turn_up):
            return f"{text}: the asker loses a tie"
    return text


def result_lines(view: tp.View, names: Names) -> list[str]:
    """Of a hand that has ended: why there was a show, and who won each part of the pot, and why."""
    outcome, rules = view.last_hand, view.rules
    assert outcome
    if outcome.ending == "all packed":
        return [phrases.result_text(outcome, names)]
    lines, found = [], parts(view)
    if outcome.ending == "forced show":
        full = _fills_pot(view.pot, rules)
        cause = "The pot reached its limit" if full else "Nobody was left to bet against"
        lines.append(f"{cause}, which forced a show.")
    for place, part in enumerate(found):
        what = "" if len(found) == 1 else "a side pot of " if place else "the main pot of "
        who = " and ".join(names[seat] for seat in part.won)
        verb = "won" if len(part.won) == 1 else "split"
        reason = _reason(view, outcome, part)
        lines.append(f"{who} {verb} {what}{sum(part.won.values()):,}{reason and ': '}{reason}.")
    if len(found) > 1:
        lines.append("A hand that went all-in wins only the pot as it then stood.")
    return lines


def _fills_pot(pot: int, rules: tp.Rules) -> bool:
    return rules.pot_limit is not None and pot >= rules.pot_limit * rules.boot


def _margin(one: CardNames, other: CardNames, rules: tp.Rules, turn_up: str | None) -> int:
    return tp.hand_strength(one, rules, turn_up) - tp.hand_strength(other, rules, turn_up)


def _reason(view: tp.View, outcome: tp.Outcome, part: Part) -> str:
    rules, turn_up = view.rules, view.turn_up
    if len(part.contestants) == 1:
        return "nobody else could win it"
    if not outcome.shown.keys() >= set(part.contestants):
        return ""
    best = outcome.shown[next(iter(part.won))]
    name = tp.hand_name(best, rules, turn_up)
    losers = [outcome.shown[seat] for seat in part.contestants if seat not in part.won]
    if any(not _margin(best, cards, rules, turn_up) for cards in losers):
        return f"the hands were equal ({name}), and whoever calls a show loses a tie"
    if len(part.won) > 1:
        uncalled = rules.tie == "caller_loses" and outcome.ending == "forced show"
        return f"the hands were equal ({name})" + ", and nobody called the show" * uncalled
    second = min(losers, key=lambda cards: _margin(best, cards, rules, turn_up))
    return _comparison(best, second, rules, turn_up)


def _comparison(best: CardNames, second: CardNames, rules: tp.Rules, turn_up: str | None) -> str:
    """With the rule that decided, where the hands' names do not say it."""
    name, beaten = (tp.hand_name(cards, rules, turn_up) for cards in (best, second))
    if not _margin(best, second, replace(rules, suits_break_ties=False), turn_up):
        return f"the hands were equal ({name}), and the suit of the highest card broke the tie"
    if name == beaten and name.startswith("pair"):
        return f"both held a {name}, and the odd card decided"
    text = f"{name} beat {beaten}"
    if any(_margin(best, second, replace(rules, a23=a23), turn_up) < 0 for a23 in get_args(A23)):
        return f"{text}, by this table's rule for A-2-3"
    plain = len(best) == 3 and not VARIANTS[rules.variant].wild
    if plain and _margin(best, second, replace(rules, variant="classic"), None) <= 0:
        return f"{text}, by the ranking of {rules.variant.replace('_', ' ')}"
    return text
