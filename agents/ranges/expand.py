"""Growing trees of play by a move, and carrying the hero's values back to their roots.

Every legal move is made on a copy of the table and valued as if all then showed. Some copies are
drawn to be played on, and what they turn out to be worth corrects that guess, divided by their
chance of being drawn. So the values are unbiased, with no luck of the cards and no critic.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from teenpatti_env.actions import ACTIONS, Action
from teenpatti_env.compiled import NOBODY, Table, copy, entry_point, inlined, move, seats, to_act

from .buckets import GRADES, Grades
from .nodes import Branch, Decision, Spot, at_a_show, compare, narrow
from .policy import softmax

MOST_CHILDREN = 4  # of a spot, that do not end the hand
SPARE_ROWS = ACTIONS + 3

_ASKER_WINS = ACTIONS  # an accepted sideshow has two outcomes; this stands for the second
_ONE = np.float32(1)


class Level(NamedTuple):
    """The spots that are the same number of moves from their roots."""

    tables: Any
    spots: Any
    branches: Any


class Breadth(NamedTuple):
    """What is added to a move's chance to give its chance of being played on."""

    rival: float
    """A policy that only meets itself plays absurdly in the lines that it avoids."""
    blind_wanderer: float
    """For the blind bets of one rival, which can build a large pot at no cost."""
    hero: float
    blind_hero: float
    """For bets made blind, whose worth shows only at the end of a run of them."""
    likely: float
    """For the hero's moves, this share of the chance again."""


@entry_point
def grow(
    level: Level,
    first: int,
    logits: Any,
    explored: Any,
    lots: Any,
    breadth: Breadth,
    grades: Grades,
    decisions: Sequence[Decision],
    onward: Level,
    moves: Any,
    spare: Any,
) -> int:
    """Fill `onward` with the next level, and return its size.

    `first` numbers this level's first branch. Only at `explored` spots do rivals make moves that
    they would not. Each of the hero's spots fills in the next of the `decisions`, and each move
    is counted for its tree in `moves`.
    """
    weight, guess = spare[ACTIONS], spare[ACTIONS + 1]
    children = decided = 0
    for row in range(len(logits)):
        table, spot, branch = level.tables[row], level.spots[row], level.branches[row]
        seat, decision = to_act(table), decisions[decided]
        own, seen = seat == spot.hero, table.betting.seen[seat]
        probabilities = decision.probabilities  # at a rival's spot, only borrowed
        softmax(logits[row], table.legal, seen, probabilities, spare)
        if own:
            _open(decision, table, spot)
            branch.decision, decided = branch.decision + decided, decided + 1
        else:
            branch.decision = NOBODY

        # One lot for all the moves, so that about as many are drawn as they add up to.
        lot = lots[row]
        for outcome in range(ACTIONS + 1):
            action = Action.ACCEPT.value if outcome == _ASKER_WINS else outcome
            if not table.legal >> action & 1 or _hero_is_out(table, spot.hero, outcome):
                continue
            after, child = onward.tables[children], onward.spots[children]
            chance = _play(
                table, spot, outcome, probabilities[action], grades, after, child, weight
            )
            moves[spot.tree] += 1
            at_a_show(after, child, guess, spare[0])
            blind_bet = not seen and action != Action.LOOK
            if own:
                price = np.float32((after.hand.pot - table.hand.pot) / table.rules.boot)
                for grade in range(GRADES):
                    decision.values[action, grade] = weight[grade] * guess[grade] - price
                chance = (chance + probabilities[action].sum() / GRADES) / 2
                extra = breadth.blind_hero if blind_bet else breadth.hero
                extra += breadth.likely * chance
            else:
                _add(branch.gain, weight, guess)
                wanders = blind_bet and action != Action.PACK and seat == spot.wanderer
                extra = breadth.blind_wanderer if wanders else breadth.rival
                extra *= explored[row] * (chance > 0)
            if after.hand.ending:
                continue

            drawn = np.float32(min(1.0, chance + extra))
            lot += drawn
            if lot >= 1:
                lot -= 1
                _hang(onward.branches[children], first + row, action, weight, drawn, guess)
                children += 1
    return children


@inlined
def _open(decision: Decision, table: Table, spot: Spot) -> None:
    decision.legal, decision.seen = table.legal, table.betting.seen[spot.hero]
    decision.pot = table.hand.pot / table.rules.boot
    decision.values[:] = 0
    for grade in range(GRADES):
        decision.range[grade], decision.fits[grade] = spot.beliefs[spot.hero].range[grade], 1
    for seat in seats(table):
        if seat != spot.hero:
            for grade in range(GRADES):
                decision.fits[grade] *= spot.beliefs[seat].fits[grade]


@inlined
def _hero_is_out(table: Table, hero: int, outcome: int) -> bool:
    """Such an outcome is worth nothing, and needs no table."""
    if outcome == Action.ACCEPT:
        return bool(table.betting.asker == hero)
    return to_act(table) == hero and (outcome == Action.PACK or outcome == _ASKER_WINS)


@inlined
def _play(
    table: Table,
    spot: Spot,
    outcome: int,
    probabilities: Any,
    grades: Grades,
    after: Table,
    child: Spot,
    weight: Any,
) -> Any:
    """Make a move on a copy, and return how likely it is.

    `weight` gets the same for each of the hero's grades, leaving out the hero's own choice.
    """
    copy(after, table)
    child.tree, child.hero, child.wanderer = spot.tree, spot.hero, spot.wanderer
    for other in seats(table):
        copy(child.beliefs[other], spot.beliefs[other])
    seat = to_act(table)
    before, belief = spot.beliefs[seat], child.beliefs[seat]
    chance = narrow(belief, probabilities) if table.betting.seen[seat] else probabilities[0]
    weight[:] = _ONE if seat == spot.hero else chance
    if seat != spot.hero and table.betting.seen[seat]:
        compare(belief, grades)
        for grade in range(GRADES):
            weight[grade] *= belief.fits[grade] / before.fits[grade]

    if outcome == Action.ACCEPT or outcome == _ASKER_WINS:
        chance *= _sideshow(after, child, outcome == _ASKER_WINS, grades, weight)
    move(after, Action.ACCEPT.value if outcome == _ASKER_WINS else outcome)
    return chance


@inlined
def _sideshow(table: Table, spot: Spot, asker_wins: bool, grades: Grades, weight: Any) -> Any:
    """Fix the winner. Returns the chance of that, or 1 if it is the hero: then `weight` has it."""
    asker, asked = table.betting.asker & 7, to_act(table)
    winner, loser = (asker, asked) if asker_wins else (asked, asker)
    table.hand.strength[winner], table.hand.strength[loser] = 1, 0
    beaten = spot.beliefs[loser].beaten
    if winner == spot.hero:
        narrow(spot.beliefs[winner], beaten)
        for grade in range(GRADES):
            weight[grade] *= beaten[grade]
        return _ONE

    chance = np.float32(0)  # from the asker's side both times, so that the two add up to 1
    for grade in range(GRADES):
        chance += spot.beliefs[asker].range[grade] * spot.beliefs[asked].beaten[grade]
    chance = chance if asker_wins else max(_ONE - chance, np.float32(0))
    narrow(spot.beliefs[winner], beaten)
    compare(spot.beliefs[winner], grades)
    for grade in range(GRADES):
        weight[grade] *= chance
    return chance


@inlined
def _hang(branch: Branch, parent: int, action: int, weight: Any, drawn: Any, guess: Any) -> None:
    branch.parent, branch.action = parent, action
    for grade in range(GRADES):
        branch.weight[grade], branch.gain[grade] = weight[grade] / drawn, -guess[grade]


@entry_point
def carry_back(
    branches: Sequence[Branch], decisions: Sequence[Decision], greedy: bool, spare: Any
) -> None:
    """Complete every decision's values, and leave each root's value as its `gain`."""
    for number in range(len(branches) - 1, -1, -1):
        branch = branches[number]
        if branch.decision != NOBODY and greedy:
            _add_likeliest(branch.gain, decisions[branch.decision], spare[0], spare[1])
        elif branch.decision != NOBODY:
            decision = decisions[branch.decision]
            for action in range(ACTIONS):
                if decision.legal >> action & 1:
                    _add(branch.gain, decision.probabilities[action], decision.values[action])
        if branch.parent != NOBODY:
            parent = branches[branch.parent]
            if parent.decision == NOBODY:
                _add(parent.gain, branch.weight, branch.gain)
            else:
                _add(decisions[parent.decision].values[branch.action], branch.weight, branch.gain)


@inlined
def _add_likeliest(total: Any, decision: Decision, top: Any, value: Any) -> None:
    """Not the highest value, which would favour the lines with most noise."""
    top[:] = -1
    for action in range(ACTIONS):
        if decision.legal >> action & 1:
            for grade in range(GRADES):
                if decision.probabilities[action, grade] > top[grade]:
                    top[grade] = decision.probabilities[action, grade]
                    value[grade] = decision.values[action, grade]
    for grade in range(GRADES):
        total[grade] += value[grade]


@inlined
def _add(total: Any, weight: Any, amount: Any) -> None:
    for grade in range(GRADES):
        total[grade] += weight[grade] * amount[grade]


@entry_point
def compare_all(spots: Sequence[Spot], tables: Sequence[Table], grades: Grades) -> None:
    for spot, table in zip(spots, tables):  # noqa: B905  (Numba has no `strict`)
        for seat in seats(table):
            compare(spot.beliefs[seat], grades)
