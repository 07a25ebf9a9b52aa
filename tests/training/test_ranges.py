"""The parts of range self-play, each against a plainer way to the same number."""

import numpy as np
import pytest
import torch

import teenpatti_env as tp
from teenpatti_agents import load
from teenpatti_agents.learners.attacker import learn_to_attack
from teenpatti_agents.learners.distributed import Distributed
from teenpatti_agents.learners.inputs import Inputs
from teenpatti_agents.learners.league import League
from teenpatti_agents.learners.models import layers, weights_of
from teenpatti_agents.learners.ranges import gradient
from teenpatti_agents.learners.ranges.dealer import Dealer
from teenpatti_agents.learners.ranges.learner import (
    ATTACK,
    EXPLOITER_LIFE,
    LARGE_GAMES,
    RangeLearner,
)
from teenpatti_agents.learners.ranges.soap import Soap
from teenpatti_agents.learners.weights import export
from teenpatti_agents.policies.network import BUCKETS_A_SPAN, Network, bucket_of
from teenpatti_agents.ranges.buckets import buckets_of
from teenpatti_agents.ranges.hands import BUCKETS, KNOTS
from teenpatti_agents.ranges.levels import LEARNER, Sampling
from teenpatti_agents.ranges.nodes import DECISION
from teenpatti_agents.ranges.openings import Openings
from teenpatti_agents.ranges.sampling import Exploration
from teenpatti_agents.ranges.traversal import Roots, Traversal
from teenpatti_agents.ranges.tree import Root
from teenpatti_agents.training import Settings
from teenpatti_env.actions import ACTIONS, Action
from teenpatti_env.engine.setup import take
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


def test_clipping_shortens_only_the_gradients_that_are_far_above_the_median():
    slopes = np.random.default_rng(0).normal(size=(99, ACTIONS * KNOTS)).astype("f")
    slopes[0] *= 1000
    clipped = slopes.copy()
    gradient.clip(clipped)
    assert (clipped[1:] == slopes[1:]).all()
    shrunk = gradient.CLIP * np.linalg.norm(slopes[1]) / np.linalg.norm(slopes[0])
    assert clipped[0] == pytest.approx(shrunk * slopes[0], rel=0.2)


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


@pytest.mark.parametrize("more", [{}, {"largest_pot": 5.0, "by_pot": 0.5, "rare": 0.002}])
def test_the_ascent_is_the_policy_gradient_divided_by_the_probabilities(more):
    rules, rng = tp.Rules(), np.random.default_rng(0)
    hero, buckets = network(rules, 0, daring=0), buckets_of(rules)
    batch = in_trees(rules, hero, hero, 5, rng)
    decisions, pulls = batch.decisions, gradient.Pulls(0.02, 0.1, 0.01, **more)
    own, magnet, slopes = rng.normal(size=(3, len(decisions), ACTIONS * KNOTS)).astype(np.float32)
    fading = (pulls.largest_pot / decisions["pot"]).clip(max=1)
    assert (fading.min() < 0.5) == bool(more)
    pull = (0.02 * fading[:, None] * own + 0.1 * (own - magnet)).reshape(-1, ACTIONS, KNOTS)
    gradient.ascent(decisions, own, magnet, pulls, buckets, slopes)
    slopes = slopes.reshape(pull.shape)
    assert set(decisions["seen"]) == {0, 1}

    spans, steps = divmod(np.arange(BUCKETS), BUCKETS_A_SPAN)
    blend = (steps[:, None] + 0.5) / BUCKETS_A_SPAN
    between = np.eye(KNOTS)[spans] * (1 - blend) + np.eye(KNOTS)[spans + 1] * blend
    for decision, own_pull, slope, barrier in zip(
        decisions, pull, slopes, 0.01 * fading, strict=True
    ):
        legal = np.flatnonzero(decision["legal"] >> np.arange(ACTIONS) & 1)
        spread, share = np.eye(KNOTS)[[0] * BUCKETS], buckets.share
        if decision["seen"]:
            spread = between
            share = gradient.BY_RANGE * decision["range"] + gradient.BY_DECK * share
            share += gradient.ALIKE * (buckets.share > 0)
        weight = share * decision["removal"] / (share @ decision["removal"])
        weight *= (decision["pot"] / 2.5) ** 0.5 if more else 1
        worth = decision["values"][legal] / decision["pot"] - own_pull[legal] @ spread.T

        logits = torch.tensor(decision["probabilities"][legal]).log().requires_grad_()
        gain = logits.softmax(0) * torch.tensor(worth) + barrier * logits.log_softmax(0)
        gain.sum().backward()
        natural = weight * logits.grad.numpy() / (decision["probabilities"][legal] + pulls.rare)
        assert slope[legal] == pytest.approx((natural - natural.mean(0)) @ spread, abs=1e-4)
        assert not np.delete(slope, legal, axis=0).any()


@pytest.mark.parametrize(
    ("changes", "moves", "ends"),
    [
        ({}, ["chaal"] * 8, True),
        ({}, ["chaal"] * 7, False),
        ({"pot_limit": None, "chips": 1000}, ["chaal"] * 8, True),
        ({"blind_limit": 6}, ["chaal"] * 8, False),
        ({"pot_limit": 50}, ["chaal"] * 8, False),
        ({}, ["chaal"] * 6 + ["raise"] * 2, False),
        ({}, ["chaal"] * 7 + ["look", "chaal"], False),
    ],
    ids=["long", "early", "stacks", "limited", "small", "high-stakes", "rival-seen"],
)
def test_a_blind_bet_loses_value_only_in_a_run_that_could_go_on_for_long(changes, moves, ends):
    tables = tp.Tables(1, tp.Rules(**{"players": 2, "blind_limit": None} | changes), seed=0)
    tables.reset()
    for move in moves:
        turn = tables.step([Action[move.upper()]])
    decisions = np.zeros(1, DECISION)
    decisions["pot"] = 10
    gradient.end_long_runs(decisions, turn.observation, patience=4)
    lowered = np.flatnonzero((decisions["values"][0] < 0).all(axis=1)).tolist()
    assert lowered == [Action.CHAAL, Action.RAISE] * ends


def test_only_a_blind_pack_is_shunned():
    decisions = np.zeros(2, DECISION)
    decisions["pot"], decisions["seen"] = 10, [0, 1]
    gradient.shun_blind_packs(decisions)
    assert np.argwhere(decisions["values"].any(axis=2)).tolist() == [[0, Action.PACK]]
    assert (decisions["values"][0, Action.PACK] == -10).all()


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


@pytest.mark.parametrize(("preset", "deep"), [("standard", False), ("app", True)])
def test_in_deep_pots_the_policy_is_raked_and_clipped_but_not_its_exploiter(preset, deep):
    rules, rng = tp.Rules.preset(preset), np.random.default_rng(0)
    settings = Settings(hidden=(4,), hands_per_update=64, unilateral=True).for_rules(rules)
    policy = RangeLearner(rules, settings, Distributed(), League([], 0))
    learners = policy, policy.exploiter
    assert [np.sign(each.traversal.sampling.rake) for each in learners] == [deep, -deep]
    assert [each._prepare(1, rng)[1]._pulls.clipped for each in learners] == [deep, False]


def test_matches_are_learnt_from_uneven_stacks_that_add_up():
    rules = tp.Rules.preset("match")
    tables, _ = openings(rules, 600, np.random.default_rng(0))
    stacks = (tables["chips"] + tables["hand"]["paid"])[:, : rules.players]
    assert (stacks.sum(axis=1) == rules.players * rules.chips).all()
    assert (stacks.min(), stacks.max() > 3 * rules.chips) == (0, True)
    assert (np.ptp(stacks, axis=1) < rules.chips / 10).mean() > 0.1


def test_soap_is_not_slowed_by_inputs_that_move_together():
    torch.manual_seed(0)
    axes = torch.linalg.qr(torch.randn(8, 8)).Q
    mixing, truth = torch.logspace(0, -2, 8)[:, None] * axes, torch.randn(4, 8) / 3

    def error(weights, step):
        for _ in range(400):
            weights.grad = None
            (torch.randn(64, 8) @ mixing @ (weights - truth).T).square().mean().backward()
            step()
        return (weights - truth).norm().item()

    own, plain = (torch.zeros(4, 8, requires_grad=True) for _ in range(2))
    soap, rmsprop = Soap([own.detach()], 0), torch.optim.RMSprop([plain], 0.005)
    assert error(own, lambda: soap.step([own.grad], 0.005)) < error(plain, rmsprop.step) / 5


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
