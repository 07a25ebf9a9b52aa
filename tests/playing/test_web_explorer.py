"""The explorer and the coach, as their page sees them."""

import sys
import time
from dataclasses import asdict, replace
from pathlib import Path

import pytest

import teenpatti_agents as ta
import teenpatti_env as tp
from teenpatti_agents.analysis import Coach
from teenpatti_agents.playing.web import solving
from teenpatti_agents.playing.web.lines import line_json, view_at

from ..analysis.test_advice import random_turns
from .test_web_server import Page

pytestmark = pytest.mark.usefixtures("here")

TINY = {"players": 3, "ranks": 4, "pot_limit": 20}


def ask(page, route, **line):
    return page.client.post(f"/api/explorer/{route}", json={"rules": TINY} | line).json


def test_a_line_leads_back_to_its_view_under_any_rules():
    for view in random_turns(0, 30):
        public = replace(view, cards=None, strength=None, known={}, last_hand=None)
        assert asdict(view_at(line_json(view))) == asdict(public)


def test_a_line_goes_on_by_each_move_and_each_end_of_a_sideshow():
    page, moves = Page(), ["0 look", "0 chaal", "1 look", "1 sideshow"]
    onward = [step["written"] for step in ask(page, "line", moves=moves)["onward"]]
    assert onward == ["0 accept, 1 loses", "0 accept, 0 loses", "0 refuse"]
    node = ask(page, "line", moves=[*moves, onward[0]])
    assert node["past"][-1]["text"] == "Seat 0 accepted the sideshow; Seat 1 lost and packed"
    assert [step["action"] for step in node["onward"] if not step["written"]] == ["pack", "show"]


def test_only_choices_that_can_be_made_are_offered():
    node = ask(Page(), "line", agents=["nash"] * 3)
    assert node["possible"]["players"] == [2, 3, 4, 5]  # sixteen cards
    assert None not in node["possible"]["pot_limit"]
    assert {"nash", "adaptive", "mix"}.isdisjoint(node["policies"])
    assert node["agents"] == ["pretrained"] * 3


def test_the_explorers_spot_is_the_librarys_with_each_seats_own_agent():
    moves, held = ["0 look", "0 chaal", "1 look"], {"seat": 1, "cards": ["As", "Ah", "Ad"]}
    found = ask(Page(), "spot", moves=moves, agents=["tight", "odds", "caller"], held=held)
    view = tp.position(tp.Rules(**TINY), 1, "As Ah Ad", moves)
    spot = ta.spot("odds", view, ["tight", "caller"])
    assert (found["hands"], found["held"]) == (list(map(asdict, spot.hands)), spot.held)


def solved(page, **line):
    while not (answer := ask(page, "solve", **line)).get("done", True):
        time.sleep(0.02)
    return answer


@pytest.mark.parametrize("players", [2, pytest.param(3, marks=pytest.mark.slow)])
def test_a_solution_plays_from_its_start_on(players, monkeypatch):
    monkeypatch.setattr(solving, "MINUTES", 0.02)
    page, moves = Page(), ["0 look", "0 chaal", "1 look"]
    line = {"rules": TINY | {"players": players}, "agents": ["caller"] * players, "moves": moves}
    assert ask(page, "spot", **line)["hands"][0]["probabilities"]["pack"] == 0
    assert "still being solved" in ask(page, "spot", **line, solved=3)["error"]
    assert solved(page, **line, solved=3)["done"]
    weakest, *_, best = ask(page, "spot", **line, solved=3)["hands"]
    assert weakest["probabilities"]["pack"] > 0.5 > 0.05 > best["probabilities"]["pack"]
    later = ask(page, "spot", **line | {"moves": [*moves, "1 chaal"]}, solved=3)
    assert "as the solution" in later["assumes"]


def test_a_failed_or_abandoned_solution_is_started_again(monkeypatch):
    def fail(*_, report, **options):
        starts.append(options["ranges"])
        monkeypatch.setattr(solving, "_PATIENCE", -1 if len(starts) == 1 else 10)
        report(0.5, "")
        raise ValueError("no room")

    page, starts = Page(), []
    monkeypatch.setattr(solving, "solve", fail)
    assert (solved(page, solved=0), len(starts)) == ({"error": "no room"}, 2)
    assert (solved(page, solved=0), starts) == ({"error": "no room"}, ["pretrained"] * 3)


def test_the_page_cannot_name_an_agent_that_runs_code():
    Path("mine.py").write_text("agent = None")
    assert ask(Page(), "line", agents=["mine:agent"] * 3)["agents"] == ["pretrained"] * 3
    assert "mine" not in sys.modules


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"rules": None}, "needs its rules"),
        ({"rules": {"seats": 3}}, "not a rule"),
        ({"rules": {"variant": "mine:variant"}}, "variant"),
        ({"moves": "0 look"}, "a list"),
        ({"moves": ["1 chaal"]}, "seat 0's turn"),
        ({"moves": ["0 pack", "1 pack"]}, "ends the hand"),
        ({"agents": ["odds"]}, "one for each seat"),
        ({"solved": 1}, "solved"),
        ({"stacks": [1]}, "stacks"),
        ({"turn_up": 3}, "card"),
        ({"held": {"seat": 0, "cards": ["As"]}}, "has 3 cards"),
    ],
)
def test_a_bad_line_is_refused_with_its_cause(line, cause):
    assert cause in ask(Page(), "spot", **line)["error"]


def test_a_reviewed_decision_opens_in_the_explorer_and_a_failure_is_not_remembered(monkeypatch):
    page = Page(["tight"], hands=1)
    page.do("start", agents=["tight", "odds"])
    page.do("move", move="look")
    page.do("move", move="pack")
    with monkeypatch.context() as patch:
        patch.setattr(Coach, "advise", lambda *_: int("no"))
        assert "error" in page.get("review/1")
    packed = page.get("review/1")["decisions"][1]
    assert packed["told"]["rivals"].startswith("Asha and Ravi could hold anything")
    assert packed["line"]["agents"] == ["pretrained", "tight", "odds"]
    node = ask(page, "line", **packed["line"])
    assert [step["text"] for step in node["past"]] == ["You looked"]
    assert {step["action"]: step["paid"] / 10 for step in node["onward"]} == packed["prices"]
