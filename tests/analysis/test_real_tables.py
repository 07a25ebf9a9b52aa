"""Beliefs, advice and reviews at real tables: looks out of turn, and outcomes without cards."""

import numpy as np
import pytest

import teenpatti_agents as ta
import teenpatti_env as tp
from teenpatti_agents.analysis import Coach, review
from teenpatti_agents.ranges.beliefs import Beliefs
from teenpatti_env.core.player import advice

HOME_GAME = """version = 2
names = ["Asha", "Ravi", "Meera", "Dev"]
rules = {chips = 1000}
[[hands]]
stacks = [500, 800, 3000, 90]
dealer = "Asha"
deal = "9s 9h 4c | ?? | ?? | ??"
actions = [
  "Dev look", "Ravi seen chaal", "Meera seen sideshow", "Asha look", "Ravi accept", "Ravi loses",
  "Dev chaal", "Asha sideshow", "Dev accept", "Dev loses", "Meera chaal", "Asha show", "Meera wins",
]
"""


class Recalling:
    """Checks that it is shown a look in a seat's turns if, and only if, the seat has made one."""

    observation = "recall"

    def __init__(self, rules):
        self.rules, self.asked = rules, 0

    def probabilities(self, observation, action_mask):
        parts = tp.recall_fields(observation, self.rules)
        turns, seen = parts["turns"], tp.fields(parts["observation"])
        looks = (turns[..., tp.Action.LOOK] * turns[..., 9]).sum(axis=1)
        assert (looks == seen.seats.seen[:, 0])[seen.asked == 0].all()
        assert turns[..., 9:].sum(axis=2).max() <= 1
        self.asked += 1
        return action_mask / action_mask.sum(axis=1, keepdims=True)


def position(rules, seat, cards, moves):
    return tp.position(rules, seat, cards, moves.split(", "))


@pytest.mark.parametrize("loser", [1, 2])
def test_beliefs_keep_to_a_sideshow_whose_cards_nobody_gave(loser):
    moves = f"0 chaal, 2 look, 1 seen chaal, 2 sideshow, 0 look, 1 accept, {loser} loses"
    beliefs = Beliefs(position(tp.Rules(players=3), 0, "9s 9h 4c", moves), "random")
    strength = beliefs.tables(2000, seed=0).columns.hand.strength
    assert (strength[:, 3 - loser] >= strength[:, loser] + (loser == 1)).all()


def test_a_look_out_of_turn_is_no_decision_of_an_agent():
    early, usual = (
        Beliefs(position("heads_up", 0, None, moves), "blind")
        for moves in ("1 look, 0 chaal, 1 chaal", "0 chaal, 1 look, 1 chaal")
    )
    assert (early.unexplained, usual.unexplained) == ((), (1,))


@pytest.mark.parametrize(
    ("seat", "cards", "early", "usual"),
    [
        (0, None, "1 look", ""),
        (0, "9s 9h 4c", "1 look, 0 look", "0 look"),
        (1, "9s 9h 4c", "1 look, 0 raise", "0 raise, 1 look"),
        (1, None, "0 chaal, 0 look, 1 raise, 0 chaal", "0 chaal, 1 raise, 0 look, 0 chaal"),
    ],
)
def test_a_solution_takes_a_look_out_of_turn_for_one_at_the_next_turn(seat, cards, early, usual):
    nash = ta.load("nash")
    in_turn = tp.position("heads_up", seat, cards, usual.split(", ") if usual else [])
    assert (advice(nash, position("heads_up", seat, cards, early)) == advice(nash, in_turn)).all()


def test_values_after_a_look_out_of_turn_are_estimates_of_the_same_game():
    coach = Coach("heads_up", "nash", "nash", effort=0.1)
    early = coach.advise(position("heads_up", 1, "9s 9h 4c", "1 look, 0 raise"))
    usual = position("heads_up", 1, "9s 9h 4c", "0 raise, 1 look")
    assert (early.exact, coach.advise(usual).exact) == (False, True)
    coach.exact = False
    assert early.values == coach.advise(usual).values


def test_a_rivals_look_in_the_seats_turn_is_not_the_seats_move():
    history = tp.History.parse(
        'version = 2\nrules = {preset = heads_up}\n[[hands]]\ndeal = "??|??"\n'
        'actions = ["1 look", "0 show", "0 wins"]'
    )
    found = review(history, 0, "caller", effort=0.01)
    assert [(each.move, each.played) for each in found.decisions] == [(1, "show")]
    assert not found.exact


def test_a_home_game_is_reviewed_with_only_the_seats_own_cards():
    history = tp.History.parse(HOME_GAME)
    for agent in ("textbook", recalling := Recalling(history.rules)):
        found = review(history, 0, agent, effort=0.01)
        assert [each.played for each in found.decisions] == ["sideshow", "show"]
        assert (found.result, found.unrecorded) == (-5, ())
        assert np.isfinite(found.luck)
    assert recalling.asked
