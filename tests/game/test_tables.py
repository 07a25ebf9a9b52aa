import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_env import Action

from .helpers import assert_same_turn, deals_of, eager_actions, random_rules, started

FIRST_WINS, SECOND_WINS = "As Ah Ad | 9c 5d 2s", "9c 5d 2s | As Ah Ad"


def under_way(count, steps, rng, rules="match"):
    tables = tp.Tables(count, rules, seed=0)
    turn = tables.reset()
    for _ in range(steps):
        turn = tables.step(eager_actions(turn.action_mask, rng))
    return tables, turn


def test_the_first_table_plays_as_the_aec_environment_with_its_seed():
    rng, episodes = np.random.default_rng(0), 0
    for seed in range(25):
        rules = random_rules(rng)
        env, tables = started(rules=rules, seed=seed), tp.Tables(3, rules, seed=seed)
        turn = tables.reset()
        for _ in range(40):
            observed = env.last()[0]
            assert env.agent_selection == f"player_{turn.seat[0]}"
            assert np.array_equal(observed["observation"], turn.observation[0])
            assert np.array_equal(observed["action_mask"], turn.action_mask[0])
            assert np.array_equal(env.state(), tables.state()[0])
            actions = eager_actions(turn.action_mask, rng)
            turn = tables.step(actions)
            env.step(actions[0])
            assert turn.rewards[0].tolist() == pytest.approx(list(env.rewards.values()), abs=1e-5)
            assert turn.terminated[0] == env.game.over
            if env.game.over:
                episodes += 1
                env.reset()
    assert episodes > 25


def test_a_turn_has_the_promised_shapes_and_stays_valid():
    tables = tp.Tables(5, players=3, seed=0)
    turn = tables.reset()
    assert (turn.observation.shape, turn.observation.dtype) == ((5, tp.OBSERVATION_SIZE), "float32")
    assert (turn.action_mask.shape, turn.action_mask.dtype) == ((5, 8), "int8")
    assert (turn.rewards.shape, turn.rewards.dtype) == ((5, 3), "float32")
    kept = [array.copy() for array in turn]
    for _ in range(2):
        tables.step([Action.PACK] * 5)
    assert_same_turn(turn, kept)


def test_where_moves_only_the_marked_tables():
    tables = tp.Tables(3, seed=0)
    before = tables.reset()
    after = tables.step([Action.CHAAL, -1, Action.ACCEPT], where=[True, False, False])
    assert after.seat.tolist() == [1, 0, 0]
    assert np.array_equal(after.observation[1:], before.observation[1:])


def test_taken_tables_go_on_as_their_originals_and_leave_them_alone():
    rng, index = np.random.default_rng(0), [3, 3, 0]
    tables, turn = under_way(4, 10, rng)
    taken = tables.take(index)
    for _ in range(80):
        actions = eager_actions(turn.action_mask, rng)
        copied, turn = taken.step(actions[index]), tables.step(actions)
        assert_same_turn(copied, [array[index] for array in turn])


def test_any_seat_can_be_observed():
    tables, env = tp.Tables(1, seed=4), started(moves="look chaal", seed=4)
    tables.reset()
    tables.step([Action.LOOK])
    tables.step([Action.CHAAL])
    observations, masks = tables.take([0] * 4).observe([0, 1, 2, 3])
    for seat, agent in enumerate(env.agents):
        assert np.array_equal(observations[seat], env.observe(agent)["observation"])
        assert np.array_equal(masks[seat], env.observe(agent)["action_mask"])


def test_with_cards_changes_the_hand_in_play_of_a_copy():
    tables = tp.Tables(2, "heads_up")
    tables.reset(deals=[FIRST_WINS, FIRST_WINS])
    tables.step([Action.CHAAL] * 2)
    changed = tables.with_cards([SECOND_WINS, FIRST_WINS])
    assert changed.step([Action.SHOW] * 2).rewards.tolist() == [[-2, 2], [2, -2]]
    assert tables.step([Action.SHOW] * 2).rewards.tolist() == [[2, -2], [2, -2]]


def test_with_cards_is_observed_as_if_they_had_been_dealt():
    tables = tp.Tables(2, "heads_up")
    tables.reset(deals=[FIRST_WINS, SECOND_WINS])
    observations = tables.step([Action.LOOK] * 2).observation
    swapped = tables.with_cards([SECOND_WINS, FIRST_WINS])
    assert np.array_equal(swapped.observe()[0], observations[::-1])


def test_with_cards_refuses_cards_that_contradict_a_sideshow():
    tables = tp.Tables(1, players=3)
    tables.reset(deals=[FIRST_WINS + " | 3c 4c 8d"])
    for action in (Action.LOOK, Action.CHAAL, Action.LOOK, Action.SIDESHOW, Action.ACCEPT):
        tables.step([action])
    with pytest.raises(ValueError, match="contradicts a sideshow"):
        tables.with_cards([SECOND_WINS + " | 3c 4c 8d"])


def test_reset_deals_afresh_only_where_it_is_told():
    tables = tp.Tables(3, "heads_up", hands=2, seed=0)
    tables.reset()
    before = tables.step([Action.CHAAL] * 3)
    turn = tables.reset(where=[True, False, True], deals=[[FIRST_WINS, SECOND_WINS], SECOND_WINS])
    assert turn.seat.tolist() == [0, 1, 0]
    assert np.array_equal(turn.observation[1], before.observation[1])
    assert tables.step([Action.SHOW] * 3).rewards[[0, 2], 0].tolist() == [1, -2]
    assert tables.step([Action.SHOW] * 3).rewards[0].tolist() == [-1, 1]


def test_fixed_deals_last_for_one_episode():
    tables = tp.Tables(1, "heads_up", seed=0)
    tables.reset(deals=[FIRST_WINS])
    games = tables.follow(0)
    tables.step([Action.PACK])
    assert deals_of(games[0]) == [FIRST_WINS] != deals_of(games[1])
    assert games[1].view(0).last_hand is None


def test_a_followed_table_is_recorded_episode_by_episode():
    rng, tables = np.random.default_rng(0), tp.Tables(4, hands=3, chips=50, seed=0)
    turn, games, totals = tables.reset(), tables.follow(2), [np.zeros(4)]
    for _ in range(150):
        turn = tables.step(eager_actions(turn.action_mask, rng))
        totals[-1] += turn.rewards[2] * 10
        totals += [np.zeros(4)] * int(turn.terminated[2])
        assert np.array_equal(games[-1].observe(turn.seat[2])[0], turn.observation[2])
    assert len(games) > 3
    assert np.allclose([game.view(0).winnings for game in games], totals, atol=1e-4)


def test_a_table_cannot_be_followed_from_the_middle_of_a_hand():
    for action in (Action.PACK, Action.LOOK, Action.CHAAL):
        tables = tp.Tables(1, seed=0)
        tables.reset()
        tables.step([action])
        with pytest.raises(ValueError, match="start of an episode"):
            tables.follow(0)


@pytest.mark.parametrize("hands", [1, 2])
def test_the_last_hand_can_be_seen_though_the_next_is_dealt(hands):
    tables = tp.Tables(1, "heads_up", hands=hands, seed=0)
    tables.reset(deals=[FIRST_WINS])
    assert tables.last_hand(0, 1) is None
    tables.step([Action.SHOW])
    assert tables.last_hand(0, 1).shown == {0: ("As", "Ah", "Ad"), 1: ("9c", "5d", "2s")}
    tables.reset()
    assert tables.last_hand(0, 1) is None


def test_without_autoreset_an_ended_table_waits():
    tables = tp.Tables(1, "heads_up", autoreset=False, seed=0)
    tables.reset()
    assert not tables.step([Action.PACK]).action_mask.any()
    with pytest.raises(tp.IllegalAction, match="reset"):
        tables.step([Action.PACK])
