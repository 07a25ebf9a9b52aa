import json
import os
from pathlib import Path

import pytest

import teenpatti_env as tp
from teenpatti_agents import evaluate, load
from teenpatti_agents.cli import main, play, review
from teenpatti_agents.cli.flags import parse
from teenpatti_agents.loading import own_rules
from teenpatti_agents.storage.agents import describe
from teenpatti_agents.training import Settings, train
from tests.evaluation.helpers import SMALL, command, saved_run

NEW = str(Path("runs/new"))


@pytest.fixture
def runs(here):
    saved_run(Path(NEW))
    saved_run(Path("runs/old"), seed=1, rules=tp.Rules())
    for path in [Path("runs/old"), *Path("runs/old").iterdir()]:
        os.utime(path, (0, 0))


def test_latest_is_the_run_that_was_saved_last(runs):
    assert (load("latest").name, own_rules("latest")) == (NEW, SMALL)
    assert evaluate("latest", "odds", deals=20) == evaluate(NEW, "odds", deals=20)


def test_results_record_its_folder(runs, capsys):
    words = "compare latest odds --against latest --deals 20 --json out.json"
    assert "latest" not in command(capsys, *words.split())
    record = json.loads(Path("out.json").read_text())
    assert (record["agents"], record["against"]) == ([NEW, "odds"], [NEW])


@pytest.mark.parametrize(("module", "words"), [(play, []), (review, ["hand.toml"])])
def test_commands_are_given_its_folder(runs, module, words):
    flags = parse("any", module.Flags, [*words, "--against", "latest", "--adviser", "latest"])
    assert (flags.against, flags.adviser) == ((NEW,), NEW)


@pytest.mark.slow
def test_a_run_stores_the_folder_that_it_started_from_and_trained_against(runs):
    folder = train(SMALL, Settings(steps=1, start_from="latest", opponents=("latest",)))
    settings = describe(folder).details["settings"]
    assert (settings["start_from"], settings["opponents"]) == (NEW, [NEW])


def test_resuming_takes_the_same_run_whatever_was_written_beside_another(here):
    for name in ("old", "new"):
        folder = train(SMALL, Settings(steps=1, hidden=(4,)), f"runs/{name}")
    for path in Path("runs/old").iterdir():
        os.utime(path, (0, 0))
    os.utime(folder, (0, 0))
    Path("runs/old/report.html").touch()
    assert main(["train", "--resume", "--steps", "50000", "--no-evaluation"]) == 0
    assert load("latest").name == NEW
    assert describe(folder).details["steps"] >= 50_000


def test_a_run_that_is_called_latest_keeps_its_name(runs):
    saved_run(Path("latest"), rules=tp.Rules(players=3))
    assert own_rules("latest").players == 3


@pytest.mark.parametrize(
    "words", ["play --against latest", "train --resume --out latest --steps 1"]
)
def test_without_a_run_it_says_so(here, capsys, words):
    assert main(words.split()) == 2
    assert "there is no run" in capsys.readouterr().err
