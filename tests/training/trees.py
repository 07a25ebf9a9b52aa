"""Trees over ranges from fresh deals, and the same hands played with cards."""

import numpy as np
import torch

import teenpatti_env as tp
from teenpatti_agents.learners.inputs import Inputs
from teenpatti_agents.learners.models import layers, weights_of
from teenpatti_agents.learners.ranges.learner import (
    LARGE_GAMES,
)
from teenpatti_agents.learners.weights import export
from teenpatti_agents.policies.network import Network
from teenpatti_agents.ranges.buckets import buckets_of
from teenpatti_agents.ranges.hands import KNOTS
from teenpatti_agents.ranges.levels import LEARNER
from teenpatti_agents.ranges.openings import Openings
from teenpatti_agents.ranges.traversal import Roots, Traversal
from teenpatti_agents.ranges.tree import Root
from teenpatti_env.actions import ACTIONS, Action
from teenpatti_env.engine.table import BETTING, TABLE
from teenpatti_env.rules import MAX_PLAYERS


def network(rules, seed, daring):
    """Random, but apt to pack weak hands and raise strong ones, so that its moves tell."""
    torch.manual_seed(seed)
    inputs = Inputs([rules], public=True)
    made = export(inputs, weights_of(layers(len(inputs), [16], ACTIONS * KNOTS)))
    hidden, (weight, bias) = made.layers
    bias, rising = bias.reshape(ACTIONS, KNOTS), np.linspace(0, 1, KNOTS)
    bias[Action.PACK] = -daring - 8 * rising
    bias[Action.RAISE] = -1 + 3 * rising
    bias[Action.LOOK] = bias[Action.ACCEPT] = 1
    return Network(made.inputs, [hidden, (100 * weight, bias.ravel())])


def openings(rules, count, rng):
    parts = Openings(rules).deal(count, rng)
    tables = np.concatenate([part.view(np.uint8) for part in parts]).view(TABLE)
    heroes = (rng.random((count, MAX_PLAYERS)) * (tables["hand"]["status"] == BETTING)).argmax(1)
    return tables, heroes


def in_trees(rules, hero, rival, count, rng, recipe=LARGE_GAMES):
    tables, heroes = openings(rules, count, rng)
    seating = np.where(np.arange(MAX_PLAYERS) == heroes[:, None], LEARNER, 1)
    seating[:, rules.players :] = LEARNER
    traversal = Traversal(buckets_of(rules), recipe.sampling)
    return traversal.play(Roots(tables, heroes, seating, Root(rules)), [hero, rival], rng, np.copy)


def with_cards(rules, hero, rival, count, rng):
    """What the hero wins in the hand that is in play."""
    records, heroes = openings(rules, count, rng)
    tables = tp.Tables(count, rules, seed=0)
    tables.reset()
    tables._records = records
    earned, rows = np.zeros(count), np.arange(count)
    while len(rows):
        observation, mask = tables.observe()
        own = (tables.seat == heroes[rows])[:, None]
        probabilities = [each.probabilities(observation, mask) for each in (hero, rival)]
        turn = tables.step(tp.sample_actions(np.where(own, *probabilities), rng))
        earned[rows] = turn.rewards[np.arange(len(rows)), heroes[rows]]
        rows = rows[~turn.hand_ended]
        tables = tables.take(np.flatnonzero(~turn.hand_ended)) if len(rows) else tables
    return earned
