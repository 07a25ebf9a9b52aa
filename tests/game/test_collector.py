from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest

import teenpatti_env as tp

from .helpers import eager_actions, random_rules


def collect(rules, choose, steps=80):
    """Table 1's finished games, with each seat's transitions and decisions in them."""
    tables = tp.Tables(3, rules, seed=0)
    collector, games = tp.Collector(tables), tables.follow(1)
    rows, decisions = defaultdict(list), defaultdict(list)
    for _ in range(steps):
        turn, episode = collector.turn, len(games) - 1
        actions = choose(turn.action_mask)
        decisions[episode, turn.seat[1]].append((turn.observation[1].tobytes(), actions[1]))
        for row in map(tp.Transitions._make, zip(*collector.step(actions), strict=True)):
            if row.table == 1:
                rows[episode, row.seat].append(row)
    return games[:-1], rows, decisions


@pytest.mark.parametrize("seed", range(8))
def test_a_seats_transitions_chain_its_own_decisions_and_add_up_to_its_winnings(seed):
    rng = np.random.default_rng(seed)
    rules = random_rules(rng, reward="chips", hands=1 + seed % 3)
    games, rows, decisions = collect(rules, lambda masks: eager_actions(masks, rng), steps=150)
    assert games
    for episode, game in enumerate(games):
        for seat, winnings in enumerate(game.view(0).winnings):
            own = rows[episode, seat]
            assert sum(row.reward for row in own) * rules.boot == pytest.approx(winnings, abs=1e-3)
            assert [row.done for row in own] == [False] * (len(own) - 1) + [True]
            made = [(row.observation.tobytes(), row.action) for row in own if row.acted]
            assert made == decisions[episode, seat]
            for row, following in pairwise(own):
                assert np.array_equal(row.next_observation, following.observation)
                assert np.array_equal(row.next_action_mask, following.action_mask)


def test_a_seat_that_never_acts_is_still_paid():
    _, rows, _ = collect(tp.Rules(players=3), lambda masks: masks.argmax(axis=1), steps=2)
    [row] = rows[0, 2]
    assert (row.reward, row.done, row.acted) == (2, True, False)
