"""Asking a policy about every hand, with full recall too, and trees from any root and ranges."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numpy as np
import pytest

import teenpatti_agents as ta
import teenpatti_env as tp
from teenpatti_agents import shipped
from teenpatti_agents.analysis import Beliefs, Coach
from teenpatti_agents.analysis.walk import Limit, Walker
from teenpatti_agents.exact.multiplayer import MultiplayerGame
from teenpatti_agents.exact.two_player import TwoPlayerGame
from teenpatti_agents.learners.ranges.learner import LARGE_GAMES
from teenpatti_agents.ranges.buckets import buckets_of
from teenpatti_agents.ranges.expand import ON_POLICY
from teenpatti_agents.ranges.hands import bits_of, exact_classes
from teenpatti_agents.ranges.policy import Nodes, by_hand
from teenpatti_agents.ranges.traversal import Roots, Traversal
from teenpatti_agents.ranges.tree import Root
from teenpatti_agents.solver import best_response, exact_value, why_not_exact
from teenpatti_env.core.recall import recall_size

from .test_multiplayer import SEEN, brute_force

TINY = tp.Rules(players=2, ranks=2, pot_limit=8)
ONLY = np.zeros(1, np.int64)


class Remembers:
    """The order of the turns counts for much, and so does strength. The suits count if `suits`."""

    observation = "recall"

    def __init__(self, rules, suits=False):
        self.weights = np.random.default_rng(0).normal(0, 0.1, (8, recall_size(rules)))
        parts = tp.recall_fields(self.weights, rules)
        parts["turns"] *= 5
        parts["cards"] *= 10 * suits

    def probabilities(self, observation, action_mask):
        strength = tp.fields(observation[:, : tp.OBSERVATION_SIZE]).strength[:, None]
        logits = observation @ self.weights.T + strength * [-4, 0, 0, 2, 0, 0, 0, 0]
        weights = np.exp(logits - [1, -1, 0, 1, 0, 0, 0, 0]) * action_mask
        return weights / weights.sum(axis=1, keepdims=True)


class Forgets:
    """A baseline, behind the observation with full recall."""

    observation = "recall"

    def probabilities(self, observation, action_mask):
        return ta.load("odds").probabilities(observation[:, : tp.OBSERVATION_SIZE], action_mask)


def view_after(rules, moves, seed=0):
    env = tp.env(rules)
    env.reset(seed=seed)
    for move in moves.split():
        env.step(tp.Action[move.upper()])
    return env.view(env.agent_selection)


@pytest.mark.parametrize("name", ["pretrained", "odds", "recall"])
@pytest.mark.parametrize("variant", ["classic", "joker"])
@pytest.mark.parametrize("moves", ["raise look", "raise"])
def test_a_policy_asked_about_every_hand_at_once_answers_as_for_each(name, variant, moves):
    rules = tp.Rules(players=3, pot_limit=16, ranks=6, variant=variant)
    agent = Remembers(rules, suits=True) if name == "recall" else ta.load(name, rules)
    tables = tp.Tables(300, rules, seed=0, observation="recall" if name == "recall" else "full")
    tables.reset()
    for move in moves.split():
        tables.step(np.full(300, tp.Action[move.upper()]))
    turn_up = tables.columns.hand.turn_up
    tables = tables.take(np.flatnonzero(turn_up == turn_up[0]))
    classes = exact_classes(rules, int(turn_up[0]), suits_alike=name != "recall")
    nodes = Nodes(rules, tables.records, lambda _: view_after(rules, moves).history)
    held = classes.of[classes.find(bits_of(tables.columns.hand.cards[:, 1, :3]))]
    answers = by_hand(agent, nodes, ONLY, classes.examples)[0].T[held]
    np.testing.assert_allclose(answers, agent.probabilities(*tables.observe()), atol=1e-4)


@pytest.mark.parametrize(
    ("rules", "suits"),
    [
        (TINY, False),
        (TINY, True),
        pytest.param(
            tp.Rules(players=3, ranks=3, pot_limit=8, **SEEN), False, marks=pytest.mark.slow
        ),
    ],
)
def test_the_exact_figure_for_a_policy_with_full_recall_is_that_of_brute_force(rules, suits):
    agent = Remembers(rules, suits)
    found = ta.exploit(agent, rules)
    assert found.exact
    by_seat = [brute_force(agent, rules, seat, suits) for seat in range(rules.players)]
    assert found.winnings == pytest.approx(by_seat, abs=1e-5)
    assert exact_value(found.agent, agent, rules) == pytest.approx(found.exploitability, abs=1e-5)


def test_a_stored_response_that_tells_the_suits_apart_wins_what_was_computed():
    response, agent = (
        ta.load(Path(__file__).parents[1] / "data" / "response_v4"),
        Remembers(TINY, True),
    )
    exact = best_response(agent, TINY).exploitability
    assert exact_value(response, agent, TINY) == pytest.approx(exact, abs=1e-6)
    played = ta.evaluate(response, agent, TINY, deals=3000)
    assert played.low < exact < played.high


def test_a_policy_that_tells_the_suits_apart_gets_no_figure_that_takes_them_as_alike():
    rules = tp.Rules.preset("three_way")
    assert why_not_exact(rules, agents=[Remembers(rules)]) is None
    assert "suits are renamed" in why_not_exact(rules, agents=[Remembers(rules, suits=True)])
    assert Coach(TINY, Remembers(TINY)).exact
    assert not Coach(TINY, Remembers(TINY, suits=True)).exact


@pytest.mark.slow
def test_a_walk_with_wild_cards_wins_in_play_what_it_does_in_the_tree():
    rules = tp.Rules(players=5, variant="ak47")
    target = ta.load(Path(shipped.__file__).parent / "standard_5")
    with ThreadPoolExecutor(1) as pool:
        walker = Walker(target, rules, np.random.SeedSequence(0), pool, Event())
        found = walker.respond(target, Limit(nodes=2e5))[-1]
    played = ta.evaluate(found.agent, target, rules, deals=40_000)
    assert played.mean == pytest.approx(found.value, abs=1.5 * (played.high - played.low) / 2)


@pytest.mark.slow
def test_a_response_to_the_network_for_wild_cards_wins_in_play_what_it_does_in_fresh_trees():
    """The tree that its moves were chosen in flatters them a little."""
    rules = tp.Rules(players=5, variant="ak47")
    target = ta.load("pretrained", rules)
    with ThreadPoolExecutor(1) as pool:
        first, fresh = (
            Walker(target, rules, np.random.SeedSequence(seed), pool, Event()) for seed in (0, 1)
        )
        response = first.respond(target, Limit(nodes=2e5))[-1].agent
    trees = [fresh._traverse(x, response, x, ON_POLICY, 2e-4, lambda _: None) for x in range(5)]
    played, value = ta.evaluate(response, target, rules, deals=40_000), [x.earned for x in trees]
    assert played.mean == pytest.approx(np.mean(value), abs=1.5 * (played.high - played.low) / 2)


@pytest.mark.slow
def test_a_walk_against_a_policy_with_full_recall_wins_in_play_what_it_does_in_the_tree():
    rules = tp.Rules(players=3, pot_limit=12)
    target, network = Remembers(rules), ta.load("pretrained", rules)
    with ThreadPoolExecutor(1) as pool:
        walker = Walker(target, rules, np.random.SeedSequence(0), pool, Event())
        found = walker.respond(network, Limit(nodes=1))[-1]
    played = ta.evaluate(found.agent, target, rules, deals=8000)
    assert played.mean == pytest.approx(found.value, abs=played.high - played.low)


@pytest.mark.parametrize(
    ("rules", "moves"),
    [
        (TINY, "look chaal look"),
        (tp.Rules(ranks=6, pot_limit=24), "look chaal look sideshow accept"),
    ],
)
def test_advice_is_the_same_whichever_observation_the_rival_reads(rules, moves):
    view = view_after(rules, moves)
    usual, recalled = (Coach(rules, x, effort=0.2).advise(view) for x in ("odds", Forgets()))
    for move, value in usual.values.items():
        margin = 1e-5 + 1.5 * np.hypot(usual.errors[move], recalled.errors[move])
        assert recalled.values[move] == pytest.approx(value, abs=margin)


def test_rollouts_give_a_policy_its_recall_of_the_moves_that_they_make():
    rules = tp.Rules(players=3, ranks=4, pot_limit=14)
    agent, view = Remembers(rules), view_after(rules, "chaal raise")
    tables = tp.Tables(40_000, rules, seed=0, autoreset=False, observation="recall")
    tables.reset()
    rows, rng, won = np.arange(len(tables)), np.random.default_rng(0), np.zeros(len(tables))
    for action in (tp.Action.CHAAL, tp.Action.RAISE, tp.Action.LOOK):
        tables.play(rows, np.full(len(rows), action))
    while len(rows):
        actions = tp.sample_actions(agent.probabilities(*tables.observe_at(rows)[1:]), rng)
        played = tables.play(rows, actions)
        won[rows] += played.rewards[:, 2]
        rows = rows[~played.terminated]
    advice = Coach(rules, agent, agent).advise(view)
    assert advice.values["look"] == pytest.approx(won.mean() + 1, abs=advice.errors["look"] + 0.05)


@pytest.mark.parametrize("game", [TwoPlayerGame, MultiplayerGame])
def test_a_tree_from_a_later_root_and_its_ranges_gives_the_value_in_the_whole_game(game):
    rules = tp.Rules(players=2, ranks=4, pot_limit=24)
    agent, view = ta.load("pretrained", rules), view_after(rules, "look raise")
    rest = game(Root(rules, view, Beliefs(view, agent).likelihood), True)
    whole = Coach(rules, agent).advise(view)
    won = rest.best_response(view.seat, rest.table_of(agent)) + view.paid[view.seat] / rules.boot
    assert won == pytest.approx(whole.values[whole.best], abs=1e-3)
    assert len(rest) < len(game(Root(rules), True)) / 4


def test_sampled_trees_from_a_later_root_and_its_ranges_give_the_exact_value():
    rules, rng = tp.Rules.preset("heads_up"), np.random.default_rng(0)
    agent, view = ta.load("pretrained", rules), view_after(rules, "look raise")
    root = Root(rules, view, Beliefs(view, agent).likelihood)
    exact, tables = TwoPlayerGame(root, 1), root.table().take(np.zeros(2000, int)).records
    table, traversal = (
        exact.table_of(agent),
        Traversal(buckets_of(rules, agent.even_buckets), LARGE_GAMES.sampling),
    )

    def value(start):
        roots = Roots(tables, np.full(2000, 1), np.zeros((2000, 7), int), start)
        return traversal.play(roots, [agent], rng, np.copy).earned.mean()

    assert value(root) == pytest.approx(exact.expected_value(1, table, table), abs=0.02)
    assert value(root._replace(ranges=None)) > value(root) + 0.1
