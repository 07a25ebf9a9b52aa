"""Solving from a spot, and with locks, by both methods."""

import json

import numpy as np
import pytest

import teenpatti_agents as ta
import teenpatti_env as tp
from teenpatti_agents.cli import main
from teenpatti_agents.exact.response import exact_game
from teenpatti_agents.ranges.beliefs import Beliefs
from teenpatti_agents.ranges.tree import Root
from teenpatti_agents.solver import best_response, solve

TWO, THREE = tp.Rules(players=2, ranks=6, pot_limit=16), tp.Rules(players=3, ranks=3, pot_limit=8)
SAMPLED = {"steps": 120_000, "threads": 1}
BOTH = pytest.mark.parametrize("method", [{}, SAMPLED], ids=["exact", "sampled"])


def after(*moves, rules=TWO, seat=1, cards="As Kh 9d", **table):
    return tp.position(rules, seat=seat, cards=cards, moves=moves, **table)


def won(rules, seat, agent, rival):
    game = exact_game(Root(rules), [], tables=2)
    return game.expected_value(seat, game.table_of(agent), game.table_of(rival))


@BOTH
def test_against_a_locked_seat_it_finds_the_best_response(method):
    tight = ta.load("tight")
    solution, best = (
        solve(TWO, locked={1: "tight"}, **method),
        best_response(tight, TWO).winnings[0],
    )
    assert won(TWO, 0, solution.agent, tight) == pytest.approx(best, abs=0.03 if method else 0.001)
    assert won(TWO, 0, solve(TWO).agent, tight) < best - 0.2
    # In the locked seat it plays as the lock.
    assert won(TWO, 0, solution.agent, solution.agent) == pytest.approx(best, abs=0.05)
    assert solution.value == pytest.approx(best, abs=0.05) and solution.exploitability < 0.03


def test_two_seats_can_be_locked():
    raiser = ta.load("raiser")  # it refuses sideshows, whose cards only an exact response would use
    solution = solve(THREE, locked={0: raiser, 2: "raiser"}, **SAMPLED)
    best = best_response(raiser, THREE).winnings[1]
    assert won(THREE, 1, solution.agent, raiser) == pytest.approx(best, abs=0.03)


@BOTH
def test_the_answer_to_a_bet_depends_on_whose_range_it_is(method):
    view = after("0 look", "0 chaal", "1 look", cards="9s 9h Td")

    def packs(ranges):
        agent = solve(TWO, start=view, ranges=ranges, locked={0: ranges}, **method).agent
        return agent.probabilities(view.observation[None], view.action_mask[None])[0, 0]

    assert packs("tight") > 0.9 and packs("random") < 0.1


def test_sampling_from_a_spot_agrees_with_the_exact_method():
    view = after("0 look", "0 chaal", "1 look")
    longer = SAMPLED | {"steps": 1_000_000}
    exact, sampled = (solve(start=view, ranges="odds", **each) for each in ({}, longer))
    assert exact.exact and exact.exploitability <= 0.001 and not sampled.exact
    assert sampled.value == pytest.approx(exact.value, abs=0.05)
    game = exact_game(exact.subgame.root, [], tables=1)
    truth = game.exploitability(game.table_of(sampled.agent))
    assert sampled.exploitability == pytest.approx(truth, abs=0.03) and truth < 0.05


@BOTH
def test_a_stored_solution_tells_its_spots_ranges_and_refuses_other_lines(method, tmp_path):
    view = after("1 look", "1 chaal", "0 look", seat=0, dealer=0)
    solve(TWO, out=tmp_path, start=view, ranges="tight", **method)
    agent = ta.load(tmp_path)
    own, given = (Beliefs(view, each).likelihood[1] for each in (agent, "tight"))
    assert np.abs(own - given).mean() < 0.02 < given.mean()
    assert sum(hand.share for hand in ta.spot(agent, view, effort=0.1).hands) == pytest.approx(1)
    other = after("1 raise", "0 look", seat=0, dealer=0)
    with pytest.raises(ValueError, match="solved f"):
        ta.decide(agent, other)
    with pytest.raises(ValueError, match="another game"):
        solve(TWO, out=tmp_path, start=other, ranges="tight", **method)


def test_a_spot_may_have_stacks_a_sideshow_and_a_look_out_of_turn():
    rules = tp.Rules(chips=1000, variant="joker")
    moves = "1 look", "1 chaal", "0 look", "2 look", "2 sideshow", "1 accept", "2 loses", "3 chaal"
    view = after(*moves, rules=rules, seat=0, stacks=[500, 800, 3000, 90], dealer=0, turn_up="5c")
    solution = solve(start=view, ranges="textbook", steps=100_000, threads=1)
    ranges = solution.subgame.root.ranges
    strength, bet = solution.subgame.root.hands.percentile, Beliefs(view, "textbook").likelihood[1]
    assert np.average(strength, weights=ranges[1]) > np.average(strength, weights=bet) + 0.02
    weakest, *_, best = ta.spot(solution.agent, view, effort=0.05).hands
    assert weakest.probabilities["pack"] > 0.8 and best.probabilities["pack"] < 0.05


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start": "0 look"}, "must be a View"),
        ({"start": after("0 chaal", cards=None), "rules": THREE}, "other rules"),
        ({"locked": ["tight"]}, "by seat"),
        ({"locked": {1: 7}}, "not an agent"),
    ],
)
def test_what_is_no_subgame_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        solve(**{"rules": TWO} | options)


def test_the_command_solves_from_a_history_with_locks(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hand.toml").write_text(
        "version = 2\n[rules]\nplayers = 3\n[[hands]]\n"
        'deal = "?? | ?? | ??"\nactions = ["0 look", "0 raise", "1 chaal"]\n'
    )
    command = ["solve", "--from", "hand.toml", "--lock", "0=tight", "--steps", "20000"]
    assert main([*command, "--json", "found.json"]) == 0
    figures = json.loads((tmp_path / "found.json").read_text())
    assert figures["locked"] == {"0": "tight"} and figures["exact"] is False
    (folder,) = (tmp_path / "solutions").iterdir()
    assert main(["spot", "hand.toml", "--agent", str(folder), "--effort", "0.1"]) == 0
    assert main([*command, "--pot-limit", "50"]) == 2
    assert "decides the rules" in capsys.readouterr().err
