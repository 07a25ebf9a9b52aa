"""The traversal over ranges, against plainer ways to the same numbers."""

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_agents import load
from teenpatti_agents.learners.ranges.learner import (
    ATTACK,
    LARGE_GAMES,
)
from teenpatti_agents.policies.network import Network, bucket_of
from teenpatti_agents.ranges.buckets import buckets_of
from teenpatti_agents.ranges.hands import BUCKETS, KNOTS
from teenpatti_agents.ranges.levels import LEARNER, Sampling
from teenpatti_agents.ranges.sampling import Exploration
from teenpatti_agents.ranges.traversal import Roots, Traversal
from teenpatti_agents.ranges.tree import Root
from teenpatti_env.actions import ACTIONS, Action
from teenpatti_env.engine.setup import take
from teenpatti_env.engine.table import TABLE
from teenpatti_env.rules import MAX_PLAYERS

from .trees import in_trees, network, openings, with_cards


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "rival"),
    [
        (tp.Rules.preset("heads_up"), None),
        (tp.Rules(pot_limit=40), None),
        (tp.Rules(pot_limit=40), "textbook"),
        (tp.Rules(players=3, pot_limit=40, variant="muflis", ranks=6), None),
        (tp.Rules.preset("match", chips=100), None),
        (tp.Rules(players=5, pot_limit=40, variant="ak47"), None),
        (tp.Rules(players=3, pot_limit=40, variant="lowest_joker", tie="caller_loses"), None),
    ],
    ids=["heads-up", "sideshows", "script", "short-deck", "side-pots", "wild-cards", "ties"],
)
def test_trees_give_the_value_that_playing_with_cards_does(rules, rival):
    rng = np.random.default_rng(0)
    hero, rival = (
        network(rules, 0, daring=-3),
        load(rival) if rival else network(rules, 1, daring=4),
    )
    trees = in_trees(rules, hero, rival, 3000, rng).earned
    played = with_cards(rules, hero, rival, 60_000, rng)
    error = np.hypot(*(each.std() / len(each) ** 0.5 for each in (trees, played)))
    assert abs(trees.mean() - played.mean()) < 3 * error < abs(played.mean())


def with_budget(moves):
    return LARGE_GAMES._replace(sampling=LARGE_GAMES.sampling._replace(budget=moves))


@pytest.mark.slow
def test_a_budget_makes_trees_smaller_and_leaves_their_values_unbiased():
    rules, rng = tp.Rules(players=3, pot_limit=200, blind_limit=None), np.random.default_rng(0)
    hero, rival = network(rules, 0, daring=-3), network(rules, 1, daring=4)
    small = in_trees(rules, hero, rival, 3000, rng, with_budget(10))
    small_size, trees = len(small.decisions) / 3000, small.earned
    assert 1 <= small_size < len(in_trees(rules, hero, rival, 300, rng).decisions) / 300 / 2
    played = with_cards(rules, hero, rival, 60_000, rng)
    error = np.hypot(*(each.std() / len(each) ** 0.5 for each in (trees, played)))
    assert abs(trees.mean() - played.mean()) < 3 * error < abs(played.mean())


def test_a_tree_that_is_over_budget_does_not_narrow_the_others():
    rng, agent = np.random.default_rng(0), network(tp.Rules(), 0, daring=4)
    shallow, deep = (tp.Rules(pot_limit=limit, blind_limit=None) for limit in (12, 1000))

    def moves_of_shallow(beside):
        parts = [openings(rules, 150, rng) for rules in (shallow, beside)]
        tables = np.concatenate([each.view(np.uint8) for each, _ in parts]).view(TABLE)
        heroes = np.concatenate([each for _, each in parts])
        roots = Roots(tables, heroes, np.full((300, MAX_PLAYERS), LEARNER), Root(shallow))
        traversal = Traversal(buckets_of(shallow), with_budget(300).sampling)
        return traversal.play(roots, [agent], rng, np.copy).moves[:150].mean()

    assert moves_of_shallow(deep) == pytest.approx(moves_of_shallow(shallow), rel=0.15)


def test_greedy_trees_give_the_value_of_always_making_the_likeliest_move():
    rules, rng = tp.Rules.preset("heads_up"), np.random.default_rng(0)
    hero, rival = network(rules, 0, daring=-3), network(rules, 1, daring=4)
    trees = in_trees(rules, hero, rival, 3000, rng, ATTACK).earned
    sharp, mixed = (
        with_cards(rules, each, rival, 60_000, rng) for each in (hero.sharpened(1000), hero)
    )
    error = np.hypot(*(each.std() / len(each) ** 0.5 for each in (trees, sharp)))
    assert abs(trees.mean() - sharp.mean()) < 3 * error < abs(trees.mean() - mixed.mean())


@pytest.mark.parametrize("variant", ["classic", "ak47", "joker", "best_of_four"])
def test_buckets_know_how_often_two_hands_meet_and_tie(variant):
    rules = tp.Rules(players=2, ranks=5, variant=variant)  # so few cards that each one matters
    tables, buckets = tp.Tables(10_000, rules, seed=1), buckets_of(rules)
    met, tied = np.zeros((BUCKETS, BUCKETS)), np.zeros(BUCKETS)
    for _ in range(40):
        tables.restart()
        own, rival = tables.columns.hand.percentile[:, :2].T
        np.add.at(met, tuple(bucket_of(each, buckets.bounds) for each in (rival, own)), 1 / 400_000)
        np.add.at(tied, bucket_of(own[own == rival], buckets.bounds), 1 / 400_000)
    apart = np.outer(buckets.share, buckets.share)
    assert abs(apart * buckets.against[:, 0] - met).sum() < abs(apart - met).sum() / 4
    assert abs(apart * buckets.against[:, 1] - np.triu(met, 1)).sum() < 0.02
    assert (
        abs(buckets.share**2 * buckets.alike * buckets.tied - tied).sum() < 0.003 < tied.sum() / 4
    )


@pytest.mark.parametrize("even", [False, True])
def test_a_bucket_is_played_in_the_trees_as_the_saved_network_plays_its_hands(even):
    rules, rng = tp.Rules(), np.random.default_rng(0)
    agent, tables = network(rules, 0, daring=0), tp.Tables(2000, rules, seed=0)
    buckets = buckets_of(rules, even)
    agent.bounds = buckets.bounds
    tables.reset()
    turn = tables.step(np.full(2000, Action.LOOK))
    logits, legal = agent.at_knots(turn.observation[:1])[0], np.flatnonzero(turn.action_mask[0])
    seating = np.full((1, MAX_PLAYERS), LEARNER)
    traversal = Traversal(buckets, LARGE_GAMES.sampling)
    first = take(tables.records, np.array([0]))
    decision = traversal.play(
        Roots(first, tables.seat[:1], seating, Root(rules)), [agent], rng, np.copy
    ).decisions[0]
    assert np.ptp(logits[legal], axis=1).max() > 1
    played = agent.probabilities(turn.observation, turn.action_mask)[:, legal]
    bucketed = decision["probabilities"][legal][
        :, bucket_of(tp.fields(turn.observation).strength, buckets.bounds)
    ].T
    assert bucketed == pytest.approx(played, abs=1e-4)


@pytest.mark.parametrize(
    ("changes", "moves", "raked"),
    [
        ({}, [Action.CHAAL], 9),  # the bets into pots of 16 to 24
        ({"pot_limit": 60}, [Action.CHAAL], 0),
        ({"pot_limit": 200}, [Action.LOOK, Action.CHAAL], 0),
    ],
    ids=["deep", "no-room", "all-seen"],
)
def test_the_rake_is_on_bets_that_build_a_deep_pot_while_someone_is_blind(changes, moves, raked):
    rules = tp.Rules(**{"players": 2, "blind_limit": None, "pot_limit": 100} | changes)
    logits = np.zeros((ACTIONS, KNOTS), "f")
    logits[moves] = [[50], [25]][: len(moves)]
    agent = Network(np.array([0]), [(np.zeros((1, ACTIONS * KNOTS), "f"), logits.ravel())])

    def earned(rake):
        recipe = LARGE_GAMES._replace(sampling=Sampling(Exploration(), rake=rake))
        return in_trees(rules, agent, agent, 8, np.random.default_rng(0), recipe).earned

    assert earned(0.0) - earned(0.25) == pytest.approx([0.25 * raked] * 8, abs=1e-3)


def test_matches_are_learnt_from_uneven_stacks_that_add_up():
    rules = tp.Rules.preset("match")
    tables, _ = openings(rules, 600, np.random.default_rng(0))
    stacks = (tables["chips"] + tables["hand"]["paid"])[:, : rules.players]
    assert (stacks.sum(axis=1) == rules.players * rules.chips).all()
    assert (stacks.min(), stacks.max() > 3 * rules.chips) == (0, True)
    assert (np.ptp(stacks, axis=1) < rules.chips / 10).mean() > 0.1
