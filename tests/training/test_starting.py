"""Training from a saved network, and over random rules."""

import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_agents import load
from teenpatti_agents.cli import main
from teenpatti_agents.learners.random_rules import COVERED, TABLE_SIZES, random_tables
from teenpatti_agents.policies.network import bounds_of
from teenpatti_agents.ranges.hands import KNOTS
from teenpatti_agents.ranges.openings import Openings
from teenpatti_agents.storage.agents import save_agent
from teenpatti_agents.training import Settings, train
from teenpatti_env.variants import VARIANTS

from .helpers import quick, same_state

DATA = Path(__file__).parents[1] / "data"
ONE_STEP = {"steps": 1, "learning_rate": 1e-9, "threads": 1, "hands_per_update": 64}
ONE_STEP |= {"opponents": ("tight",)}


def distance(one, other, rules=None):
    """The mean total variation between two agents, in the first one's play."""
    tables, rng, apart = tp.Tables(300, rules, seed=0), np.random.default_rng(0), []
    turn = tables.reset()
    for _ in range(20):
        own, theirs = (x.probabilities(turn.observation, turn.action_mask) for x in (one, other))
        apart.append(abs(own - theirs).sum(axis=1).mean() / 2)
        turn = tables.step(tp.sample_actions(own, rng))
    return np.mean(apart)


def test_a_run_from_pretrained_starts_by_playing_as_it_does(tmp_path):
    rules = tp.Rules(players=3, pot_limit=100)
    started = load(train(rules, Settings(start_from="pretrained", **ONE_STEP), tmp_path))
    assert distance(load("pretrained", rules), started, rules) < 1e-3


@pytest.mark.parametrize("algo", ["selfplay", "maskable-ppo"])
def test_a_network_trained_by_ppo_goes_on_by_ppo(algo, tmp_path):
    source = load(DATA / "run_v1").sharpened(500)
    save_agent(tmp_path, source, tp.Rules())
    settings = Settings(start_from=tmp_path, algo=algo, **ONE_STEP)
    started = load(train(None, settings, tmp_path / "run"))
    assert distance(source, started) < 1e-3 < distance(source, load("random")) / 10


@pytest.mark.slow
def test_ppo_starts_from_a_network_of_buckets_by_imitating_it(tmp_path):
    settings = Settings(start_from="pretrained", method="ppo", **ONE_STEP)
    source, started = load("pretrained"), load(train(None, settings, tmp_path))
    assert distance(source, started) < distance(source, load("random")) / 3


@pytest.mark.parametrize("even", [False, True])
def test_a_run_keeps_the_kind_of_buckets_of_an_attacker_that_it_starts_from(even, tmp_path):
    source = replace(load("pretrained"), bounds=bounds_of(KNOTS, even))
    save_agent(tmp_path, source.refined(8), tp.Rules())
    settings = Settings(start_from=tmp_path, **ONE_STEP)
    train(None, settings, tmp_path / "run")
    started = load(train(None, replace(settings, steps=2), tmp_path / "run", resume=True))
    assert started.even_buckets == even
    assert distance(source, started) < 1e-3


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--from", "odds"], "odds is not"),
        (["--from", "nowhere"], "nowhere"),
        (["--from", "pretrained", "--hidden", "8"], "hidden"),
        (["--from", str(DATA / "run_v1"), "--method", "ranges"], "method ppo"),
        (["--random-rules", "--method", "ppo"], "by ranges"),
        (["--small-pots", "--method", "ppo"], "by ranges"),
        (["--unilateral", "--method", "ppo"], "by ranges"),
        (["--tree-budget", "700", "--method", "ppo"], "by ranges"),
        (["--tree-budget", "0"], "tree_budget"),
        (["--house-rules-only"], "needs random_rules"),
        (["--small-pots", "--from", "pretrained"], "without small_pots"),
        (["--no-small-pots", "--from", "pretrained", "--preset", "three_way"], "with small_pots"),
    ],
)
def test_what_cannot_be_started_from_is_refused(flags, cause, tmp_path, capsys):
    assert main(["train", *flags, "--out", str(tmp_path / "run")]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_a_run_from_another_resumes_without_it_and_its_command_repeats_it(tmp_path):
    source = train(None, quick(steps=2000), tmp_path / "source")
    whole = train(None, quick(start_from=source, steps=6000), tmp_path / "whole")
    command = shlex.split(json.loads((whole / "agent.json").read_text())["command"])
    assert main([*command[1:], "--out", str(tmp_path / "again"), "--no-evaluation"]) == 0
    parts = train(None, quick(start_from=source, steps=2000), tmp_path / "parts")
    source.rename(tmp_path / "gone")
    flags = ["--resume", "--steps", "6000", "--out", str(parts), "--no-evaluation"]
    assert main(["train", *flags]) == 0
    assert same_state(whole, parts)
    assert same_state(whole, tmp_path / "again")


def test_random_tables_fill_the_range_that_an_agent_says_it_covers():
    rng = np.random.default_rng(0)
    tables = [each for _ in range(1500) for each in random_tables(TABLE_SIZES, rng)]
    for name, (low, high) in COVERED.items():
        drawn = {getattr(each, name) for each in tables} - {None}
        unit = tp.Rules().boot if name == "chips" else 1
        assert low * unit <= min(drawn) <= 1.1 * low * unit
        assert 0.9 * high * unit <= max(drawn) <= high * unit


def test_random_tables_have_every_variant():
    rng = np.random.default_rng(0)
    assert {random_tables([3], rng)[0].variant for _ in range(200)} == set(VARIANTS)


@pytest.mark.filterwarnings("error")
def test_a_run_trains_on_each_of_its_variants_and_the_agent_knows_it(tmp_path, monkeypatch):
    wild, dealt, deal = ("ak47", "lowest_joker"), set(), Openings.deal
    monkeypatch.setattr(Openings, "deal", lambda *all: dealt.add(all[0].rules) or deal(*all))
    rules = [tp.Rules(variant=name, pot_limit=40) for name in wild]
    run = train(rules[0], quick(steps=20_000, variants=wild), tmp_path / "run")
    assert dealt == set(rules)
    agent = load(run, rules[1])
    first, second = (tp.Tables(1, each, seed=0).reset().observation for each in rules)
    assert (agent.at_knots(first) != agent.at_knots(second)).any()
    with pytest.warns(UserWarning, match="not trained on variant=joker,"):
        load(run, replace(rules[0], variant="joker"))

    with pytest.raises(ValueError, match="variants must include variant, which is classic"):
        train(None, quick(variants=wild), tmp_path / "classic")
    with pytest.raises(ValueError, match="variants needs selfplay by ranges"):
        train(rules[0], quick(variants=wild, method="ppo"), tmp_path / "ppo")
    with pytest.raises(ValueError, match="variants cannot go with random_rules"):
        quick(variants=wild, random_rules=True)
    with pytest.raises(ValueError, match="ak48"):
        quick(variants=["ak48"])


def test_random_tables_can_leave_the_presets_out():
    def standard(presets):
        rng = np.random.default_rng(0)
        tables = [each for _ in range(20) for each in random_tables(TABLE_SIZES, rng, presets)]
        return np.mean([each.pot_limit == tp.Rules().pot_limit for each in tables])

    assert standard(presets=False) < 0.05 < 0.4 < standard(presets=True)


@pytest.mark.slow
def test_a_run_over_random_rules_reads_the_rules_and_resumes_alike(tmp_path):
    whole = train(None, quick(random_rules=True, steps=30_000), tmp_path / "whole")
    parts = train(None, quick(random_rules=True, steps=1), tmp_path / "parts")
    assert same_state(
        train(None, quick(random_rules=True, steps=30_000), parts, resume=True), whole
    )
    read = np.zeros(tp.OBSERVATION_SIZE, np.float32)
    read[load(whole).inputs] = 1
    rules = tp.fields(read).rules
    assert all((rules.players, rules.pot_limit, rules.variant, rules.chips, rules.blind_limit))
    assert not rules.hands
