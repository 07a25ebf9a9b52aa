import pytest

import teenpatti_env as tp
from teenpatti_agents import BASELINES, load, shipped
from teenpatti_agents.exact.two_player import TwoPlayerGame
from teenpatti_agents.ranges.tree import Root

HEADS_UP = tp.Rules.preset("heads_up")


@pytest.fixture(scope="module")
def game():
    return TwoPlayerGame(Root(HEADS_UP), tables=2)


@pytest.fixture(scope="module")
def nash(game):
    return game.table_of(load("nash"))


@pytest.mark.slow
def test_nash_as_shipped_is_small_and_all_but_unexploitable(game, nash):
    assert sum(path.stat().st_size for path in shipped.folder("nash", HEADS_UP).iterdir()) <= 5e6
    assert game.exploitability(nash) <= 0.002
    assert -0.1887 < game.expected_value(0, nash, nash) < -0.1877


@pytest.mark.parametrize("baseline", BASELINES)
def test_nash_loses_to_no_baseline(game, nash, baseline):
    other = game.table_of(load(baseline))
    assert game.expected_value(0, nash, other) + game.expected_value(1, nash, other) > 0


def test_nash_plays_at_any_boot_but_under_no_other_rules():
    assert load("nash", tp.Rules.preset("heads_up", boot=2)).name == "nash"
    with pytest.raises(ValueError, match="players=2"):
        load("nash", tp.Rules())
    turn = tp.Tables(1, players=3).reset()
    with pytest.raises(ValueError, match="nash"):
        load("nash").probabilities(turn.observation, turn.action_mask)
