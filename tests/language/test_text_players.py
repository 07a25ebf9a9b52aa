import json
import threading

import pytest

import teenpatti_agents as ta
import teenpatti_env as tp
from teenpatti_agents.language import ChatModel, CutOff, TextPlayer

from ..game.helpers import Prefers
from ..playing.helpers import ASKED, view_after
from .server import RATE_LIMIT, SILENCE, Raw, completion, steady


def seated(function, **options):
    return TextPlayer(function, **options).sit(tp.Rules(), 0, 0)


def test_a_text_player_wins_what_a_policy_with_the_same_moves_does():
    policy = ta.evaluate(Prefers("accept", "chaal", "look"), "textbook", deals=20)
    for player in (TextPlayer(steady), TextPlayer(lambda each: map(steady, each), batched=True)):
        result = ta.evaluate(player, "textbook", deals=20)
        assert (result.estimate, result.refused) == (policy.estimate, 0)
    assert policy.refused is None


def test_a_result_says_how_many_answers_were_refused_and_what_was_played_instead():
    prompts = []

    def model(prompt):
        prompts.append(prompt)
        return "hmm" if "Your cards" in prompt else "look"

    result = ta.evaluate(TextPlayer(model), "textbook", deals=20)
    refused = sum("Your cards" in prompt for prompt in prompts)
    assert result.refused == refused / len(prompts) == 0.5
    assert result.tally == {
        "answers": len(prompts),
        "refused_answers": refused,
        "played_instead_pack": refused,
    }


def test_a_player_with_no_answer_to_a_sideshow_refuses_it():
    player = seated(lambda prompt: None)
    assert player.act(view_after(ASKED)) == tp.Action.REFUSE
    assert player.tally()["played_instead_refuse"] == 1


def test_a_refused_answer_is_asked_for_again_with_the_reason(tmp_path):
    answers = iter(["sideshow", CutOff("raise"), "chaal"])
    player = seated(lambda prompt: next(answers), tries=5, transcript=tmp_path / "t", name="m")
    assert player.act(view_after()) == tp.Action.CHAAL
    assert player.tally() == {"answers": 3, "refused_answers": 2}

    first, second, third = map(json.loads, (tmp_path / "t").read_text().splitlines())
    assert first["refused"].startswith("sideshow is not allowed")
    assert first["refused"] in second["prompt"]
    assert (second["refused"], second["played"]) == ("it was cut off by the token limit", None)
    del third["prompt"]
    assert third == {"version": 1, "player": "m", "answer": "chaal", "refused": None} | {
        "played": "chaal"
    }


def test_a_strict_player_takes_only_a_marked_answer():
    assert seated(lambda prompt: "I raise", strict=True).act(view_after()) == tp.Action.PACK
    assert seated(lambda prompt: "Move: raise", strict=True).act(view_after()) == tp.Action.RAISE


@pytest.mark.parametrize(
    ("answer", "batched", "complaint"),
    [(3, False, "must be text"), ("c", True, "list of 1 answers"), ([], True, "list of 1 answers")],
)
def test_a_function_that_returns_the_wrong_thing_is_an_error_not_a_refusal(
    answer, batched, complaint
):
    with pytest.raises(ValueError, match=complaint):
        seated(lambda prompt: answer, batched=batched).act(view_after())


def test_requests_go_out_together_and_answers_come_back_in_order(server):
    together = threading.Barrier(4, timeout=30)
    server.model = lambda prompt: f"{prompt}{together.wait() * 0}"
    answers = ChatModel("small", server.url, parallel=4, temperature=0.5)(list("abcdefgh"))
    assert answers == [f"{letter}0" for letter in "abcdefgh"]
    sent = {(each["path"], each["model"], each["temperature"]) for each in server.requests}
    assert sent == {("/v1/chat/completions", "small", 0.5)}


def test_a_time_out_a_rate_limit_and_a_servers_error_are_tried_again(server):
    server.script = [SILENCE, RATE_LIMIT, Raw(503, "loading"), "raise"]
    assert ChatModel("m", server.url, timeout=1)(["?"]) == ["raise"]


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        (SILENCE, "timed out", 2),
        (RATE_LIMIT, "slow down", 2),
        (Raw(404, {"error": {"message": "no such model"}}), "no such model", 1),
        (Raw(200, "<html>a web page</html>"), "no chat completion", 1),
        (Raw(200, {"error": "overloaded"}), "no chat completion", 1),
    ],
    ids=["silence", "rate", "model", "page", "error"],
)
def test_a_server_that_keeps_failing_is_an_error_not_an_answer(server, reply, cause, requests):
    server.model = lambda prompt: reply
    with pytest.raises(ConnectionError, match=cause):
        ChatModel("m", server.url, timeout=1 if reply is SILENCE else 60, retries=1)(["?"])
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    "reply",
    [
        "",
        completion(None),
        Raw(200, {"choices": []}),
        completion("Move: raise", "length"),
        completion("", reasoning_content="Move: raise"),
    ],
)
def test_an_empty_or_cut_off_reply_is_refused(server, reply):
    server.script = [reply]
    player = seated(ChatModel("m", server.url), batched=True)
    assert player.act(view_after()) == tp.Action.PACK
    assert player.tally()["refused_answers"] == 1


def test_the_key_goes_to_the_server_and_into_no_error(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    server.script = [Raw(401, {"error": {"message": "wrong key sk-secret"}})]
    with pytest.raises(ConnectionError, match=r"wrong key \[key\]"):
        ChatModel("m", server.url)(["?"])
    assert server.requests[0]["headers"]["Authorization"] == "Bearer sk-secret"


@pytest.mark.parametrize(
    "url",
    [None, "", "127.0.0.1:8080", "http://127.0.0.1:port", "http://me:secret@127.0.0.1", "?secret"],
)
def test_an_address_must_be_given_whole_and_hold_no_key(url):
    with pytest.raises(ValueError, match="address") as refusal:
        ChatModel("m", url)
    assert "secret" not in str(refusal.value)
