"""What the rules decide, and the flags that overrule them."""

import json
import shlex
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import teenpatti_env as tp
from teenpatti_agents import load, shipped
from teenpatti_agents.cli import main
from teenpatti_agents.cli.flags import parse
from teenpatti_agents.cli.train import Flags
from teenpatti_agents.learners.attacker import learn_to_attack
from teenpatti_agents.storage.agents import describe
from teenpatti_agents.storage.runs import EARLIER_SETTINGS, read_plan
from teenpatti_agents.training import Settings, train

from .helpers import QUICK_FLAGS, quick, same_state

STACKS = tp.Rules(players=2, pot_limit=None, chips=500)  # of 50 boots


@pytest.mark.parametrize(
    ("rules", "settings", "small_pots", "tree_budget"),
    [
        (tp.Rules(), {}, False, None),
        (tp.Rules.preset("heads_up"), {}, True, None),
        (tp.Rules.preset("three_way"), {}, True, None),
        (tp.Rules(chips=80), {}, True, None),
        (tp.Rules(chips=80), {"table_sizes": (4, 5)}, False, None),
        (tp.Rules.preset("app"), {}, False, 700),
        (tp.Rules(blind_limit=None), {}, False, 700),
        (tp.Rules(blind_limit=1000), {}, False, 700),
        (tp.Rules(blind_limit=None, pot_limit=64), {}, False, None),
        (STACKS, {}, False, None),
        (STACKS, {"table_sizes": (2, 7)}, False, 700),
        (tp.Rules.preset("heads_up"), {"random_rules": True}, False, 700),
        (tp.Rules.preset("heads_up"), {"method": "ppo"}, False, None),
        (tp.Rules.preset("match", reward="win"), {}, False, None),
        (tp.Rules.preset("app"), {"small_pots": True, "tree_budget": None}, True, None),
        (tp.Rules.preset("heads_up"), {"small_pots": False, "tree_budget": 9}, False, 9),
    ],
)
def test_the_rules_decide_what_the_settings_leave_open(rules, settings, small_pots, tree_budget):
    decided = Settings(**settings).for_rules(rules)
    assert (decided.small_pots, decided.tree_budget) == (small_pots, tree_budget)


@pytest.mark.parametrize(
    ("rules", "budget"),
    [
        (tp.Rules.preset("app"), 0),
        (tp.Rules.preset("match"), 0),
        (tp.Rules(4, 10, 9999), 700),
    ],
)
def test_an_attacker_has_a_budget_only_where_memory_would_run_out(rules, budget, monkeypatch):
    monkeypatch.setattr("teenpatti_agents.learners.attacker.timed_update", lambda *given: None)
    effort = Settings(threads=1)
    with closing(learn_to_attack(load("tight"), rules, effort, load("pretrained"))) as updates:
        attacker, _ = next(updates)
    assert attacker.__self__.budget == budget


@pytest.mark.parametrize("name", shipped.PRETRAINED)
def test_a_shipped_agents_command_chooses_as_its_run_did(name):
    details = describe(Path(shipped.__file__).with_name(name)).details
    flags = parse("train", Flags, shlex.split(details["command"])[2:])
    chosen = flags.settings(Settings()).for_rules(flags.rules())
    then = EARLIER_SETTINGS | details["settings"]
    assert (chosen.small_pots, chosen.tree_budget) == (then["small_pots"], then["tree_budget"])


@pytest.mark.parametrize(
    ("flags", "chosen"),
    [
        ("--pot-limit 16", (True, None)),
        ("--pot-limit 16 --no-small-pots --tree-budget 50", (False, 50)),
        ("--pot-limit 200", (False, 700)),
        ("--pot-limit 200 --small-pots --tree-budget none", (True, None)),
    ],
)
def test_the_choices_are_stored_and_the_recorded_command_repeats_them(flags, chosen, tmp_path):
    def run(folder, *words):
        assert main(["train", *words, "--out", str(tmp_path / folder), "--no-evaluation"]) == 0
        return tmp_path / folder

    first = run("first", *QUICK_FLAGS, *flags.split(), "--players", "2", "--steps", "1")
    stored = json.loads((first / "run.json").read_text())["settings"]
    assert (stored["small_pots"], stored["tree_budget"]) == chosen
    assert load(first).even_buckets == chosen[0]
    assert same_state(first, run("again", *shlex.split(describe(first).details["command"])[2:]))


def test_a_run_from_before_the_rules_decided_resumes_as_it_was(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "data" / "run_v3", tmp_path / "run")
    steps = describe(folder).details["steps"]
    train(None, quick(hidden=(4,), steps=steps + 1), folder, resume=True)
    rules, settings = read_plan(folder, Settings)
    assert Settings().for_rules(rules).small_pots
    assert not settings.small_pots and not load(folder).even_buckets


def test_a_run_resumes_though_it_has_other_inputs_than_a_new_one_and_no_exploiter(
    tmp_path, monkeypatch
):
    # A new run picks its inputs from a sample of tables, which here has fewer rules that vary.
    sample = "teenpatti_agents.learners.selfplay.random_tables"
    monkeypatch.setattr(sample, lambda sizes, rng: [tp.Rules(players=each) for each in sizes])
    folder = shutil.copytree(Path(__file__).parents[1] / "data" / "run_v3_random", tmp_path / "run")
    before, (rules, settings) = load(folder), read_plan(folder, Settings)
    new = load(train(rules, settings, tmp_path / "new"))
    assert len(new.inputs) != len(before.inputs)
    after = load(train(None, replace(settings, steps=2000), folder, resume=True))
    assert describe(folder).details["steps"] >= 2000
    assert after.inputs.tolist() == before.inputs.tolist()
    assert 0 < abs(after.layers[1][0] - before.layers[1][0]).max() < 0.1


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="others do not enforce the cap")
@pytest.mark.parametrize(
    "flags", ["--players 7 --pot-limit 65536 --blind-limit none", "--preset app"]
)
def test_a_run_in_deep_pots_fits_in_6_gb(flags, tmp_path):
    words = [sys.executable, "-m", "teenpatti_agents", "train", "--out", str(tmp_path)]
    words += f"{flags} --from pretrained --steps 50000 --threads 1 --no-evaluation".split()
    subprocess.run(["bash", "-c", f"ulimit -v {6 << 20} && {shlex.join(words)}"], check=True)
