"""From observations back to plain units."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, get_args

import numpy as np

import teenpatti_env as tp
from teenpatti_env.cards import card_name, card_names
from teenpatti_env.engine.fields import Observation
from teenpatti_env.rules import A23, MAX_PLAYERS
from teenpatti_env.tables import Floats, Masks
from teenpatti_env.variants import VARIANTS
from teenpatti_env.view import CardNames, Status

_STATUSES: tuple[Status, ...] = ("sitting out", "betting", "all-in", "packed")
_NO_LIMIT = 1_000_000  # see `as_count`


def situations(observation: Floats, action_mask: Masks, boot: int) -> Iterator[tp.Situation]:
    """What each observer knows, with itself as seat 0. Observations are in boots, hence `boot`."""
    view = tp.fields(observation)
    seats = view.seats
    pot, stake = _chips(view.pot, boot), _chips(view.stake, boot)
    rate = stake * (1 + (seats.seen[:, 0] > 0))
    free = np.zeros_like(rate)
    prices = [free, free, _chips(view.price, boot), 2 * rate, rate, rate, free, free]
    by_seat = {
        "chips": _chips(seats.chips, boot),
        "paid": np.rint(seats.paid * pot[:, None]).astype(np.int64),
        "seen": seats.seen > 0,
        "status": (seats.playing + (seats.all_in > 0) + 3 * seats.packed).astype(np.int64),
    }
    chips, paid, seen, status = (column.tolist() for column in by_seat.values())
    pots, stakes, price_lists = pot.tolist(), stake.tolist(), np.column_stack(prices).tolist()
    strengths, dealers = view.strength.tolist(), seats.dealer.argmax(axis=1).tolist()
    hands = np.packbits(view.cards.reshape(len(pot), -1) > 0, axis=1)
    turn_ups = _turn_ups(view)
    settings: Any = view.rules
    tables = np.column_stack([getattr(settings, name) for name in dir(settings)]).tolist()
    examples: dict[tuple[float, ...], tp.Rules] = {}

    for row, table in enumerate(map(tuple, tables)):
        if table not in examples:
            examples[table] = _rules(tp.fields(observation[row]), boot)
        rules = examples[table]
        players, cards = slice(rules.players), _cards(hands[row].tobytes())
        yield tp.Situation(
            rules=rules,
            seat=0,
            cards=cards or None,
            strength=strengths[row] if cards else None,
            turn_up=turn_ups[row],
            pot=pots[row],
            stake=stakes[row],
            dealer=dealers[row],
            chips=tuple(chips[row][players]) if rules.chips else None,
            paid=tuple(paid[row][players]),
            seen=tuple(seen[row][players]),
            status=tuple(_STATUSES[code] for code in status[row][players]),
            legal=_legal(action_mask[row].tobytes()),
            prices=tuple(price_lists[row]),
        )


def _chips(amount: Any, boot: int) -> Any:
    return np.rint(tp.as_boots(np.asarray(amount, np.float64)) * boot).astype(np.int64)


def _card(suit: int, rank: int) -> int:
    """The first canonical suit becomes spades, the next hearts."""
    return 4 * rank + 3 - suit


@lru_cache(maxsize=1 << 15)
def _cards(bits: bytes) -> CardNames:
    places = np.flatnonzero(np.unpackbits(np.frombuffer(bits, np.uint8)))
    return card_names(_card(*divmod(place, 13)) for place in places.tolist())


@lru_cache(maxsize=256)
def _legal(mask: bytes) -> tuple[tp.Action, ...]:
    return tuple(action for action in tp.Action if mask[action])


def _turn_ups(view: Observation) -> list[str | None]:
    ranks = np.rint(view.turn_up * 13).astype(np.int64) - 1
    suits = view.other_cards[np.arange(len(ranks)), :, ranks].argmax(axis=1)
    pairs = zip(suits.tolist(), ranks.tolist(), strict=True)
    return [None if rank < 0 else card_name(_card(suit, rank)) for suit, rank in pairs]


def _rules(view: Observation, boot: int) -> tp.Rules:
    rules = view.rules
    blind_limit, variant = int(tp.as_count(rules.blind_limit)), round(float(rules.variant) * 8)
    return tp.Rules(
        players=round(float(rules.players) * MAX_PLAYERS),
        boot=boot,
        pot_limit=int(_chips(rules.pot_limit, 1)) or None,
        stake_limit=int(_chips(rules.stake_limit, 1)) or None,
        blind_limit=blind_limit if blind_limit < _NO_LIMIT else None,
        a23=get_args(A23)[round(float(rules.a23) * 2)],
        tie="caller_loses" if rules.caller_loses else "split",
        suits_break_ties=bool(rules.suits_break_ties),
        seen_can_show_blind=bool(rules.seen_can_show_blind),
        variant=next(name for name, each in VARIANTS.items() if each.number == variant),
        hands=min(int(_chips(rules.hands, 1)), 1_000_000),
        chips=max(int(_chips(rules.chips, boot)), boot + 1) if rules.chips else None,
        reward="win" if rules.winner_takes_all else "chips",
        ranks=round(float(rules.ranks) * 13),
    )
