"""Figures that were computed independently of this project."""

import pytest

import teenpatti_env as tp
from teenpatti_agents import load
from teenpatti_agents.exact.two_player import SEAT_0_WINS_TIES_LOSES
from teenpatti_agents.ranges.hands import exact_classes
from teenpatti_agents.ranges.tree import Root, build, measure
from teenpatti_agents.solver import exploitability, solve


def two_players(pot_limit):
    return tp.Rules(players=2, pot_limit=pot_limit)


@pytest.mark.parametrize(("pot_limit", "nodes"), [(16, 503), (32, 4042), (64, 32_306)])
def test_tree_has_the_known_size_built_or_counted(pot_limit, nodes):
    assert len(build(Root(two_players(pot_limit)), SEAT_0_WINS_TIES_LOSES)[0].seat) == nodes
    assert measure(Root(two_players(pot_limit))).nodes == nodes


@pytest.mark.parametrize(("pot_limit", "known"), [(16, 2.048246), (32, 3.368813)])
def test_random_play_has_the_known_exploitability(pot_limit, known):
    assert exploitability(load("random"), two_players(pot_limit)) == pytest.approx(known, abs=2e-6)


def test_first_seat_has_the_known_value_at_pot_limit_16():
    solution = solve(two_players(16), target=0.0003)
    assert solution.exploitability <= 0.0003
    assert -0.0944 < solution.value < -0.0937


def test_the_deck_is_1755_classes_of_741_strengths():
    hands = exact_classes(two_players(32))
    assert (len(hands), len(hands.of), len(set(hands.examples.strength))) == (1755, 22_100, 741)
