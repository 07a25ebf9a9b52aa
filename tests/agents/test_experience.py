"""An agent that is used outside what it was made for says so, once."""

import io
import warnings
from dataclasses import replace
from pathlib import Path

import gymnasium
import pytest

import teenpatti_env as tp
from teenpatti_agents import compare, evaluate, load, style, tournament
from teenpatti_agents.cli import main
from teenpatti_agents.learners.random_rules import coverage
from teenpatti_agents.training.starting import starting_network
from tests.evaluation.helpers import saved_run

HISTORY = Path(__file__).parents[1] / "data" / "history_v1.toml"
HEADS_UP, MATCH = tp.Rules.preset("heads_up"), tp.Rules.preset("match")


def said(use):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        use()
    return [str(each.message) for each in caught if "experience" in each.filename]


@pytest.fixture
def run(here):
    return saved_run(Path("run"), rules=HEADS_UP)


@pytest.mark.parametrize(
    "use",
    [
        lambda run: load(run, "standard"),
        lambda run: evaluate(run, "odds", "standard", deals=2),
        lambda run: evaluate(load(run), "odds", deals=2),
        lambda run: evaluate("odds", load(run, "standard"), deals=2),
        lambda run: compare("odds", run, "tight", "standard", deals=2),
        lambda run: tournament(["odds", run], "standard", deals=2),
        lambda run: style(run, "odds", "standard", deals=2),
        lambda run: gymnasium.make("TeenPatti-v0", opponents=run),
        lambda run: gymnasium.make("TeenPatti-v0", opponents=load(run)),
    ],
)
def test_python_says_it_once(run, use):
    assert said(lambda: use(run)) == [
        "run was not trained on players=4, pot_limit=128, and may play badly:"
        " its own rules are heads_up"
    ]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("evaluate run --preset app --against odds --style", "run was not trained on players=5"),
        ("compare run other --against odds", "other was not trained on players=2"),
        ("tournament other run odds", "run was not trained on players=4"),
        ("evaluate adaptive --pot-limit 100 --hands 2 --against odds", "adapt under pot_limit=100"),
        ("evaluate adaptive --preset standard --against odds", "cannot adapt under hands=1"),
    ],
)
def test_a_command_says_it_once(run, capsys, words, cause):
    saved_run(Path("other"), rules=tp.Rules())
    assert main([*words.split(), "--deals", "9"]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("teenpatti: warning: ")
    assert cause in line


@pytest.mark.parametrize(
    "words",
    [
        "play --against other --preset heads_up --save match.toml",
        "review hand.toml --against run --adviser odds --last 1 --effort 0.05",
        pytest.param("score other --count 2", marks=pytest.mark.slow),
        pytest.param("exploit other --players 2 --pot-limit 4 --ranks 3", marks=pytest.mark.slow),
        pytest.param("train --opponents run --steps 1 --no-evaluation", marks=pytest.mark.slow),
    ],
    ids=lambda words: words.split()[0],
)
def test_so_do_the_other_commands(run, capsys, monkeypatch, words):
    saved_run(Path("other"), rules=tp.Rules())
    Path("hand.toml").write_bytes(HISTORY.read_bytes())
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
    assert main(words.split()) == 0
    assert capsys.readouterr().err.count("was not trained on") == 1


@pytest.mark.parametrize(
    ("own", "details", "changes", "new"),
    [
        (HEADS_UP, {}, {"boot": 2, "hands": 100, "a23": "lowest", "tie": "caller_loses"}, None),
        (HEADS_UP, {}, {"variant": "muflis"}, "variant=muflis"),
        (HEADS_UP, {}, {"reward": "win"}, "reward=win"),
        (HEADS_UP, {"settings": {"table_sizes": [2, 5]}}, {"players": 5}, None),
        (HEADS_UP, {"settings": {"table_sizes": [2, 5]}}, {"players": 3}, "players=3"),
        (tp.Rules(), {}, {"chips": 1000, "hands": 15}, None),  # what `play` gives a run
        (tp.Rules(), {}, {"chips": 500}, "chips=500"),
        (MATCH, {}, {"boot": 1, "chips": 100}, None),
        (MATCH, {}, {"boot": 1}, "chips=1000"),
        (tp.Rules(ranks=4), {}, {"tie": "caller_loses"}, "tie=caller_loses"),
        (tp.Rules(), {"covers": coverage()}, {"players": 7, "variant": "999", "chips": 500}, None),
        (tp.Rules(), {"covers": coverage()}, {"pot_limit": 5000}, "pot_limit=5000"),
    ],
)
def test_only_what_matters_is_named(here, own, details, changes, new):
    run = saved_run(Path("run"), rules=own, **details)
    named = [each.split(", and")[0] for each in said(lambda: load(run, replace(own, **changes)))]
    assert named == ([f"run was not trained on {new}"] if new else [])


def test_nothing_is_said_of_an_agent_that_training_is_about_to_fit(run):
    assert not said(lambda: starting_network(run, tp.Rules()))
    assert not said(lambda: starting_network("pretrained", tp.Rules(pot_limit=5000)))


def test_pretrained_says_when_another_of_its_networks_is_the_one_for_the_rules():
    (message,) = said(lambda: evaluate(load("pretrained"), "odds", "heads_up", deals=2))
    assert "loaded for other rules" in message
    assert not said(lambda: evaluate(load("pretrained"), "odds", tp.Rules(boot=3), deals=2))
