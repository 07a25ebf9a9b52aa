import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import teenpatti_agents as ta
import teenpatti_env as tp
from teenpatti_agents.analysis import advise
from teenpatti_agents.analysis.groups import groups_of
from teenpatti_agents.analysis.text import spot_lines
from teenpatti_agents.ranges.hands import exact_classes
from teenpatti_agents.solver import solve
from teenpatti_env.variants import VARIANTS

from ..evaluation.helpers import SMALL, refusal
from ..game.helpers import Eager, started
from ..playing.helpers import HAND, run
from .test_advice import random_turns
from .test_beliefs import Smooth
from .test_review import DATA, assert_holds

THREE = tp.Rules(players=3, ranks=5, pot_limit=24)
STOPS = """version = 2
names = ["Asha", "Ravi\\u001b[2J"]
rules = {pot_limit = 12, ranks = 3}
[[hands]]
deal = "?? | ??"
actions = ["Asha look", "Asha raise", "1 look"]
"""


def public(rules, moves):
    moves = moves.split(", ") if moves else []
    seat = tp.position(rules, 0, moves=moves, public=True).to_act
    return tp.position(rules, seat, moves=moves, public=True)


def dealt_and_bet(view, agent, count):
    """Fresh deals that went the view's way, weighted by how likely that was. Only `Tables`."""
    tables, weights = tp.Tables(count, view.rules, seed=0, autoreset=False), np.ones(count)
    tables.reset()
    for move in view.history:
        weights = weights * agent.probabilities(*tables.observe())[:, move.action]
        tables.play(np.arange(len(tables)), np.full(len(tables), move.action))
        if move.loser is not None:
            lost = tables.columns.hand.status[:, move.loser] == tp.compiled.PACKED
            tables, weights = tables.take(np.flatnonzero(lost)), weights[lost]
    return tables, weights / weights.sum()


def group_at(tables, seat):
    groups = groups_of(tables.rules, None)
    weakest = exact_classes(tables.rules).hands.strength[groups.edges[1:-1]]
    places = np.searchsorted(weakest, tables.columns.hand.strength[:, seat], side="right")
    return np.array(groups.names)[places]


def won_by(action, tables, view, agent):
    tables, rng = tables.take(rows := np.arange(len(tables))), np.random.default_rng(0)
    boots, actions = np.full(len(rows), view.paid[view.seat] / 10), np.full(len(rows), action)
    while True:
        played = tables.play(rows, actions)
        boots[rows] += played.rewards[:, view.seat]
        if not len(rows := rows[~played.hand_ended]):
            return boots
        actions = tp.sample_actions(agent.probabilities(*tables.observe_at(rows)[1:]), rng)


@pytest.mark.parametrize(
    "moves",
    [
        "0 look, 0 raise, 1 chaal, 2 look, 2 chaal",
        "0 look, 0 chaal, 1 look, 1 sideshow, 0 accept, 1 loses, 2 chaal, 0 chaal, 2 chaal",
    ],
)
def test_every_figure_is_what_real_deals_give(moves):
    view, agent = public(THREE, moves), Smooth()
    spot, (tables, weights) = ta.spot(agent, view), dealt_and_bet(view, agent, 60_000)
    for seat, shares in spot.ranges.items():
        held = group_at(tables, seat)
        assert shares == pytest.approx({x: weights @ (held == x) for x in shares}, abs=0.012)

    held, chances = group_at(tables, view.seat), agent.probabilities(*tables.observe())
    boots = {action: won_by(action, tables, view, agent) for action in view.legal}
    for hand in spot.hands:
        its = weights * (held == hand.name)
        assert hand.share == pytest.approx(its.sum(), abs=0.012)
        for action in view.legal if hand.share > 0.01 else ():
            move, mean = action.name.lower(), its @ boots[action] / its.sum()
            error = np.sqrt(its**2 @ (boots[action] - mean) ** 2) / its.sum()
            margin = 4 * np.hypot(error, hand.errors[move] / 1.96) + 1e-4
            assert hand.values[move] == pytest.approx(mean, abs=margin)
            usual = its @ chances[:, action] / its.sum()
            assert hand.probabilities[move] == pytest.approx(usual, abs=0.02)


def test_exact_figures_are_the_coachs_for_each_hand():
    moves = ["0 look", "0 raise", "1 look", "1 chaal"]
    view = tp.position(replace(SMALL, ranks=3), 0, "Ks Kh Kd", moves)
    spot, advice = ta.spot(Smooth(), view), advise(view, Smooth(), Smooth())
    kings = next(hand for hand in spot.hands if hand.name == spot.held)
    assert (spot.exact, spot.held, set(kings.errors.values())) == (True, "trail of kings", {0})
    assert kings.values == pytest.approx(advice.values, abs=1e-4)
    assert kings.probabilities == pytest.approx(advice.probabilities)
    tables, weights = dealt_and_bet(view, Smooth(), 60_000)
    held = group_at(tables, 0)
    for hand in spot.hands:
        assert hand.share == pytest.approx(weights @ (held == hand.name), abs=0.008)


def test_a_solution_stands_for_its_agent():
    rules = replace(SMALL, ranks=3)
    solution, view = solve(rules, minutes=0.01), public(rules, "0 chaal, 1 look")
    assert ta.spot(solution, view) == ta.spot(solution.agent, view)


def test_before_any_bet_the_shares_are_the_decks():
    spot = ta.spot("tight", public(tp.Rules(), "0 look"), effort=0.01)
    first, *_, last = spot.hands
    assert (first.name, last.name) == ("high card 5-3-2 to 7-6-2", "trail of twos to aces")
    assert last.share == pytest.approx(52 / 22_100) == spot.ranges[3][last.name]
    assert (first.probabilities["pack"], last.probabilities["pack"]) == pytest.approx((1, 0))
    assert list(spot.ranges) == [1, 2, 3]


def test_the_seats_own_cards_only_say_which_group_it_holds():
    moves = ["0 look", "0 chaal", "1 look", "1 chaal", "2 chaal"]
    views = [tp.position(THREE, 0, cards, moves) for cards in ("As Ah Ad", "Ks Jh Td")]
    views.append(public(THREE, ", ".join(moves)))
    spots = [ta.spot(Smooth(), view, effort=0.01) for view in views]
    assert [each.held and each.held[:5] for each in spots] == ["trail", "high ", None]
    assert all(replace(each, held=None) == spots[-1] for each in spots)


def test_a_blind_seat_has_one_group_and_still_sees_the_ranges():
    view = public(tp.Rules(players=3), "0 look, 0 chaal")
    spot, advice = (
        ta.spot("odds", view, "tight", effort=0.1),
        advise(view, "tight", "odds", effort=0.1),
    )
    assert [(hand.name, hand.share, hand.values) for hand in spot.hands] == [
        ("any hand", 1, advice.values)
    ]
    junk = [sum(x for name, x in spot.ranges[seat].items() if "high" in name) for seat in (0, 2)]
    assert junk == pytest.approx([0, 16_440 / 22_100], abs=0.01)


@pytest.mark.parametrize("variant", [name for name in VARIANTS if VARIANTS[name].number < 16])
def test_groups_are_few_and_cover_every_hand_once(variant):
    rules = tp.Rules(variant=variant, ranks=9)
    groups = groups_of(rules, "Ks" if VARIANTS[variant].turn_up else None)
    assert 10 < len(set(groups.names)) == len(groups.edges) - 1 < 45
    assert groups.edges[0] == 0
    assert (np.diff(groups.edges) > 0).all()


@pytest.mark.slow
def test_every_position_under_any_rules_is_a_spot():
    for view in random_turns(3, 40):
        spot = ta.spot(Eager(), view, effort=0.01)
        for shares in ([x.share for x in spot.hands], *map(dict.values, spot.ranges.values())):
            assert sum(shares) == pytest.approx(1)
        for hand in spot.hands:
            assert sum(hand.probabilities.values()) == pytest.approx(1, abs=1e-4)
            assert list(hand.values) == [action.name.lower() for action in view.legal]
            assert np.isfinite([*hand.values.values(), *hand.errors.values()]).all()


def test_the_command_gives_a_table_a_csv_and_json(capsys, here):
    Path("stops.toml").write_text(STOPS)
    outputs = "--csv", "spot.csv", "--json", "spot.json"
    status, out, _ = run(capsys, "spot", "stops.toml", "--agent", "odds", *outputs)
    found = json.loads(Path("spot.json").read_text())
    assert_holds(found, json.loads((DATA / "spot_v1.json").read_text()))
    assert (status, "\x1b" in out) == (0, False)
    assert "(seat 1) to act in hand 1, for a pot of 6 boots" in out
    rows = list(csv.DictReader(Path("spot.csv").read_text().splitlines()))
    for row, hand in zip(rows, found["hands"], strict=True):
        assert f"  {hand['name']}  " in out
        assert (row["name"], float(row["share"])) == (hand["name"], hand["share"])
        assert float(row["show_value"]) == hand["values"]["show"]
        assert float(row["chaal_probability"]) == hand["probabilities"]["chaal"]
        assert float(row["seat_0_share"]) == found["ranges"]["0"][hand["name"]]


def test_the_table_has_a_rivals_whole_range_where_the_seat_cannot_hold_some_groups():
    moves = "0 look, 0 chaal, 1 look, 1 sideshow, 0 refuse, 2 chaal, 0 chaal, 1 sideshow, 0 accept"
    view = public(tp.Rules(players=3), f"{moves}, 1 loses, 2 chaal")
    spot = ta.spot("odds", view, effort=0.01)
    assert len(spot.hands) < len(spot.ranges[2])
    rows = spot_lines(spot, view, "ABC")[-len(spot.ranges[2]) :]
    assert [row.split()[-1] for row in rows] == [f"{x:.1%}" for x in spot.ranges[2].values()]


def test_a_variants_names_for_hands_stay_text_and_apart(capsys, here, monkeypatch):
    names = lambda strength, a23: f"=1+{strength % 2}"  # noqa: E731
    monkeypatch.setitem(VARIANTS, "odd", replace(VARIANTS["classic"], name="odd", describe=names))
    Path("stops.toml").write_text(STOPS.replace("ranks = 3", 'ranks = 3, variant = "odd"'))
    assert run(capsys, "spot", "stops.toml", "--agent", "odds", "--csv", "spot.csv")[0] == 0
    firsts = [row[0] for row in csv.reader(Path("spot.csv").read_text().splitlines())][1:]
    assert len(set(firsts)) == len(firsts) > 2
    assert all(name.startswith("'=1+") for name in firsts)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([HAND], "hand 1 has ended"),
        (["stops.toml", "--agent", "adaptive"], "is a player"),
        (["stops.toml", "--agent", "nash"], "only the rules that it was solved for"),
        (["stops.toml", "--against", "odds", "tight"], "one for each of 1 rivals"),
        (["stops.toml", "--csv", "stops.toml"], "holds a hand history"),
        (["stops.toml", "--csv", "same", "--json", "same"], "give each its own file"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_a_mistake_is_named(arguments, cause, capsys, here):
    Path("stops.toml").write_text(STOPS)
    assert cause in refusal(capsys, "spot", *arguments)


def test_a_spot_needs_the_view_of_the_seat_to_act():
    with pytest.raises(ValueError, match="seat 1 has no move to make"):
        ta.spot("odds", started().game.view(1))
    with pytest.raises(ValueError, match="made from a View"):
        ta.spot("odds", "0 look")
