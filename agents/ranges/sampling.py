"""Which moves a traversal plays on: the probability of keeping a child."""

from typing import Any, NamedTuple

import numpy as np

from teenpatti_env.actions import Action
from teenpatti_env.compiled import Table, inlined, to_act

from .hands import BUCKETS
from .nodes import Node
from .vectors import put, total, vector

# What a walk takes to be the least probability of a move at one of the hero's decisions. With 1,
# raising and calling for ever against a rival who never packs would fill the tree.
DEVIATION = np.float32(0.5)


class Exploration(NamedTuple):
    """Training adds all but the last to a move's probability. A walk uses only the last."""

    rival: float = 0.0
    """A policy that only meets itself plays absurdly in the lines that it avoids."""
    blind_explorer: float = 0.0
    """For the blind bets of one rival, which can build a large pot at no cost."""
    hero: float = 0.0
    blind_hero: float = 0.0
    """For bets made blind, whose worth shows only at the end of a run of them."""
    likely: float = 0.0
    """For the hero's moves, this share of the probability again."""
    unilateral: float = 0.0
    """For the explorer's other moves. With this, it stops once the hero has deviated."""
    endgame: float = 0.0
    """Over the stakes that the pot still has room for: for the hero's moves, and half for rivals'.

    At high stakes a hand has few lines left, and they are where most is lost.
    """
    keep_above: float = 0.0
    """Every node whose priority is above this is kept, and the others in proportion."""


@inlined
def thinned(usual: Exploration, share: float) -> Exploration:
    """For a tree that has grown wide. Endgames are the last to be given up."""
    return Exploration(
        share * usual.rival,
        share * usual.blind_explorer,
        share * usual.hero,
        share * usual.blind_hero,
        share * usual.likely,
        share * usual.unilateral,
        min(20 * share, 1.0) * usual.endgame,
        usual.keep_above,
    )


@inlined
def pot_room(table: Table) -> Any:
    """What the pot can still grow by, between the seat to act and one rival."""
    return min(table.rules.pot_limit - table.hand.pot, 2 * table.chips[to_act(table)])


@inlined
def exploring(
    table: Table,
    node: Node,
    action: int,
    explored: bool,
    chosen: Any,
    probability: Any,
    exploration: Exploration,
) -> Any:
    """For training, which must also learn about the lines that its policy avoids.

    `chosen` is the move's probability with each bucket, and `probability` that over the range.
    """
    seat = to_act(table)
    blind_bet = not table.betting.seen[seat] and action != Action.LOOK
    endgame = min(1.0, exploration.endgame * table.betting.stake / pot_room(table))
    if seat == node.hero:
        probability = (probability + total(chosen) / BUCKETS) / 2
        extra = exploration.blind_hero if blind_bet else exploration.hero + endgame
        extra += exploration.likely * probability
    else:
        explores = blind_bet and action != Action.PACK and seat == node.explorer
        extra = exploration.blind_explorer if explores else exploration.rival + endgame / 2
        if seat == node.explorer and not explores:
            extra += exploration.unilateral
        extra *= explored * (probability > 0)
    return np.float32(min(1.0, probability + extra * (1 - node.plays_out)))


@inlined
def hero_deviates(table: Table, node: Node, chosen: Any, probability: Any, draw: Any) -> bool:
    """Whether only exploring kept this move. `draw` is uniform, up to the probability of that."""
    if to_act(table) != node.hero:
        return False
    # It is no deviation if some buckets make the move, even if the range has few of them.
    return bool(draw > probability + table.betting.seen[node.hero] * total(chosen) / BUCKETS)


@inlined
def by_priority(
    node: Node,
    child: Node,
    own: bool,
    decides: bool,
    chosen: Any,
    probability: Any,
    exploration: Exploration,
) -> Any:
    """For a walk: Russian roulette, whose survivors take on the priority of those that it drops."""
    factor = max(total(chosen) / BUCKETS, DEVIATION) if decides else probability
    priority = node.priority * (vector(chosen) if own and not decides else vector(factor))
    kept = np.float32(min(1.0, total(priority) / exploration.keep_above))
    put(child.priority, priority / kept)
    return kept
