"""Who won which part of a pot, and why."""

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_agents.playing import telling
from teenpatti_env.core.game import Game

NAMES = ["You", "Asha", "Ravi"]
SHORT = "A hand that went all-in wins only the pot as it then stood."


def view_after(deal, moves, seat=0, stacks=None, **rules):
    players = deal.count("|") + 1
    game = Game(tp.Rules(players=players, **rules), 0)
    game.reset(deals=[deal], stacks=stacks)
    for move in moves.split():
        game.step(tp.Action[move.upper()])
    return game.view(seat)


@pytest.mark.parametrize(
    ("deal", "rules", "told"),
    [
        ("Ks Kh 7c | As 9d 2c", {}, "You won 30: pair of kings beat high card A-9-2."),
        (
            "9h Qc 4s | 9d Th 4c",
            {"variant": "999", "tie": "caller_loses"},
            "Asha won 30: the hands were equal (940), and whoever calls a show loses a tie.",
        ),
        (
            "Ks Kh 7c | Kd Kc 7h",
            {},
            "You and Asha split 30: the hands were equal (pair of kings).",
        ),
        (
            "Ks Kh 7c | Kd Kc 7h",
            {"suits_break_ties": True},
            "You won 30: the hands were equal (pair of kings),"
            " and the suit of the highest card broke the tie.",
        ),
        (
            "Ks Kh 7c | Kd Kc 8h",
            {},
            "Asha won 30: both held a pair of kings, and the odd card decided.",
        ),
        (
            "As 2h 3c | Kd Qc Jh",
            {},
            "You won 30: sequence A-2-3 beat sequence K-Q-J, by this table's rule for A-2-3.",
        ),
        (
            "Ks Kh 7c | 5s 3d 2c",
            {"variant": "muflis"},
            "Asha won 30: high card 5-3-2 beat pair of kings, by the ranking of muflis.",
        ),
    ],
)
def test_a_show_is_told_with_the_rule_that_decided_it(deal, rules, told):
    view = view_after(deal, "show", **rules)
    assert telling.result_lines(view, NAMES) == [told]


def test_an_all_in_is_told_and_wins_only_the_main_pot():
    table = {"deal": "As Ah Ad | Ks Kh Kd | 9c 5d 2s", "stacks": [25, 3000, 500], "chips": 1000}
    assert telling.latest_text(view_after(moves="look chaal", **table), NAMES) == (
        "You played chaal for 15: all-in, to win at most 45"
    )
    assert telling.result_lines(view_after(moves="look chaal chaal show", **table), NAMES) == [
        "You won the main pot of 45: trail of aces beat trail of kings.",
        "Asha won a side pot of 20: trail of kings beat high card 9-5-2.",
        SHORT,
    ]
    assert telling.result_lines(view_after(moves="look chaal chaal pack", **table), NAMES) == [
        "Nobody was left to bet against, which forced a show.",
        "You won the main pot of 45: trail of aces beat trail of kings.",
        "Asha won a side pot of 10: nobody else could win it.",
        SHORT,
    ]
    view = view_after(moves="", **table | {"stacks": [500, 7, 500]})
    assert telling.latest_text(view, NAMES) == "Ravi dealt; the boot put Asha all-in"


def test_a_forced_show_splits_a_tie_and_says_why():
    view = view_after("Ks Kh 7c | Kd Kc 7h", "chaal", pot_limit=3, tie="caller_loses")
    assert telling.result_lines(view, NAMES) == [
        "The pot reached its limit, which forced a show.",
        "You and Asha split 30: the hands were equal (pair of kings), and nobody called the show.",
    ]


def test_only_those_who_saw_a_sideshow_are_told_of_its_tie():
    hand = "Ks Kh 7c | Kd Kc 7h | 9c 5d 2s", "look chaal look sideshow accept"
    told = [telling.latest_text(view_after(*hand, seat), NAMES) for seat in range(3)]
    assert [text.endswith("the asker loses a tie") for text in told] == [True, True, False]


def test_a_show_of_unrecorded_cards_is_told_without_a_reason():
    hand = 'deal = "?? | ??"\nactions = ["0 show", "1 wins"]'
    history = tp.History.parse(f"version = 2\n[rules]\nplayers = 2\n[[hands]]\n{hand}")
    assert telling.result_lines(history.replay().view(0), NAMES) == ["Asha won 30."]


@pytest.mark.parametrize("tie", ["split", "caller_loses"])
def test_the_parts_and_forced_shows_are_the_engines(tie):
    """With few ranks and odd stacks, for many ties, layers and odd chips."""
    rng, most = np.random.default_rng(0), 0
    rules = tp.Rules(players=5, boot=3, chips=30, pot_limit=25, ranks=5, variant="999", tie=tie)
    game = Game(rules, 0)
    for _ in range(300):
        game.reset(stacks=[20, 30, *rng.integers(1, 25, 3).tolist()], dealer=int(rng.integers(5)))
        while not game.over:
            view = game.view(game.seat)
            action = tp.Action(rng.choice([*view.legal, *view.legal[1:] * 3]))
            game.step(action)
            forced = game.over and game.view(0).last_hand.ending == "forced show"
            assert telling.forces_show(view, action) == forced
        view = game.view(0)
        found, outcome = telling.parts(view), view.last_hand
        assert (
            tuple(sum(part.won.get(seat, 0) for part in found) for seat in range(5)) == outcome.won
        )
        for part in found if outcome.shown else ():
            held = {seat: tp.hand_strength(outcome.shown[seat], rules) for seat in part.contestants}
            assert {held[seat] for seat in part.won} == {max(held.values())}
        assert telling.result_lines(view, "abcde")
        most = max(most, len(found))
    assert most >= 3
