"""`teenpatti play --web`, as its page sees it."""

import json
import os
import re
import sys
import threading
from dataclasses import asdict
from pathlib import Path

import pytest

import teenpatti_env as tp
from teenpatti_agents.playing.web.frames import frame
from teenpatti_agents.playing.web.host import Host
from teenpatti_agents.playing.web.lobby import Lobby
from teenpatti_agents.playing.web.server import application, listening
from teenpatti_agents.playing.web.warming import warm_up
from teenpatti_env.variants import VARIANTS

from .helpers import HAND, run, view_after

OWN_AGENTS = """
import teenpatti_env as tp

class Counter(tp.Player):
    hands = 0
    def act(self, view):
        return tp.Action.PACK if self.hands else tp.Action.CHAAL
    def hand_ended(self, view):
        self.hands += 1

class Broken(tp.Player):
    def act(self, view):
        raise RuntimeError("oops")
"""


@pytest.fixture(autouse=True)
def own_agents(here):
    Path("mine.py").write_text(OWN_AGENTS)


class Page:
    def __init__(self, against=(), save=None, seed=1, **rules):
        self.host = Host(Lobby(tp.Rules.preset("match", **rules), against), seed, save)
        self.app = application(self.host, threading.Lock())
        self.client = self.app.test_client()
        self.state = self.get("state")

    def get(self, path):
        return self.client.get(f"/api/{path}").json

    def post(self, do, **wish):
        wish = {"do": do, "version": self.state["version"]} | wish
        return self.client.post("/api/state", json=wish)

    def do(self, do, **wish):
        answer = self.post(do, **wish)
        assert answer.status_code == 200, answer.json
        self.state = answer.json
        return self.state

    def play(self, *liked):
        """Yield every state to the end of the match, making the first legal one of these moves."""
        yield self.state
        while (phase := self.state["phase"]) != "over":
            if phase == "turn":
                yield self.do(
                    "move", move=next(m for m in liked if self.state["moves"][m]["legal"])
                )
            else:
                yield self.do("deal" if phase == "between" else "continue")

    def upload(self, content):
        return self.client.post("/api/histories", data=content)


def cards_in(answer):
    answer = {key: value for key, value in answer.items() if key != "table"}  # ranking's examples
    return set(re.findall(r"\b[2-9TJQKA][shdc]\b", json.dumps(answer)))


def test_the_page_is_sent_all_the_cards_that_its_seat_may_know_and_no_others():
    page = Page(hands=30)
    page.do("start", agents=["textbook", "caller", "random", "textbook", "odds"])
    sent, sideshows = {}, set()
    for state in page.play("look", "accept", "sideshow", "show", "pack"):
        now = state["frames"][-1]
        sent.setdefault(now["hand"], set()).update(cards_in(state))
        if not now["result"]:
            known = page.host.match.view.known
            assert cards_in(state) == {card for cards in known.values() for card in cards}
        if state["phase"] != "over":
            assert "once the match is over" in page.get("history")["error"]
        moves = [each["move"] for each in state["frames"][1:]]
        sideshows |= {0 in (m["seat"], m["rival"]) for m in moves if m["action"] == "accept"}
    game = tp.History.parse(page.client.get("/api/history").text).replay()
    known = [{card for cards in view.known.values() for card in cards} for view in game.endings(0)]
    assert list(sent.values()) == known
    assert sideshows == {True, False}


def test_the_page_and_the_terminal_play_the_same_match(capsys):
    page = Page(hands=8)
    page.do("start", agents=["random", "odds"])
    list(page.play("look", "pack", "refuse"))
    flags = ["--against", "random", "odds", "--hands", 8, "--seed", 1, "--save", "terminal.toml"]
    run(capsys, "play", *flags, typed=["look", "pack"] * 8)
    assert tp.History.load("terminal.toml").hands == tp.History.load(page.state["file"]).hands


@pytest.mark.parametrize(
    ("agents", "rules"),
    [
        (["nash"], asdict(tp.Rules.preset("heads_up", hands=3))),
        (["mine:Counter", "caller"], {"hands": 3}),
    ],
)
def test_the_person_may_look_between_any_two_moves(agents, rules):
    page = Page(agents, **rules)
    state = page.do("start", agents=agents, dealer=0, slowly=True)
    assert (state["phase"], len(state["frames"]), cards_in(state)) == ("waiting", 1, set())
    state = page.do("look", slowly=True)
    own = set(page.host.match.view.cards)
    assert (state["frames"][1]["toAct"], cards_in(state), state["mayLook"]) == (1, own, False)
    assert page.post("look").status_code == 400
    for state in page.play("show", "pack", "refuse"):
        if state["phase"] == "turn":
            assert "values" in page.get(f"hint?version={state['version']}")
    assert state["problem"] is None
    assert "luck" in page.get("review/1")
    assert tp.History.load(state["file"]).replay().over


def test_the_page_sets_the_stacks_and_the_dealer():
    page, two = Page(), {"agents": ["caller", "caller"]}
    for wrong in ([0, 50, 50], [50, 50], [50, "a", 50], [50.5, 50, 50], "many", [[50] * 3] * 3):
        assert page.post("start", stacks=wrong, **two).status_code == 400
    assert page.post("start", stacks=[50, 0, 50], dealer=1, **two).status_code == 400
    first = page.do("start", stacks=[25, None, 70], dealer=1, **two)["frames"][0]
    assert ([seat["chips"] for seat in first["seats"]], first["toAct"]) == ([15, 990, 60], 2)
    *_, end = page.play("pack")
    assert (end["stacks"], end["verdict"][:20]) == ([25, 1000, 70], "You are out of chips")


def test_a_request_that_comes_twice_is_played_once():
    page = Page()
    page.do("start", agents=["caller"])
    first, second = page.post("move", move="chaal"), page.post("move", move="chaal")
    assert (first.status_code, second.status_code) == (200, 409)
    assert first.json == second.json == page.get("state")
    assert [move.seat for move in page.host.match.view.history].count(0) == 1


def test_a_move_has_its_price_or_the_rule_that_forbids_it():
    page = Page()
    moves = page.do("start", agents=["caller"] * 2)["moves"]
    assert [moves[name]["price"] for name in ("pack", "chaal", "raise")] == [0, 10, 20]
    assert "exactly two players" in moves["show"]["why"]
    assert "exactly two players" in page.post("move", move="show").json["error"]
    assert page.get("state") == page.state


def test_each_hand_is_saved_as_it_ends_and_no_match_replaces_another():
    page = Page(save=Path("mine.toml"))
    for file in ("mine.toml", "mine-2.toml"):
        assert not Path(file).exists()
        page.do("start", agents=["caller"])
        assert page.do("move", move="pack")["file"] == file
        assert tp.History.load(file).replay().hands_ended == 1
        page.do("leave")
    assert tp.History.load("mine.toml").hands[0].deal != tp.History.load(file).hands[0].deal


def test_a_match_that_cannot_be_saved_says_so_and_goes_on():
    Path("matches").write_text("in the way")
    page = Page()
    page.do("start", agents=["caller"])
    assert "Not saved" in page.do("move", move="pack")["problem"]
    assert page.do("deal")["phase"] == "turn"


def test_the_match_ends_when_the_person_is_broke():
    page = Page(chips=25, hands=30)
    page.do("start", agents=["tight"] * 3)
    *_, last = page.play("pack", "refuse")
    assert "out of chips" in last["verdict"]
    assert last["gains"][-1][0] == -25


def test_the_chart_ends_at_the_standings_when_hands_go_by_with_no_decision():
    page = Page(chips=15, seed=2)
    page.do("start", agents=["caller"] * 3)
    *_, last = page.play("chaal")
    assert last["frames"][-1]["hand"] == 1 < page.host.match.game.hands_ended == 1 + last["unseen"]
    assert last["gains"][-1] == [
        each["gain"] for each in sorted(last["standings"], key=lambda each: each["seat"])
    ]


def test_the_rules_are_told_for_what_the_page_has_chosen():
    client = Page().client
    names = [
        client.post("/api/rules", json=rules).json["ranking"][0]["name"].split()[0]
        for rules in ({}, {"variant": "muflis"})
    ]
    assert names == ["trail", "high"]
    assert client.post("/api/rules", json={"variant": "poker"}).status_code == 400


@pytest.mark.slow
def test_nash_is_met_under_the_rules_that_the_menu_gives_and_hints_are_exact():
    page = Page()
    version = page.do("start", agents=["nash"], rules={"variant": "joker"})["version"]
    assert page.state["table"]["rules"] == page.get("menu")["tables"]["nash"]
    assert page.get(f"hint?version={version}")["exact"] is True


@pytest.mark.parametrize("variant", VARIANTS)
def test_agents_play_each_other_with_open_cards_in_every_variant(variant):
    page = Page()
    page.do("start", watch=True, agents=["mix"] * 7, rules={"variant": variant, "hands": 8})
    assert all(seat["cards"] for seat in page.state["frames"][0]["seats"])
    *_, last = page.play()
    assert tp.History.load(last["file"]).net == tuple(last["gains"][8])


def test_an_opponent_may_be_a_player_with_a_memory():
    page = Page(against=["mine:Counter"])
    page.do("start", agents=["mine:Counter"])
    assert page.do("move", move="chaal")["frames"][-1]["move"]["action"] == "chaal"
    page.do("move", move="pack")
    assert page.do("deal")["frames"][-1]["move"]["action"] == "pack"
    assert page.get("review/1")["decisions"]


def test_an_agent_that_fails_ends_the_match_and_is_named():
    page = Page(against=["mine:Broken"])
    page.do("start", agents=["mine:Broken"])
    state = page.do("move", move="chaal")
    assert state["phase"] == "over"
    assert "Broken" in state["problem"]
    assert len(tp.History.load(state["file"]).hands[0].moves) == 1


def test_a_hint_and_the_review_give_the_same_values_and_tell_no_card():
    page = Page()
    page.do("start", agents=["textbook", "odds"])
    assert "not finished" in page.get("review/1")["error"]
    own = set(page.do("move", move="look")["frames"][-1]["seats"][0]["cards"])
    version = page.state["version"]
    hint = page.get(f"hint?version={version}")
    page.do("move", move="pack")
    assert "passed" in page.get(f"hint?version={version}")["error"]
    review = page.get("review/1")
    assert [each["played"] for each in review["decisions"]] == ["look", "pack"]
    assert review["decisions"][1]["values"] == hint["values"]
    assert cards_in(hint) | cards_in(review) == own

    page.do("leave")
    key = page.upload(page.client.get("/api/history").data).json["key"]
    assert page.get(f"histories/{key}/1/review?seat=0") == review


def test_a_history_is_shown_from_a_seat_or_with_open_cards():
    page = Page()
    key, history = page.upload(HAND.read_bytes()).json["key"], tp.History.load(HAND)
    whole, partial = page.get(f"histories/{key}/1"), page.get(f"histories/{key}/1?seat=1")
    assert len(whole["frames"]) == 1 + len(history.hands[0].moves)
    assert cards_in(whole) == set(history.hands[0].deal.split()) - {"|"}
    assert not cards_in(partial["frames"][0])
    for wrong in (f"{key}/2", f"{key}/1?seat=9", f"{key}/1/review?seat=9", "closed/1"):
        assert page.get(f"histories/{wrong}")["error"]


@pytest.mark.parametrize("agent", ["mine:Counter", "model.zip", ".", None, ["odds"]])
def test_the_page_cannot_name_an_agent_that_the_command_line_did_not(agent):
    page = Page()
    assert "must be one of" in page.post("start", agents=[agent]).json["error"]
    key = page.upload(_named(f"A ({agent})", str(agent))).json["key"]
    assert page.get(f"histories/{key}/1/review?seat=0")["decisions"]
    assert "mine" not in sys.modules


def _named(*rivals):
    env = tp.env(players=3)
    env.reset(seed=0)
    env.step(tp.Action.PACK)
    return tp.History.of(env, ["me", *rivals]).text()


@pytest.mark.parametrize(
    "wish",
    [
        {"agents": []},
        {"agents": ["odds"] * 7},
        {"agents": "odds"},
        {"agents": ["nash", "odds"]},
        {"agents": ["odds"], "rules": []},
        {"agents": ["odds"], "rules": {"hands": 1_000_000}},
        {"agents": ["odds"], "rules": {"hands": [8]}},
        {"agents": ["odds"], "rules": {"ranks": 2}},
        {"agents": ["odds"], "rules": {"chips": None}},
    ],
)
def test_a_match_that_cannot_be_played_is_refused(wish):
    page = Page()
    assert page.post("start", **wish).status_code == 400
    assert page.get("state") == page.state


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "elsewhere.test"}, 400),
        ({"Host": "localhost.elsewhere.test"}, 400),
        ({"Origin": "http://elsewhere.test"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_other_hosts_and_origins_are_refused(headers, status):
    page = Page()
    start = {"do": "start", "version": page.state["version"], "agents": ["odds"]}
    assert page.client.get("/api/state", headers=headers).status_code == status
    assert page.client.post("/api/state", json=start, headers=headers).status_code == status
    assert (page.host.match is None) == (status != 200)


def test_uploads_and_requests_are_limited_and_checked():
    page = Page()
    assert "at most 8 MiB" in page.upload(b"#" * (9 << 20)).json["error"]
    photo = (HAND.parent / "table.jpg").read_bytes()
    assert (
        page.upload(photo).json["error"]
        == "not a hand history, which is a text file with hands in it"
    )
    assert page.post("start", name="x" * 5000).status_code == 413
    for body in ("[]", "{", "[" * 4000):
        answer = page.client.post("/api/state", data=body, content_type="application/json")
        assert answer.status_code == 400


def test_the_server_listens_on_the_loopback_address_and_a_taken_port_is_one_line(capsys):
    with listening(Page().app, 0) as server:
        assert server.socket.getsockname()[0] == "127.0.0.1"
        status, _, error = run(capsys, "play", "--web", "--no-browser", "--port", server.port)
    assert (status, error.count("\n")) == (2, 1)
    assert f"port {server.port}: " in error


def test_a_second_server_keeps_the_first_ones_match():
    pages = [Page(save=Path("mine.toml"), seed=seed) for seed in (1, 2)]
    for page in pages:
        page.do("start", agents=["caller"])
    for page, file in zip(pages, ("mine.toml", "mine-2.toml"), strict=True):
        assert page.do("move", move="pack")["file"] == file
    for page in pages:
        page.do("leave")
    for page in pages:
        assert tp.History.load(page.state["file"]) == page.host.match.history()


@pytest.mark.parametrize("save", [None, Path("mine.toml")])
@pytest.mark.parametrize("watch", [False, True])
def test_a_new_server_carries_a_match_on_from_any_move(save, watch):
    agents = ["easy", "population/rock-3", "hard"]
    page = Page(save=save, hands=3, variant="joker")
    assert page.state["saved"] is None
    stacks = [200, 35, 500, 90][: len(agents) + (not watch)]
    page.do("start", agents=agents, watch=watch, stacks=stacks, dealer=1, slowly=True)
    if not watch:
        page.do("look")  # out of turn
    for state in page.play("sideshow", "show", "chaal", "accept"):
        if state["phase"] == "waiting":
            continue
        again = Page(save=save, seed=None)
        assert again.state["saved"]["file"] == state["file"]
        assert again.state["saved"]["finished"] == (state["phase"] == "over")
        resumed = again.do("resume", slowly=True)
        if state["phase"] != "turn" or len(state["frames"]) > 1:  # or it shows the hand before
            assert _without_numbers(resumed) == _without_numbers(state)
    assert len(list(Path().rglob("*.toml"))) == 1


def _without_numbers(state):
    frames = [each | {"number": 0} for each in state["frames"]]
    return state | {"frames": frames, "version": 0, "match": 0}


def test_a_match_that_is_carried_on_keeps_its_file_and_its_players_memories():
    page = Page(against=["mine:Counter"], hands=3)
    page.do("start", agents=["mine:Counter"])
    file = page.do("move", move="pack")["file"]
    without = Page()
    assert without.state["saved"]["obstacle"].endswith("the agent of Asha (mine:Counter)")
    assert without.post("resume").status_code == 400

    page = Page(against=["mine:Counter"])
    assert (page.state["saved"]["hand"], page.state["saved"]["gain"]) == (2, -10)
    page.do("resume")
    assert page.do("deal")["frames"][-1]["move"]["action"] == "pack"  # as it does after a hand
    assert "luck" in page.get("review/1")
    list(page.play("pack"))
    assert tp.History.load(file).finished


def test_only_the_latest_match_is_offered_and_never_a_file_with_typing_in_it():
    page = Page(save=Path("mine.toml"))
    for _ in range(2):
        page.do("start", agents=["caller"])
        page.do("leave")
    os.utime("mine.toml", (0, 0))
    assert Page(save=Path("mine.toml")).state["saved"]["file"] == "mine-2.toml"
    with Path("mine-2.toml").open("a") as file:
        file.write("# my notes\n")
    assert Page(save=Path("mine.toml")).state["saved"] is None


def test_a_watched_match_is_played_no_further_than_it_is_shown():
    page = Page()
    page.do("start", watch=True, agents=["tight"] * 3, slowly=True)
    assert len(page.do("continue", slowly=True)["frames"]) == 2
    assert page.do("leave", slowly=True)["gains"] == [[0, 0, 0]]


def test_only_what_goes_with_the_other_choices_is_offered():
    def possible(page, players=3, **choices):
        return page.client.post(f"/api/possible/{players}", json=choices).json

    page = Page()
    assert possible(page)["suits_break_ties"] == [False, True]
    joker = {"variant": "joker", "suits_break_ties": True}
    assert possible(page, **joker)["suits_break_ties"] == [False]
    assert possible(page, suits_break_ties=True)["variant"] == list(VARIANTS)
    assert page.do("start", agents=["odds"], rules=joker)["table"]["rules"]["variant"] == "joker"
    small = Page(players=3, ranks=3, chips=None, pot_limit=12)
    assert possible(small)["players"] == [2, 3, 4]
    assert None not in possible(small)["pot_limit"]
    assert "joker" not in possible(small, players=4)["variant"]


@pytest.mark.parametrize(
    ("rivals", "shown"),
    [
        (["Amit (big)", "Amit (small)"], ["Amit (big)", "Amit (small)"]),
        (["Amit (odds)", "Amit (easy)"], ["Amit (odds)", "Amit (easy)"]),
        (["Amit (odds)", "Ravi (host)"], ["Amit", "Ravi (host)"]),
    ],
)
def test_only_an_agent_is_taken_off_a_name(rivals, shown):
    page = Page()
    table = page.get(f"histories/{page.upload(_named(*rivals)).json['key']}/1")["table"]
    assert [player["name"] for player in table["players"]] == ["me", *shown]
    table = page.do("start", agents=["odds"], name=rivals[0])["table"]
    assert [player["name"] for player in table["players"]] == [rivals[0], "Asha"]


@pytest.mark.parametrize("chips", [None, 60])
def test_the_chips_add_up_in_every_frame(chips):
    page = Page(chips=chips, pot_limit=32, hands=8)
    page.do("start", watch=True, agents=["easy"] * 4)
    for state in page.play():
        for each in state["frames"]:
            pot = 0 if each["result"] else each["pot"]
            assert pot + sum(seat["chips"] for seat in each["seats"]) == 4 * (chips or 0)


def test_a_move_says_that_it_goes_all_in_or_forces_a_show():
    page = Page()
    moves = page.do("start", agents=["caller"], stacks=[20, 500])["moves"]
    assert [name for name in moves if moves[name]["forcesShow"]] == ["chaal"]
    assert [name for name in moves if moves[name]["allIn"]] == ["chaal", "show"]
    assert moves["chaal"]["why"].endswith("can win at most 30; this forces a show")


@pytest.mark.parametrize(
    ("variant", "deal", "wild"),
    [
        ("joker", "9s 9d 2h | 3c 4c 5c | 9c", [True, True, False]),
        ("ak47", "Ad Qs 7h | 3c 4c 5c", [True, False, True]),
        ("lowest_joker", "As 3h 3d | 3c 4c 5c", [False, True, True]),
        ("muflis", "As 3h 3d | 3c 4c 5c", []),
    ],
)
def test_wild_cards_are_marked_once_they_are_seen(variant, deal, wild):
    view = view_after("look", deals=[deal], players=2, variant=variant)
    assert [seat["wild"] for seat in frame(view, ["a", "b"])["seats"]] == [wild, None]


@pytest.mark.slow
def test_warming_up_says_nothing_and_leaves_no_file(recwarn, capsys):
    before = set(Path().iterdir())
    warm_up()
    assert (len(recwarn), *capsys.readouterr(), set(Path().iterdir())) == (0, "", "", before)
