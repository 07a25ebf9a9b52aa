from dataclasses import replace

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_env.core.seating import Seating


class Witness(tp.Player):
    """Plays at random, and hands back all that it was told."""

    def __init__(self):
        self.turns, self.endings = [], []

    def act(self, view):
        self.turns.append(view)
        weights = view.action_mask * [0.2, 2, 2, 0.5, 1, 2, 2, 1]
        return weights / weights.sum()

    def hand_ended(self, view):
        self.endings.append(view)

    def tally(self):
        return {"turns": self.turns, "endings": self.endings}


def moves_of(views):
    return [view.last_hand and view.last_hand.moves for view in views]


@pytest.mark.parametrize(
    "rules",
    [
        tp.Rules(),
        tp.Rules(players=6, hands=4, variant="best_of_four"),
        tp.Rules(players=2, chips=11, hands=30, variant="joker"),  # hands with no decision
        tp.Rules(chips=65, hands=12),
    ],
)
def test_a_player_is_told_just_what_its_seat_sees_in_the_environment(rules):
    tables = tp.Tables(8, rules, seed=0, autoreset=False)
    tables.restart()
    replays = [tables.take([row]).follow(0)[0] for row in range(8)]
    games = [tables.follow(row)[0] for row in range(8)]
    seating = Seating(tables, [Witness()], np.random.default_rng(0), heroes=False)
    seating.advance(np.arange(8))
    for row, (game, replay) in enumerate(zip(games, replays, strict=True)):
        turns = [[] for _ in range(rules.players)]
        for move in (move for hand in game.played() for move in hand.moves):
            turns[move.seat].append((replay.view(move.seat), *replay.observe(move.seat)))
            replay.step(move.action)
        for seat, expected in enumerate(turns):
            only = np.zeros((8, rules.players), bool)
            only[row, seat] = True
            told = seating.tally(only)
            assert told["endings"] == list(game.endings(seat))
            assert moves_of(told["endings"]) == [hand.moves for hand in game.played()]
            assert moves_of(told["turns"]) == moves_of(view for view, *_ in expected)
            for view, (same, observation, mask) in zip(told["turns"], expected, strict=True):
                assert view == same == replace(view)
                assert np.array_equal(view.observation, observation)
                assert np.array_equal(view.action_mask, mask)


def test_an_outcome_has_the_hands_moves():
    tables = tp.Tables(1, players=2, seed=0)
    tables.reset()
    games = tables.follow(0)
    for action in (tp.Action.RAISE, tp.Action.PACK):
        tables.step([action])
    moves = tp.Move(0, tp.Action.RAISE, 20), tp.Move(1, tp.Action.PACK)
    assert tables.last_hand(0, 1).moves == games[0].view(1).last_hand.moves == moves


def test_a_player_cannot_sit_down_in_the_middle_of_a_hand():
    tables = tp.Tables(1, seed=0, autoreset=False)
    tables.reset()
    tables.step([tp.Action.CHAAL])
    with pytest.raises(ValueError, match="before the first move"):
        Seating(tables, [Witness()], np.random.default_rng(0)).advance(np.arange(1))


def test_sitting_down_copies_the_player_and_seeds_its_rng():
    original = Witness()
    original.rng.random()
    first, again, other = (original.sit(tp.Rules(), seat=2, seed=seed) for seed in (7, 7, 8))
    assert first.rng.random() == again.rng.random() != other.rng.random()
    assert first.turns is not original.turns
