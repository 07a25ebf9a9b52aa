"""The rules of play, for one table. The tests hold them to the engine move for move.

Under `vmap` every table runs every line, so nothing branches on the table: a rule takes effect
`where` it applies. A plain `if` is on the rules alone.
"""

from dataclasses import replace
from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from ...actions import ACTIONS, Action
from ...engine.fields import RAISES_RECALLED
from ...engine.table import NOBODY
from ...rules import Rules
from ...stacks import Starts
from .dealing import Seed, dealt, drawn_stacks, next_seed, shuffled
from .table import (
    TALLIES,
    UNLIMITED,
    Table,
    after,
    as_set,
    before,
    between,
    count,
    has,
    in_chips,
    only,
    total,
    varying_with,
    where,
)

PACK, LOOK, CHAAL, RAISE, SHOW, SIDESHOW, ACCEPT, REFUSE = map(int, Action)
WAIT = ACTIONS  # in place of an action: nothing happens


def step(table: Table, action: Array) -> tuple[Table, Array, Array]:
    """The table at its next decision, the rewards, and whether a hand ended.

    An illegal action ends the episode where it stands.
    """
    legal = (action >= 0) & (action < ACTIONS) & has(table.legal, action.astype(jnp.int32))
    action = jnp.where(legal, action.astype(jnp.int32), WAIT)
    played = _settle(_act(table, action), called=action == SHOW)
    later = _deal_on(played)
    rewards = jnp.where(legal, _rewards(table, later), _forfeit(table))
    later = replace(later, legal=_legal_actions(later), ended=later.ended | ~legal)
    return later, rewards, played.ended | ~legal


# The deal


def start(rules: Rules, seed: Seed, starts: Starts, deals: Any = ()) -> Table:
    """An episode's first hand, which always needs a decision. `deals` are not shuffled."""
    stacks = jnp.asarray(starts.stacks if rules.chips else [0] * rules.players, jnp.int32)
    if starts.drawn_from:
        stacks = drawn_stacks(seed, starts.drawn_from, stacks)
    deal = list(jnp.asarray(deals[0], jnp.int32)) if len(deals) else shuffled(rules, seed)
    dealer = jnp.asarray(starts.dealers, jnp.int32)
    table = _new_hand(
        rules,
        stacks,
        deal,
        dealer,
        seed=seed,
        later_deals=jnp.asarray(deals[1 : rules.hands], jnp.int32).reshape(-1, len(deal)),
        hands_played=jnp.int32(0),
        brought=stacks,
        seat=dealer,
    )
    return replace(table, legal=_legal_actions(table))


def _next_hand(table: Table) -> Table:
    """The deal passes clockwise to the next player who has chips."""
    seed, played = next_seed(table.seed), table.hands_played
    deal = shuffled(table.rules, seed)
    if chosen := len(table.later_deals):
        deal = where(played < chosen, list(table.later_deals[played % chosen]), deal)
    return _new_hand(
        table.rules,
        table.stacks - table.paid + table.won,
        deal,
        dealer=after(table.dealer, as_set(table.chips > 0)),
        seed=seed,
        later_deals=table.later_deals,
        hands_played=played + 1,
        brought=table.brought,
        seat=table.seat,
    )


def _new_hand(rules: Rules, stacks: Array, deal: Any, dealer: Array, **kept: Any) -> Table:
    """Everyone with chips pays the boot, or what they have. That may already end the hand."""
    zero, zeros = jnp.int32(0), jnp.zeros(rules.players, jnp.int32)
    chips = stacks if rules.chips else zeros + UNLIMITED
    boots = jnp.minimum(chips, rules.boot)
    all_in = (chips > 0) & (chips == boots)
    table = Table(
        rules,
        stacks=stacks,
        **dealt(rules, deal),
        compared=zeros,
        stake=jnp.int32(rules.boot),
        pot=total(boots),
        paid=boots,
        paid_seen=zeros,
        won=zeros,
        covered=all_in * total(boots),
        playing=as_set(chips > 0),
        bettors=as_set(chips > boots),
        seen=zero,
        dealer=dealer,
        asker=jnp.int32(NOBODY),
        legal=zero,
        ended=jnp.bool_(False),
        tallies=jnp.zeros((rules.players, len(TALLIES)), jnp.int32),
        bets=zero,
        raises=zero,
        raised_at=jnp.zeros(RAISES_RECALLED, jnp.int32),
        **kept,
    )
    return _pass_turn(table, dealer)


# The betting


def action_mask(table: Table) -> Array:
    return has(table.legal, jnp.arange(ACTIONS, dtype=jnp.int32))


def _legal_actions(table: Table) -> Array:
    rules, seat = table.rules, table.seat
    seen, rate, chips = has(table.seen, seat), table.rate(seat), table.chips_of(seat)
    neighbour_seen = has(table.seen, before(seat, table.bettors))

    asked = table.asker != NOBODY
    may_bet = ~asked & (seen | (table.tally(seat, "blind_bets") < table.blind_limit))
    may_raise = (2 * table.stake <= in_chips(rules.stake_limit, rules)) & (chips >= 2 * rate)
    may_show = (~seen | neighbour_seen | rules.seen_can_show_blind) & (chips >= rate)
    may_ask = seen & neighbour_seen & (table.pot + rate < table.pot_limit) & (chips > rate)
    return (
        only(PACK, ~asked)
        | only(LOOK, ~asked & ~seen)
        | only(CHAAL, may_bet)
        | only(RAISE, may_bet & may_raise)
        | only(SHOW, may_bet & may_show & (count(table.bettors) == 2))
        | only(SIDESHOW, may_bet & may_ask & (count(table.bettors) >= 3))
        | only(ACCEPT, asked)
        | only(REFUSE, asked)
    )


def _act(table: Table, action: Array) -> Table:
    """Play a legal action for the player whose turn it is."""
    seat, asker = table.seat, table.asker
    table = _look(table, seat, action == LOOK)
    table = _pack(table, seat, action == PACK)
    table = _pay(table, action)
    table = _note(table, action)
    if table.rules.players > 2:
        table = _compare(table, asker, seat, action == ACCEPT)

    # An answer is no turn: play goes on from the asker. After a look the same player acts again.
    asks, answers = action == SIDESHOW, (action == ACCEPT) | (action == REFUSE)
    passes = (action == PACK) | (action == CHAAL) | (action == RAISE) | answers
    passed = _pass_turn(table, jnp.where(answers, asker, seat))
    return replace(
        table,
        seat=jnp.where(passes, passed.seat, jnp.where(asks, before(seat, table.bettors), seat)),
        asker=jnp.where(asks, seat, jnp.where(answers, NOBODY, asker)),
        ended=(passes & passed.ended) | (action == SHOW),
    )


def look_out_of_turn(table: Table, seat: Array) -> Table:
    """A blind player who is still in the hand may look at any time. The turn does not move."""
    table = _look(table, seat, has(table.playing & ~table.seen, seat) & ~table.ended)
    return replace(table, legal=_legal_actions(table))


def _look(table: Table, seat: Array, looks: Array) -> Table:
    table = _tally(table, seat, looks * table.bets, looked_at=True)
    return replace(table, seen=table.seen | only(seat, looks))


def _pack(table: Table, seat: Array, packs: Array) -> Table:
    others = ~only(seat, packs)
    return replace(table, playing=table.playing & others, bettors=table.bettors & others)


def _pay(table: Table, action: Array) -> Table:
    """A player who cannot afford a chaal pays what they have. With nothing left they are all-in."""
    seat, raises = table.seat, action == RAISE
    own, rate, chips = table.seats == seat, table.rate(seat), table.chips_of(seat)
    pays = (action == CHAAL) | raises | (action == SHOW) | (action == SIDESHOW)
    price = pays * jnp.minimum(jnp.where(raises, 2 * rate, rate), chips)
    table = replace(
        table,
        stake=jnp.where(raises, 2 * table.stake, table.stake),
        pot=table.pot + price,
        paid=table.paid + own * price,
        paid_seen=table.paid_seen + own * (price * has(table.seen, seat)),
    )
    if table.rules.chips is None:
        return table
    all_in = pays & (price == chips)
    covered = jnp.where(own & all_in, table.pot, table.covered)
    return replace(table, covered=covered, bettors=table.bettors & ~only(seat, all_in))


def _compare(table: Table, asker: Array, asked: Array, accepts: Array) -> Table:
    """A sideshow: the two see each other's cards and the weaker packs, the asker on a tie."""
    pair = only(asker, accepts) | only(asked, accepts)
    asker_wins = table.of(asker, table.strength) > table.of(asked, table.strength)
    table = replace(table, compared=table.compared | has(pair, table.seats) * pair)
    table = _tally(table, jnp.where(asker_wins, asker, asked), sideshows_won=accepts)
    return _pack(table, jnp.where(asker_wins, asked, asker), accepts)


def _pass_turn(table: Table, seat: Array) -> Table:
    """End the hand, or give the turn to the next bettor after this seat."""
    ended = (count(table.bettors) < 2) | (table.pot >= table.pot_limit)
    seat = jnp.where(ended, table.seat, after(seat, table.bettors))
    return replace(table, seat=seat, ended=ended)


def _note(table: Table, action: Array) -> Table:
    """Count a move, for the blind limit and for observations."""
    seen, raises = has(table.seen, table.seat), action == RAISE
    bets = (action == CHAAL) | raises | (action == SIDESHOW)
    raised_last = table.tally(table.seat, "raised_last") > 0
    table = _tally(table, table.seat, -1, raised_last=bets & raised_last)
    table = _tally(
        table,
        table.seat,
        blind_bets=bets & ~seen,
        seen_bets=bets & seen,
        seen_raises=raises & seen,
        raised_last=raises,
        sideshows_asked=action == SIDESHOW,
        sideshows_refused=action == REFUSE,
    )
    this_raise = raises & (jnp.arange(RAISES_RECALLED) == table.raises)
    return replace(
        table,
        bets=table.bets + bets,
        raises=table.raises + raises,
        raised_at=jnp.where(this_raise, table.bets + 1, table.raised_at),
    )


def _tally(table: Table, seat: Array, amount: Array | int = 1, **which: Any) -> Table:
    """Add to those of a seat's tallies whose condition holds."""
    chosen = reduce(jnp.add, [only(TALLIES.index(name), holds) for name, holds in which.items()])
    columns = has(chosen, jnp.arange(len(TALLIES), dtype=jnp.int32))
    return replace(table, tallies=table.tallies + (table.seats == seat)[:, None] * columns * amount)


# The show


def _settle(table: Table, called: Array) -> Table:
    """If the hand has ended, pay it out, in layers cut at what each all-in player covered."""
    if table.rules.chips is None:
        won = _share(table, table.pot, has(table.playing, table.seats), called)
    else:
        tops = jnp.where(has(table.bettors, table.seats), table.pot, table.covered)

        def layer(seat: Array, top: Array) -> Array:
            """What ends at this seat's top. If several seats have that top, the first counts."""
            below = (tops < top) | ((tops == top) & (table.seats < seat))
            return _share(table, top - (below * tops).max(), tops >= top, called)

        won = total(jax.vmap(layer)(table.seats, tops))
    return replace(table, won=table.ended * won)


def _share(table: Table, chips: Array, contesting: Array, called: Array) -> Array:
    """The best hands split these chips. Odd ones go one each, clockwise from the dealer's left."""
    strength = jnp.where(contesting, table.strength, -1)
    winners = as_set(strength == strength.max())
    if table.rules.tie == "caller_loses":
        winners &= ~only(table.seat, called & (count(winners) > 1))
    each = jax.lax.div(chips, count(winners))
    odd = between(table.dealer, table.seats, winners) < chips - each * count(winners)
    return has(winners, table.seats) * (each + odd)


# The episode


def _deal_on(table: Table) -> Table:
    """From the end of a hand to the next decision, or to the end of the episode."""

    def goes_on(table: Table) -> Array:
        hands_left = table.hands_played + 1 < table.rules.hands
        return table.ended & hands_left & (total(table.chips > 0) > 1)

    def play_boots(table: Table) -> Table:
        return varying_with(table.seed, _settle(_next_hand(table), called=jnp.bool_(False)))

    if table.rules.hands == 1:
        return table
    if table.rules.chips is None:
        return where(goes_on(table), _next_hand(table), table)
    # Short stacks can end any number of hands with their boots.
    return jax.lax.while_loop(goes_on, play_boots, table)


def _rewards(earlier: Table, table: Table) -> Array:
    """For the hands that ended between the two: the boots won, or a share of the prize."""
    rules = table.rules
    stacks = table.stacks + table.ended * (table.won - table.paid)
    if rules.reward == "chips":
        # In two parts, so that whole boots are exact: XLA divides by multiplying.
        boots, chips = jnp.divmod(abs(stacks - earlier.stacks), rules.boot)
        return jnp.sign(stacks - earlier.stacks) * (boots + chips.astype(jnp.float32) / rules.boot)
    gained = stacks - table.brought
    winners = gained == gained.max()
    return table.ended * (winners / total(winners).astype(jnp.float32) - 1 / rules.players)


def _forfeit(table: Table) -> Array:
    """Rewards for an illegal action: worse than packing now and in every hand to come."""
    rules = table.rules
    deepest = jnp.minimum(table.pot_limit, total(table.brought) if rules.chips else UNLIMITED)
    penalty = jnp.float32(deepest / rules.boot + rules.hands if rules.reward == "chips" else 1)
    return jnp.where(table.seats == table.seat, -penalty, penalty / (rules.players - 1))
