from dataclasses import replace

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_agents import bot, load
from teenpatti_agents.analysis import Beliefs, Coach, advise
from teenpatti_agents.analysis.explaining import explain
from teenpatti_agents.analysis.rollouts import estimate
from teenpatti_agents.solver import best_response

from ..evaluation.helpers import CALLER, ODDS, SMALL, TEXTBOOK
from ..game.helpers import Eager, Prefers, play_at_random, random_rules, started
from .test_beliefs import Smooth, by_bayes

HEADS_UP = tp.Rules.preset("heads_up")


def to_act(moves="", deal=None, **rules):
    game = started(deal and [deal], moves, **rules).game
    return game.view(game.seat)


def random_turns(seed, tries):
    """Views of the seat to act, some way into hands under random rules."""
    rng, games = np.random.default_rng(seed), []
    for deal in range(tries):
        env = started(rules=random_rules(rng), seed=deal)
        play_at_random(env, rng, rng.integers(25))
        games.append(env.game)
    views = [game.view(game.seat) for game in games if not game.over]
    assert len(views) >= tries / 3
    return views


def played_out(view, action, rival, own, count=10_000):
    """A move's value and its standard error, from weighted deals and nothing but `Tables`."""
    tables, weights = by_bayes(view, rival, count)
    rng, boots = np.random.default_rng(0), np.full(count, view.paid[view.seat] / view.rules.boot)
    rows, actions = np.arange(count), np.full(count, action)
    while True:
        played = tables.play(rows, actions)
        boots[rows] += played.rewards[:, view.seat]
        if not len(rows := rows[~played.hand_ended]):
            mean = weights @ boots
            return mean, np.sqrt(weights**2 @ (boots - mean) ** 2)
        seats, *question = tables.observe_at(rows)
        mine = (seats == view.seat)[:, None]
        chances = np.where(mine, own.probabilities(*question), rival.probabilities(*question))
        actions = tp.sample_actions(chances, rng)


@pytest.mark.slow
def test_the_first_move_against_nash_is_worth_the_value_of_the_game():
    advice = advise(to_act(rules=HEADS_UP), "nash")
    assert advice.exact and set(advice.errors.values()) == {0}
    assert max(advice.values.values()) - 1 == pytest.approx(-0.1882, abs=0.001)
    assert advice.best_hand == pytest.approx(0.5)


@pytest.mark.parametrize("moves", ["", "raise", "look chaal look raise", "chaal look raise"])
def test_exact_values_are_what_the_solvers_best_response_wins_in_play(moves):
    view, response = to_act(moves, rules=SMALL), best_response(Smooth(), SMALL)
    advice = advise(view, Smooth())
    assert advice.exact
    for action in view.legal:
        value, error = played_out(view, action, Smooth(), response.agent)
        assert advice.values[action.name.lower()] == pytest.approx(value, abs=4 * error + 1e-5)
    if not moves:
        assert advice.values[advice.best] - 1 == pytest.approx(response.winnings[0], abs=1e-5)


@pytest.mark.parametrize(
    ("moves", "rules"),
    [
        ("chaal look raise look chaal look", {"players": 3, "pot_limit": 40}),
        ("look chaal look chaal look sideshow", {"players": 3, "variant": "muflis"}),
        ("look raise", {"players": 2, "chips": 90, "hands": 5}),
    ],
)
def test_estimated_values_are_what_the_moves_win_in_play(moves, rules):
    view = to_act(moves, **rules)
    advice = advise(view, Smooth(), ODDS)
    assert not advice.exact
    for action in view.legal:
        (value, error), name = played_out(view, action, Smooth(), ODDS), action.name.lower()
        margin = 4 * np.hypot(error, advice.errors[name] / 1.96) + 1e-5
        assert advice.values[name] == pytest.approx(value, abs=margin)


@pytest.mark.slow
def test_estimates_cover_the_exact_values_95_times_in_100():
    view = to_act("chaal look raise", rules=SMALL)
    exact, own = advise(view, Smooth()), best_response(Smooth(), SMALL).agent
    beliefs, moves = Beliefs(view, Smooth()), list(view.legal[1:])
    truth = [*(exact.values[move.name.lower()] for move in moves), exact.best_hand]
    covered = []
    for seed in range(200):
        mean, covariance = estimate(beliefs, own, seed, work=1)
        errors = 1.96 * np.sqrt(covariance.diagonal())
        covered.append(np.abs(mean[[*moves, -1]] - truth) <= errors[[*moves, -1]] + 1e-5)
    assert np.mean(covered, axis=0).min() >= 0.9
    assert np.mean(covered) <= 0.985


@pytest.mark.parametrize("rules", [{}, {"reward": "win"}, {"chips": 500}, {"hands": 3}])
def test_three_aces_win_the_pot_in_boots_whatever_is_rewarded(rules):
    view = to_act("look chaal look chaal", "As Ah Ad | Ks Kh Kd", rules=replace(SMALL, **rules))
    advice = advise(view, Smooth(), effort=0.1)
    assert (advice.values["pack"], advice.best_hand) == (0, pytest.approx(1))
    assert advice.values["show"] == pytest.approx(view.pot / 10)


@pytest.mark.parametrize("rules", [SMALL, tp.Rules(players=3)])
def test_advice_does_not_depend_on_what_the_seat_cannot_know(rules):
    found = []
    for hidden in ("Ks Kh Kd | Js Jh Ts", "Qs Jh Td | Qh Qd Qc"):
        deal = " | ".join(["As Ah Jd", *hidden.split("|")][: rules.players])
        game = started([deal], "look chaal" + " look chaal" * (rules.players - 1), rules=rules).game
        found += [advise(game.view(0, shown), ODDS, effort=0.1) for shown in (False, True)]
    assert all(each == found[0] for each in found)


@pytest.mark.parametrize("rules", [SMALL, tp.Rules(players=3)])
def test_a_rivals_impossible_move_still_leaves_values(rules):
    advice = advise(to_act("chaal look raise", rules=rules), CALLER, effort=0.1)
    assert 2 in advice.unexplained
    assert np.isfinite([*advice.values.values(), *advice.errors.values()]).all()
    assert advice.best_hand == pytest.approx(1 / rules.players, abs=0.06)


def test_a_coach_that_remembers_its_work_advises_as_a_new_one_does():
    coach = Coach(SMALL, TEXTBOOK)
    coach.prepare()
    for moves in ("raise raise", "", "chaal", "look raise look", "chaal look raise look"):
        view = to_act(moves, rules=SMALL)
        assert coach.advise(view).values == pytest.approx(advise(view, TEXTBOOK).values)


def test_more_effort_narrows_the_errors():
    rough, fine = (advise(to_act(), TEXTBOOK, effort=effort) for effort in (0.2, 2))
    assert 0 < fine.errors["chaal"] < rough.errors["chaal"] / 2


@pytest.mark.slow
def test_every_position_under_any_rules_gets_values():
    for view in random_turns(2, 40):
        advice = advise(view, Eager(), Prefers("show", "chaal"), effort=0.01)
        assert list(advice.values) == [action.name.lower() for action in view.legal]
        assert min(advice.costs.values()) == advice.costs[advice.best] == 0
        assert all(explain(advice, "ABCDEFG", str)[:3])


@bot
def choosy(view):
    """Looks at once, and plays on only with a hand in the top fifth."""
    if not view.cards:
        return tp.Action.LOOK
    return tp.Action.CHAAL if view.strength > 0.8 else tp.Action.PACK


def told(view, against):
    advice = advise(view, against, effort=2)
    return advice, explain(advice, ["You", "Ravi", "Meera"], "{:.0f} boots".format)


def test_sound_play_comes_first_and_a_bluff_that_pays_is_called_one():
    view = tp.position(tp.Rules(players=3), 0, "5s 3h 2c", ["0 look"])
    advice, words = told(view, choosy)
    assert (advice.sound, advice.bluffs) == (("pack",), ("chaal", "raise"))
    assert advice.all_pack["chaal"] == pytest.approx(0.8**2, abs=0.07)
    assert advice.exploit == "chaal"
    assert words.sound.startswith("Sound play: pack 9")
    assert "A chaal costs 2 boots for a pot of 3 boots" in words.reason
    assert "chance of the best hand must be 40%, and it is 0%" in words.reason
    assert words.rivals.startswith("Ravi and Meera could hold anything.")
    assert "It is a bluff: they all pack to a chaal" in words.exploit

    advice, words = told(view, CALLER)
    assert (advice.all_pack, words.exploit) == ({"chaal": 0, "raise": 0}, None)


def test_each_rival_is_read_from_its_betting():
    moves = ["0 chaal", "1 look", "1 chaal", "2 chaal", "0 look"]
    advice, words = told(tp.position(tp.Rules(players=3), 0, "As Ah 2c", moves), [choosy, CALLER])
    ravi, meera = advice.reads
    assert ravi.at_least in ("pair of nines", "pair of tens", "pair of jacks")  # the top 15%
    assert ravi.beaten == pytest.approx(0.53, abs=0.08)  # aces are in the top 9.5%
    assert meera.at_least is None
    assert f"suggests {ravi.at_least} or better for Ravi. Meera could hold anything" in words.rivals
    assert advice.bluffs == ()


def test_betting_that_fits_every_hand_suggests_nothing_unless_it_won_a_sideshow():
    rules, moves = tp.Rules(players=3), ["0 chaal", "1 look", "1 chaal", "2 look"]
    view = tp.position(rules, 0, moves=[*moves, "2 chaal"])
    assert told(view, "random")[1].rivals.startswith("Ravi and Meera could hold anything.")
    view = tp.position(rules, 0, moves=[*moves, "2 sideshow", "1 accept", "2 loses"])
    assert told(view, "random")[1].rivals.startswith("The betting suggests high card K-")


def test_the_reason_for_answering_a_sideshow_names_the_asker():
    moves = ["0 look", "0 chaal", "1 look", "1 sideshow"]
    words = told(tp.position(tp.Rules(players=3), 0, "As Ah Ad", moves), "random")[1]
    assert words.reason.startswith("You would win the sideshow with Ravi 100% of the time")


def test_what_cannot_be_advised_on_is_refused():
    game, agent = started().game, load("odds")
    with pytest.raises(ValueError, match="whose turn it is"):
        advise(game.view(1), agent)
    with pytest.raises(ValueError, match="other rules"):
        Coach(SMALL, agent).advise(game.view(0))
    with pytest.raises(ValueError, match="needs a View"):
        advise(game.observe(0), agent)
    with pytest.raises(ValueError, match="effort must be"):
        advise(game.view(0), agent, effort=float("nan"))
