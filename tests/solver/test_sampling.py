"""The sampled method, against exact figures wherever there are any."""

import json
import os
import signal
import time
from dataclasses import replace

import numpy as np
import pytest

import teenpatti_agents as ta
import teenpatti_env as tp
from teenpatti_agents import shipped
from teenpatti_agents.cli import main
from teenpatti_agents.policies.abstraction import keys_of
from teenpatti_agents.policies.network import Network
from teenpatti_agents.policies.sampled import SampledStrategy
from teenpatti_agents.policies.tabular import Strategy
from teenpatti_agents.ranges.openings import Openings
from teenpatti_agents.solver import exploitability, regrets, solve
from teenpatti_agents.training import Settings, train
from teenpatti_env.variants import VARIANTS

THREE = tp.Rules(players=3, ranks=3, pot_limit=8)
FLAGS = ["--players", "3", "--ranks", "3", "--pot-limit", "8"]


def sampled(rules, steps=20_000, **options):
    return solve(rules, steps=steps, threads=1, **options)


def questions(rules, steps=12):
    """From random play, so that many of them are off any solution's path."""
    tables, rng = tp.Tables(200, rules, seed=0), np.random.default_rng(0)
    turns = [tables.reset()]
    for _ in range(steps):
        turns.append(tables.step(tp.sample_actions(turns[-1].action_mask, rng)))
    return [
        np.concatenate([getattr(x, name) for x in turns]) for name in ("observation", "action_mask")
    ]


@pytest.mark.parametrize(
    "rules", [THREE, tp.Rules(players=2, pot_limit=8, variant="ak47", tie="caller_loses")]
)
def test_sampling_comes_near_an_equilibrium(rules):
    short, long = (exploitability(sampled(rules, steps).agent, rules) for steps in (5000, 500_000))
    assert long < 0.04 < short < exploitability(ta.load("random"), rules)


def test_threads_share_one_table():
    solution = solve(THREE, steps=500_000, threads=3)
    assert exploitability(solution.agent, THREE) < 0.08


def test_threads_never_deal_stacks_at_the_same_tables_at_once(monkeypatch):
    dealing, overlaps, deal = [], [], Openings.deal

    def slowly(openings, count, rng):
        overlaps.append(openings in dealing)
        dealing.append(openings)
        time.sleep(0.1)
        dealt = deal(openings, count, rng)
        dealing.remove(openings)
        return dealt

    monkeypatch.setattr(Openings, "deal", slowly)
    solve(replace(THREE, chips=50), steps=5000, threads=3)
    assert len(overlaps) > 3 and not any(overlaps)


def test_a_seed_decides_the_solution_on_one_thread():
    one, again, other = (sampled(THREE, seed=seed).agent.table for seed in (1, 1, 2))
    assert np.array_equal(one, again) and not np.array_equal(one, other)


@pytest.mark.parametrize("locked", [{}, {0: "tight"}], ids=["whole", "locked"])
@pytest.mark.parametrize(
    "rules",
    [
        *(tp.Rules(players=2 + place % 6, variant=name) for place, name in enumerate(VARIANTS)),
        *map(tp.Rules.preset, ("app", "match", "freezeout")),
        tp.Rules(players=2, pot_limit=65_536, stake_limit=1, blind_limit=None),
        tp.Rules(players=3, chips=15, hands=3, reward="win", suits_break_ties=True),
    ],
    ids=str,
)
def test_any_rules_give_an_agent_that_always_has_a_legal_answer(rules, locked):
    agent, (observation, mask) = sampled(rules, 5000, locked=locked).agent, questions(rules)
    answers = agent.probabilities(observation, mask)
    assert answers.sum(axis=1) == pytest.approx(1, abs=1e-5) and not answers[mask == 0].any()
    assert answers[mask[:, tp.Action.LOOK] == 1, tp.Action.PACK].mean() < 0.01


def test_the_exact_method_is_picked_where_it_has_the_time():
    small, large = tp.Rules(players=2, pot_limit=8, ranks=4), tp.Rules(players=2, pot_limit=64)
    assert type(solve(small, minutes=1).agent) is Strategy
    assert type(solve(large, minutes=0.001).agent) is Network


def test_regrets_are_kept_in_small_pots_from_a_spot_and_with_a_lock():
    large = tp.Rules(players=3, pot_limit=33)
    view = tp.position(large, seat=1, moves=["0 chaal"])
    for rules, more in (THREE, {}), (large, {"start": view}), (large, {"locked": {0: "tight"}}):
        assert type(sampled(rules, 100, **more).agent) is SampledStrategy
    assert type(sampled(large, 100).agent) is Network


def test_each_key_divides_the_nodes_of_the_one_before():
    keys = keys_of(*questions(tp.Rules.preset("match"), 30), by_place=False)
    counts = [len(np.unique(level)) for level in keys.T]
    assert counts == sorted(set(counts))
    assert counts == [len(np.unique(keys[:, : level + 1], axis=0)) for level in range(5)]


def test_the_keys_are_those_that_stored_solutions_hold():
    keys = keys_of(*questions(tp.Rules.preset("match", stake_limit=8), 30), by_place=True)
    assert keys.sum(axis=0).tolist() == [
        16042963745664111895,
        7167183228605709633,
        6817736083346704928,
        6705774192679573333,
        15696590207422632153,
    ]


def test_a_full_table_of_regrets_goes_on_with_the_keys_that_it_has(monkeypatch):
    monkeypatch.setattr(regrets, "MOST_ROWS", 30)
    agent = sampled(THREE, 100_000).agent
    assert len(agent.keys) == 30
    assert exploitability(agent, THREE) < exploitability(ta.load("random"), THREE) / 2


def test_an_interrupted_solve_carries_on_to_the_same_solution(tmp_path):
    def interrupt(share, note):
        os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt, match="carries on"):
        sampled(THREE, 400_000, out=tmp_path, report=interrupt)
    shares = []
    solution = sampled(THREE, 400_000, out=tmp_path, report=lambda share, _: shares.append(share))
    assert 0.5 < shares[0] < 1
    assert exploitability(solution.agent, THREE) < 0.05
    assert np.array_equal(ta.load(tmp_path).table, solution.agent.table)


def test_the_command_ends_with_the_exploitability_and_its_result_is_an_agent(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    assert main(["solve", *FLAGS, "--minutes", "0.002", "--out", "s", "--json", "s.json"]) == 0
    assert "CFR guarantees no equilibrium" in capsys.readouterr().out
    figures = json.loads((tmp_path / "s.json").read_text())
    assert figures["exact"] is True
    assert figures["exploitability"] == pytest.approx(exploitability(ta.load("s"), THREE), abs=1e-6)
    assert main(["evaluate", "s", "--against", "random", "--deals", "100"]) == 0
    assert main(["solve", "--resume", "--out", "s", "--minutes", "0.02", "--json", "t.json"]) == 0
    assert json.loads((tmp_path / "t.json").read_text())["iterations"] > figures["iterations"]


def test_a_solution_refuses_other_rules(tmp_path):
    agent, other = sampled(THREE, out=tmp_path).agent, replace(THREE, pot_limit=10)
    with pytest.raises(ValueError, match="pot_limit=8"):
        ta.load(tmp_path, other)
    with pytest.raises(ValueError, match="other than the one"):
        agent.probabilities(*questions(other))


@pytest.mark.slow
def test_training_from_a_solution_starts_as_its_imitation(tmp_path):
    rules = tp.Rules.preset("heads_up")
    agent, asked = sampled(rules, 100_000, out=tmp_path / "solved").agent, questions(rules)
    settings = Settings(steps=1, learning_rate=1e-9, start_from=tmp_path / "solved")
    taught, start = ta.load(train(rules, settings, tmp_path / "run")), shipped.general(agent.bounds)
    before, after = (
        abs(x.probabilities(*asked) - agent.probabilities(*asked)).mean() for x in (start, taught)
    )
    assert after < before / 2


@pytest.mark.slow
def test_an_attack_finds_most_of_a_solutions_exact_figure():
    rules = tp.Rules.preset("heads_up")
    agent = sampled(rules, 100_000).agent
    found = ta.exploit(agent, rules, method="both", steps=2_000_000, deals=50_000)
    assert found.high > 0.9 * exploitability(agent, rules) > 2 * (found.high - found.low)
