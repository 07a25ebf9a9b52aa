"""Solving a table with large pots, by a network."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import teenpatti_agents as ta
import teenpatti_env as tp
from teenpatti_agents.solver import exploitability, solve

LARGE = tp.Rules(players=3, pot_limit=40)


def test_an_interrupted_solve_ends_as_an_unbroken_one_does_on_any_threads(tmp_path):
    def interrupt(share, note):
        os.kill(os.getpid(), signal.SIGINT)

    unbroken = solve(LARGE, steps=600_000, threads=1)
    begun = solve(LARGE, steps=520_000, threads=2, out=tmp_path)
    assert 32 < begun.iterations < unbroken.iterations  # the league has a past version by then
    with pytest.raises(KeyboardInterrupt, match="carries on"):
        solve(LARGE, steps=600_000, threads=2, out=tmp_path, report=interrupt)
    assert solve(LARGE, steps=600_000, threads=3, out=tmp_path).iterations == unbroken.iterations
    np.testing.assert_equal(ta.load(tmp_path).tensors(), unbroken.agent.tensors())
    other = solve(LARGE, steps=600_000, threads=1, seed=1).agent
    assert not np.array_equal(other.layers[0][0], unbroken.agent.layers[0][0])


def test_stored_work_is_carried_on_whatever_pretrained_is_now(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "data" / "self_play_v2", tmp_path / "s")
    carried_on = solve(LARGE, steps=50_000, threads=1, out=folder)
    assert carried_on.agent.widths == (4,) != ta.load("pretrained", LARGE).widths
    assert carried_on.iterations > 1


def test_work_that_was_begun_by_another_method_is_carried_on_by_that(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("teenpatti_agents.solver.solving.SMALL_POT", 64)
        before = solve(LARGE, steps=2000, threads=1, out=tmp_path)
    after = solve(LARGE, steps=20_000, threads=1, out=tmp_path)
    assert type(after.agent) is type(before.agent) and after.iterations > before.iterations


@pytest.mark.slow
def test_it_is_far_harder_to_beat_than_the_network_that_it_starts_from():
    rules = tp.Rules(players=2, pot_limit=40, ranks=5, variant="999", stake_limit=2, blind_limit=1)
    start = exploitability(ta.load("pretrained", rules), rules)
    assert exploitability(solve(rules, steps=10_000_000).agent, rules) < start / 2


@pytest.mark.slow
def test_the_command_needs_no_pytorch_and_ends_with_an_attack(tmp_path):
    code = """
import sys
from teenpatti_agents.cli import main
assert main("solve --players 4 --pot-limit 300 --minutes 0.05 --out s --json s.json".split()) == 0
assert "torch" not in sys.modules
"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "guarantees no equilibrium" in done.stdout and "lower bound" in done.stdout
    figures = json.loads((tmp_path / "s.json").read_text())
    assert not figures["exact"] and figures["low"] < figures["exploitability"] < figures["high"]
    assert ta.evaluate(tmp_path / "s", "random", deals=1000).low > 0
