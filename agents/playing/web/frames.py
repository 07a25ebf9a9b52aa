"""Views and rules as the JSON that the page draws."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import zip_longest
from typing import Any

import numpy as np

import teenpatti_env as tp
from teenpatti_env.cards import parse_cards
from teenpatti_env.core.view import latest_asker
from teenpatti_env.text import phrases
from teenpatti_env.text.prompt import EFFECTS, FORCES_A_SHOW, rules_text
from teenpatti_env.variants import VARIANTS

from ...analysis.rivals import agent_called, name_parts
from .. import telling

Json = dict[str, Any]

MAX_FRAMES = 2000  # of one hand. Seven stacks of 1,000 chips make at most about 720.

# One hand of each classic category, with no card that a variant makes wild.
_EXAMPLES = ("Qs Qh Qc", "Jh Th 9h", "Ts 9d 8c", "Qd 9d 3d", "Js Jd 5c", "Qc 8h 3s")


def names_and_agents(
    names: Sequence[str], trusted: Sequence[str] = (), person: int | None = None
) -> tuple[list[str], list[str]]:
    """`Asha (odds)` comes apart, unless another seat is called Asha. Other names stay whole."""
    parts = [
        name_parts(name) if seat != person and agent_called(name, trusted) else (name, "")
        for seat, name in enumerate(names)
    ]
    short = [name for name, _ in parts]
    parts = [
        part if short.count(part[0]) == 1 else (name, "")
        for name, part in zip(names, parts, strict=True)
    ]
    return [name for name, _ in parts], [agent for _, agent in parts]


def table_json(
    rules: tp.Rules, names: Sequence[str], seat: int | None, agents: Sequence[str] = ()
) -> Json:
    """What does not change during a match. With no `seat`, all cards are open."""
    players = zip_longest(names, agents, fillvalue="")
    return {
        "rules": rules_json(rules),
        "seat": seat,
        "players": [{"name": name, "agent": agent} for name, agent in players],
    }


def rules_json(rules: tp.Rules) -> Json:
    variant = VARIANTS[rules.variant]
    ranked = replace(rules, ranks=13)
    if variant.turn_up or variant.cards > 3:  # three cards rank as usual; its text says the rest
        ranked = replace(ranked, variant="classic")
    examples = sorted(_EXAMPLES, key=lambda cards: -tp.hand_strength(cards, ranked))
    return asdict(rules) | {
        "cards": variant.cards,
        "summary": variant.summary,
        "text": rules_text(rules).removeprefix("Rules: ").splitlines(),
        "ranking": [
            {"cards": cards.split(), "name": tp.hand_name(cards, ranked)} for cards in examples
        ],
    }


def frame(view: tp.View, names: Sequence[str]) -> Json:
    """One moment of a hand. It is made from a view alone, so it tells nothing more."""
    outcome = view.last_hand if view.to_act is None else None
    return {
        "hand": view.hand,
        "pot": view.pot,
        "stake": view.stake,
        "dealer": view.dealer,
        "toAct": view.to_act,
        "turnUp": view.turn_up,
        "strength": view.strength,
        "seats": [_seat(view, seat) for seat in range(view.rules.players)],
        "move": _move(view) if view.history else None,
        "text": telling.latest_text(view, names),
        "result": outcome
        and {
            "lines": (lines := telling.result_lines(view, names)),
            "text": " ".join(lines),
            "ending": outcome.ending,
            "parts": [part.won for part in telling.parts(view)],
            "won": outcome.won,
            "net": outcome.net,
        },
    }


def moves_json(view: tp.View) -> Json:
    """Every move with its price, and what it does or why it is not allowed."""
    moves = {}
    for action, objection in zip(tp.Action, view.objections, strict=True):
        all_in = not objection and telling.is_all_in(view, action)
        forces = not objection and telling.forces_show(view, action)
        why = objection or EFFECTS[action]
        if all_in:
            why += f"; you are then all-in, and can win at most {view.pot + view.price(action):,}"
        moves[action.name.lower()] = {
            "legal": not objection,
            "price": view.price(action),
            "allIn": all_in,
            "forcesShow": forces,
            "why": why.replace("this player has", "you have") + FORCES_A_SHOW * forces,
        }
    return moves


def _seat(view: tp.View, seat: int) -> Json:
    cards = view.known.get(seat)
    in_the_pot = 0 if view.to_act is None else view.paid[seat]
    return {
        "state": phrases.state_text(view, seat),
        "chips": view.chips[seat] if view.chips else view.winnings[seat] - in_the_pot,
        "cards": cards,
        "wild": cards and _wild(cards, view),
        "handName": cards and tp.hand_name(cards, view.rules, view.turn_up),
    }


def _wild(cards: Sequence[str], view: tp.View) -> list[bool]:
    if not (is_wild := VARIANTS[view.rules.variant].wild):
        return []
    hand, turned = parse_cards(cards), parse_cards(view.turn_up or "")
    rising = np.array([sorted(hand)])
    wild = rising[is_wild(rising, turned[0] // 4 if turned else None)]
    return [card in wild for card in hand]


def _move(view: tp.View) -> Json:
    move = view.history[-1]
    rival = view.to_act if move.action == tp.Action.SIDESHOW else None
    if move.action in (tp.Action.ACCEPT, tp.Action.REFUSE):
        rival = latest_asker(view.history)
    return move._asdict() | {"action": move.action.name.lower(), "rival": rival}
