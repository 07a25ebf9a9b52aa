import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import teenpatti_env as tp
from teenpatti_agents.analysis import Coach, advise, review
from teenpatti_agents.analysis.rivals import named_rivals

from ..evaluation.helpers import ODDS, SMALL, refusal
from ..game.helpers import play_at_random, started
from ..playing.helpers import HAND, run
from .test_beliefs import Smooth

DATA = Path(__file__).parents[1] / "data"
KINGS = "Ks Kh 7c | Qs Jh 9d | 8c 4d 2h"


def history(deals, moves, **rules):
    return tp.History.of(started(deals, moves, **rules).game)


def test_packing_kings_against_two_blind_players_is_a_costly_mistake():
    found = review(history([KINGS], "look pack pack", players=3), seat=0)
    worst = found.costliest()[0]
    assert (worst.hand, worst.move, worst.played, worst.cards) == (1, 1, "pack", ("Ks", "Kh", "7c"))
    assert worst.cost == worst.values[worst.best] > 2
    assert worst.best_hand == pytest.approx(0.9**2, abs=0.03)  # kings beat nine hands in ten
    assert found.result == -1 == pytest.approx(found.luck + found.expected)


def test_a_cost_within_noise_is_no_mistake():
    env = started(hands=6)
    play_at_random(env, np.random.default_rng(0))
    found = review(tp.History.of(env.game), 0, Smooth(), effort=0.01)
    noise = [each for each in found.decisions if 0 < each.cost <= each.cost_error]
    assert noise and found.costliest()
    assert not any(each.mistake for each in noise)
    costs = [each.cost for each in found.costliest()]
    assert costs == sorted(costs, reverse=True)
    for worst in found.costliest():  # the page shows a tenth of a boot or less
        assert worst.values[worst.best] - worst.values[worst.played] > 0.1


def test_a_move_that_sound_play_often_makes_is_no_mistake_whatever_the_rivals_allow():
    played = history(["5s 3h 2c | As Ks 2d | Qs 8h 3c | 9d 7c 4h"], "look pack", chips=1000)
    packed = review(played, 0, ["pretrained", "textbook", "odds"]).decisions[1]
    assert packed.sound == ("pack",)
    assert packed.exploit == packed.best == "raise"
    assert packed.cost > packed.cost_error + 0.2
    assert not packed.mistake

    played = history(["As Ks 2d | 7s 4h 2c"], "look raise look pack", players=2)
    assert review(played, 1).costliest() == []


def test_play_is_what_the_moves_gained_over_sound_play():
    env = started(hands=4)
    play_at_random(env, np.random.default_rng(0))
    found = review(tp.History.of(env.game), 0, "tight", effort=0.01)
    assert found.play == pytest.approx(sum(each.gain for each in found.decisions))
    assert found.result == pytest.approx(found.par + found.play + found.luck)
    assert found.expected == pytest.approx(found.par + found.play)

    kings = review(history([KINGS], "look pack pack", players=3))
    packed = kings.decisions[1]
    assert kings.play == packed.gain == -packed.values[packed.sound[0]]

    rivals = ["pretrained", "textbook", "odds"]
    junk = history(["5s 3h 2c | As Ks 2d | Qs 8h 3c | 9d 7c 4h"], "look pack pack pack")
    assert review(junk, 0, rivals, effort=0.1).play == 0


def test_a_history_that_stops_at_the_seats_turn_gets_advice(capsys, here):
    history([KINGS], "look", players=3).save("turn.toml")
    found = review("turn.toml", effort=0.1)
    assert [each.played for each in found.decisions] == ["look"]
    assert found.pending == advise(tp.History.load("turn.toml").replay().view(0), effort=0.1)
    assert review("turn.toml", 1, effort=0.1).pending is None
    out = run(capsys, "review", "turn.toml", "--effort", 0.1)[1]
    assert re.search(r"stops at your turn, with K♠ K♥ 7♣\.\n.*look\n  Sound play: chaal", out)


@pytest.mark.slow
@pytest.mark.parametrize("chips", [None, 100_000])  # exact values, and estimated ones
def test_luck_is_zero_on_average_and_explains_most_of_a_hands_result(chips):
    rules = tp.Rules(players=2, pot_limit=12, ranks=5, hands=80, chips=chips)
    env, rng = started(rules=rules), np.random.default_rng(0)
    while not env.game.over:
        question = [each[None] for each in env.game.observe(env.game.seat)]
        agent = Smooth() if env.game.seat else ODDS
        env.step(int(tp.sample_actions(agent.probabilities(*question), rng)[0]))
    found = review(tp.History.of(env.game), 0, Smooth(), ODDS, effort=0.01)
    luck, play = np.array([(hand.luck, hand.expected) for hand in found.hands]).T
    assert found.exact == (chips is None)
    assert found.result == env.game.view(0).winnings[0] / 10
    assert stats.ttest_1samp(luck, 0).pvalue > 0.002
    assert play.var() < luck.var() / 4


def test_only_the_chosen_hands_are_reviewed_and_as_they_are_in_the_whole():
    played = history(None, "chaal show " * 3 + "chaal", players=2, hands=5, chips=500)
    coach = Coach(played.rules, ODDS, effort=0.01)
    whole, part = review(played, 1, coach), review(played, 1, coach, first=2, last=2)
    assert [each.hand for each in whole.decisions] == [1, 2, 3, 4]
    assert [each.hand for each in whole.hands] == [1, 2, 3]  # the fourth has not ended
    assert (part.decisions, part.hands) == (whole.decisions[1:2], whole.hands[1:2])


def test_a_home_game_with_unknown_cards_is_reviewed_as_far_as_it_can_be(tmp_path, capsys):
    (file := tmp_path / "home.toml").write_text(
        'version = 1\n[rules]\nplayers = 2\n[[hands]]\ndeal = "Ks Kh 7c | ?? ?? ??"\n'
        'actions = ["look", "raise", "look", "pack"]\n'
    )
    known, unknown = (review(file, seat, ODDS, effort=0.01) for seat in (0, 1))
    assert ([each.played for each in known.decisions], known.unrecorded) == (["look", "raise"], ())
    assert ([each.played for each in unknown.decisions], unknown.unrecorded) == (["look"], (1,))
    assert "not recorded in hand 1" in run(capsys, "review", file, "--seat", 1)[1]


def test_the_command_prints_the_costliest_decisions_and_the_luck(tmp_path, capsys):
    played = history([KINGS], "chaal chaal chaal look pack pack", players=3)
    played.save(file := tmp_path / "kings.toml")
    status, out, _ = run(capsys, "review", file, "--top", 1)
    assert (status, out.count("against sound play")) == (0, 1)
    assert "Hand 1, move 5, with K♠ K♥ 7♣, pot 6 boots: pack cost" in out
    assert "After: player_0 chaal, player_1 chaal, player_2 chaal, player_0 look" in out
    assert "Rivals play as pretrained, and you play on as pretrained would." in out
    assert "Result of 1 hand: -2.00 boots, of which" in out
    parts = [float(re.search(rf"  {x} +(\S+)", out)[1]) for x in ("par", "play", "luck")]
    assert sum(parts) == pytest.approx(-2)


def assert_holds(now, stored, but=()):
    if isinstance(stored, dict):
        for key, value in stored.items():
            if key not in but:
                assert_holds(now[key], value, but)
    elif isinstance(stored, list):
        for pair in zip(now, stored, strict=True):
            assert_holds(*pair, but)
    else:
        assert now == (pytest.approx(stored, abs=1e-4) if isinstance(stored, float) else stored)


@pytest.mark.parametrize("version", [1, 2])
def test_the_json_still_holds_all_that_each_version_did(version, tmp_path, capsys):
    played = history(["As Ah Jd | Ks Qh Td"], "look raise look chaal pack", rules=SMALL)
    played.save(file := tmp_path / "hand.toml")
    agents = "--against", "random", "--adviser", "random"
    run(capsys, "review", file, *agents, "--json", tmp_path / "review.json")
    stored = json.loads((DATA / f"review_v{version}.json").read_text())
    changed = ("version", "adviser", "assumes", "mistake") if version == 1 else ()
    assert_holds(json.loads((tmp_path / "review.json").read_text()), stored, changed)
    last = stored["decisions"][-1]
    assert (last["hand"], last["played"], last["values"]["pack"]) == (1, "pack", 0)
    assert last["cost"] == max(last["values"].values()) > 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--seat", 4], "seat"),
        (["--first", 2], "first"),
        (["--against", "odds", "tight"], "one for each of 3 rivals"),
        (["--against", "nobody"], "no agent 'nobody'"),
        (["--effort", 0], "effort"),
        (["--json", HAND], "holds a hand history"),
    ],
)
def test_a_bad_flag_is_named(capsys, flags, cause):
    assert cause in refusal(capsys, "review", HAND, *flags)


def test_a_hint_shows_the_values_of_the_review(tmp_path, capsys):
    flags = "--against", "odds", "--seed", 0, "--save", (file := tmp_path / "match.toml")
    out = run(capsys, "play", *flags, typed=["hint", "pack", "quit"])[1]
    first = review(file, 0, "odds", last=1).decisions[0]
    assert f"Sound play: look {first.probabilities['look']:.0%}" in out
    for move in ("look", "chaal", "raise"):
        assert f"{first.values[move]:+.2f} +/- {first.errors[move]:.2f}" in out


@pytest.mark.parametrize(
    ("name", "agent"),
    [
        ("odds-1", "odds"),
        ("tight", "tight"),
        ("Asha (odds)", "odds"),
        ("rock-3", "population/rock-3"),
        ("rock-3-2", "population/rock-3"),
        ("Asha", "pretrained"),
        ("adaptive-1", "pretrained"),  # it has a memory
        ("nash", "pretrained"),  # it plays other rules
        ("mine:agent", "pretrained"),
        ("A (mine:agent)", "pretrained"),
    ],
)
def test_a_rival_is_taken_for_the_built_in_agent_that_it_is_named_after(name, agent, here):
    Path("mine.py").write_text("agent = None")
    played = replace(history([KINGS], "", players=3), names=("textbook", "You", name))
    assert named_rivals(played, 1) == ["textbook", agent]
    assert "mine" not in sys.modules


def test_the_command_says_whom_it_assumed_unless_it_was_told(capsys, here):
    played = history([KINGS], "chaal raise look chaal look pack", players=3)
    replace(played, names=("You", "odds-1", "Asha (tight)")).save("m.toml")
    quick = "review", "m.toml", "--effort", 0.01
    assumed = run(capsys, *quick, "--json", "assumed.json")[1]
    told = run(capsys, *quick, "--json", "told.json", "--against", "odds", "tight")[1]
    assert Path("assumed.json").read_text() == Path("told.json").read_text()
    assert "odds-1 as odds, Asha (tight) as tight" in assumed
    assert "Going by" not in told
    assert "Rivals play as caller," in run(capsys, *quick, "--against", "caller")[1]
    assert "Rivals play as odds, tight," in review("m.toml", effort=0.01).assumes
