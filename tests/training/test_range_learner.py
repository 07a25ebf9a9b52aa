"""Self-play by ranges: its recipes, the tables that it deals, and its exploiter."""

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_agents import load
from teenpatti_agents.learners.attacker import learn_to_attack
from teenpatti_agents.learners.distributed import Distributed
from teenpatti_agents.learners.league import League
from teenpatti_agents.learners.ranges.dealer import Dealer
from teenpatti_agents.learners.ranges.learner import (
    ATTACK,
    EXPLOITER_LIFE,
    RangeLearner,
)
from teenpatti_agents.policies.network import Network
from teenpatti_agents.ranges.buckets import buckets_of
from teenpatti_agents.ranges.hands import KNOTS
from teenpatti_agents.ranges.levels import LEARNER
from teenpatti_agents.ranges.traversal import Roots, Traversal
from teenpatti_agents.ranges.tree import Root
from teenpatti_agents.training import Settings
from teenpatti_env.actions import ACTIONS, Action
from teenpatti_env.rules import MAX_PLAYERS

from .trees import in_trees, network, openings


def test_unilateral_sampling_seldom_lets_a_rival_deviate_after_another_seat_has():
    rules, rng = tp.Rules(players=4, pot_limit=16, blind_limit=None), np.random.default_rng(0)
    always_chaals = 30 * np.eye(ACTIONS, dtype="f")[Action.CHAAL].repeat(KNOTS)
    agent = Network(np.array([0]), [(np.zeros((1, ACTIONS * KNOTS), "f"), always_chaals)])

    def deviations(**settings):
        """By rivals: the first of a line, and those that follow another seat's."""
        recipe = RangeLearner(rules, Settings(**settings), Distributed(), League([], 0)).recipe
        tables, heroes = openings(rules, 200, rng)
        roots = Roots(tables, heroes, np.full((200, MAX_PLAYERS), LEARNER), Root(rules))
        edges = (
            Traversal(buckets_of(rules), recipe.sampling).play(roots, [agent], rng, np.copy).edges
        )
        lines, first, later = [(hero, set()) for hero in heroes], 0, 0
        for parent, seat, action in edges[["parent", "seat", "action"]][200:].tolist():
            hero, before = lines[parent]
            deviates = action != Action.CHAAL and action < Action.ACCEPT
            first += deviates and seat != hero and not before
            later += deviates and seat != hero and bool(before - {seat})
            lines.append((hero, before | {seat} if deviates else before))
        return first, later

    (first, later), (usual_first, usual_later) = deviations(unilateral=True), deviations()
    assert later < first / 3 and usual_later > usual_first


@pytest.mark.parametrize(("preset", "deep"), [("standard", False), ("app", True)])
def test_in_deep_pots_the_policy_is_raked_and_clipped_but_not_its_exploiter(preset, deep):
    rules, rng = tp.Rules.preset(preset), np.random.default_rng(0)
    settings = Settings(hidden=(4,), hands_per_update=64, unilateral=True).for_rules(rules)
    policy = RangeLearner(rules, settings, Distributed(), League([], 0))
    learners = policy, policy.exploiter
    assert [np.sign(each.traversal.sampling.rake) for each in learners] == [deep, -deep]
    assert [each._prepare(1, rng)[1]._pulls.clipped for each in learners] == [deep, False]


def test_the_exploiter_explores_a_deep_pot_further_than_the_policy_does():
    rules, rng = tp.Rules(players=2, pot_limit=1000, blind_limit=None), np.random.default_rng(0)
    settings = Settings(hidden=(4,), unilateral=True, tree_budget=100).for_rules(rules)
    policy = RangeLearner(rules, settings, Distributed(), League([], 0))
    agent = network(rules, 0, daring=4)

    def decisions(learner):
        """With the exploiter's recipe for both, so that only the budget differs."""
        sampling = ATTACK.sampling._replace(budget=learner.traversal.sampling.budget)
        return len(
            in_trees(rules, agent, agent, 50, rng, ATTACK._replace(sampling=sampling)).decisions
        )

    assert decisions(policy.exploiter) > 2 * decisions(policy)


def test_each_table_size_gets_about_the_same_number_of_moves():
    rng, all_rules = np.random.default_rng(0), [tp.Rules(players=2), tp.Rules(players=6)]
    dealer, moves = Dealer(all_rules, 1000, Distributed()), np.zeros(2)
    for update in range(400):
        deal = dealer.deal(League([], 0), rng)
        grown = 20 * deal.tables["rules"]["players"].astype(int)
        assert dealer.count(deal, grown) == grown.sum()
        moves += np.bincount(deal.kinds, grown, 2) * (update >= 300)
    assert moves / 100 == pytest.approx([2000, 2000], rel=0.05)


def test_the_exploiter_takes_one_rivals_seat_at_tables_without_the_league():
    rng, league = np.random.default_rng(0), League([load("random")], share=0.5)
    deal = Dealer([tp.Rules(players=3)], 100_000, Distributed()).deal(league, rng)
    taken = deal.with_exploiter(2, 0.3, rng) == 2
    free = (deal.seating == LEARNER).all(axis=1)
    assert taken.sum(axis=1).max() == 1
    assert taken[free].any(axis=1).mean() == pytest.approx(0.3, abs=0.04)
    assert not taken[~free].any()
    assert not taken[:, 3:].any()
    assert not taken[np.arange(len(taken)), deal.heroes].any()


def test_an_attacker_starts_as_a_copy_of_a_target_trained_at_other_table_sizes_too():
    rules, rng = tp.Rules(players=3), np.random.default_rng(0)
    target = load("pretrained", tp.Rules(players=2))  # the network for several sizes
    settings = Settings(steps=1, learning_rate=1e-9, threads=1)
    attacker = next(learn_to_attack(target, rules, settings, target))[0]().as_response()
    tables = tp.Tables(500, rules, seed=0)
    turn = tables.reset()
    for _ in range(8):
        turn = tables.step(tp.sample_actions(turn.action_mask, rng))
    own, theirs = (each.at_knots(turn.observation) for each in (attacker, target))
    assert len(attacker.inputs) < len(target.inputs)
    assert own[:, :, ::8] / 64 == pytest.approx(theirs, abs=1e-3)
    assert own[:, :, 4::8] / 64 == pytest.approx((theirs[..., 1:] + theirs[..., :-1]) / 2, abs=1e-3)


def test_the_exploiter_starts_afresh_from_the_agent_now_and_then():
    settings = Settings(hidden=(4,), hands_per_update=64, learning_rate=1e-9)
    learner = RangeLearner(tp.Rules(players=3), settings, Distributed(), League([], 0))
    own, exploiters = learner.weights["average"][-1], learner.exploiter.weights["policy"][-1]
    exploiters += 1
    learner.update(EXPLOITER_LIFE // 2, steps=0)
    assert (exploiters - own).min() > 0.9
    learner.update(EXPLOITER_LIFE, steps=0)
    assert abs(exploiters - own).max() < 1e-3


@pytest.mark.parametrize(("players", "floor"), [(2, 0), (3, 0.05)])
def test_only_with_three_or_more_players_do_the_league_and_an_exploiter_stay(players, floor):
    settings = Settings(hidden=(4,), hands_per_update=64)
    league = League([load("random")], settings.league_share)
    learner = RangeLearner(tp.Rules(players=players), settings, Distributed(), league)
    learner.update(0, steps=10**12)
    met = league.seat(20_000, players, np.random.default_rng(0)).any(axis=1)
    assert met.mean() == pytest.approx(floor, rel=0.15)
    assert not league.seat(20_000, 2, np.random.default_rng(0)).any()  # even in a mixed run
    assert any(name.startswith("exploiter/") for name in learner.state()) == (players > 2)
