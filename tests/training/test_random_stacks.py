"""Training over stacks that are drawn for each episode."""

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_agents.cli import main
from teenpatti_agents.ranges.openings import Openings
from teenpatti_agents.storage.agents import describe
from teenpatti_agents.training import train

from .helpers import QUICK_FLAGS, WAYS, quick, same_state

RULES = tp.Rules(players=2, chips=100, pot_limit=16)


@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_training_plays_only_drawn_stacks(way, tmp_path, monkeypatch):
    brought, restart = [], tp.Tables._restart

    def noted(tables, rows, *rest):
        restart(tables, rows, *rest)
        if tables.rules == RULES and len(rows) > 2:  # not the two deals that compile an evaluation
            brought.extend(tables.columns.brought[rows, :2].flat)

    monkeypatch.setattr(tp.Tables, "_restart", noted)
    train(RULES, quick(steps=500, random_stacks=(200, 900), **WAYS[way]), tmp_path / "run")
    assert 200 <= min(brought) < 220 < 850 < max(brought) <= 900


def test_ranges_meets_matches_that_have_moved_on_from_drawn_stacks():
    rules, drawn = tp.Rules(players=3, chips=100, hands=9), tp.RandomStacks(500, 600)
    (tables,) = Openings(rules, stacks=drawn).deal(256, np.random.default_rng(0))
    stacks = (tables["chips"] + tables["hand"]["paid"])[:, :3]
    assert 1500 <= stacks.sum(axis=1).min() < stacks.sum(axis=1).max() <= 1800
    assert (stacks.min(), stacks.max() > 1000) == (0, True)


def test_the_deepest_stacks_decide_the_settings():
    rules = tp.Rules(players=2, chips=100, pot_limit=None)
    level, deep = (quick(random_stacks=x).for_rules(rules) for x in (None, (20, 5000)))
    assert (level.small_pots, level.tree_budget) == (True, None)
    assert (deep.small_pots, deep.tree_budget) == (False, 700)


def test_the_command_is_recorded_resumes_and_evaluates_over_the_same_stacks(tmp_path, capsys):
    flags = ["--players", "2", "--chips", "100", "--random-stacks", "20", "300", *QUICK_FLAGS]
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    for folder, steps in ((whole, "1500"), (parts, "300")):
        assert (
            main(["train", *flags, "--no-evaluation", "--steps", steps, "--out", str(folder)]) == 0
        )
    assert main(["train", "--resume", "--out", str(parts), "--steps", "1500"]) == 0
    assert same_state(whole, parts)
    assert "--random-stacks 20 300" in describe(parts).details["command"]
    assert "stacks drawn from 20 to 300" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--random-stacks 20 90", "rules with chips"),
        ("--chips 100 --random-stacks 5 90", "from 11"),
        ("--chips 100 --random-stacks 20 90 --random-rules", "cannot go with"),
    ],
)
def test_bad_stacks_are_refused_before_a_run_is_made(flags, cause, tmp_path, capsys):
    assert main(["train", *flags.split(), "--out", str(tmp_path / "run")]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "run").exists()
