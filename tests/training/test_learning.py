import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import teenpatti_env as tp
from teenpatti_agents import compare, load
from teenpatti_agents.cli import main
from teenpatti_agents.evaluation import evaluate
from teenpatti_agents.learners.league import League
from teenpatti_agents.learners.maskable import Maskable
from teenpatti_agents.learners.ppo.rollout import RolloutWorker, advantages
from teenpatti_agents.ranges.levels import LEARNER
from teenpatti_agents.solver import exact_value, exploitability
from teenpatti_agents.training import Settings, train
from teenpatti_env.rules import MAX_PLAYERS

from .helpers import QUICK_FLAGS, WAYS, quick

SMALL = tp.Rules(players=2, pot_limit=12)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("way", "steps"), [("ranges", 1_500_000), ("ppo", 1_500_000), ("maskable-ppo", 100_000)]
)
def test_a_short_run_learns_to_beat_a_player_who_never_packs(way, steps, tmp_path):
    settings = Settings(**WAYS[way], steps=steps, opponents=("caller",), hidden=(32, 32), threads=1)
    agent = load(train(None, settings, tmp_path))
    before, after = (
        evaluate(a, load("caller"), tp.Rules(), deals=2000) for a in (load("random"), agent)
    )
    assert before.high < 0 < after.low


@pytest.mark.slow
@pytest.mark.parametrize(
    ("way", "cut"),
    [
        ({"steps": 2_000_000, "hands_per_update": 1024, "opponents": ()}, 10),
        ({"steps": 600_000, "method": "ppo"}, 2),
    ],
    ids=["ranges", "ppo"],
)
def test_self_play_grows_less_exploitable_and_logs_it(way, cut, tmp_path):
    settings = Settings(**way, hidden=(32, 32), exploitability_every=60, threads=1)
    folder = train(SMALL, settings, tmp_path)
    logged = json.loads((folder / "agent.json").read_text())["curve"][-1]["exploitability"]
    assert logged == pytest.approx(exploitability(load(folder), SMALL), abs=1e-4)
    assert logged < exploitability(load("random"), SMALL) / cut
    events = EventAccumulator(str(folder / "tensorboard")).Reload()
    assert events.Scalars("exploitability")[-1].value == pytest.approx(logged, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        tp.Rules.preset("match", reward="win", chips=200, hands=3),
        tp.Rules.preset("freezeout", chips=100),
        tp.Rules(variant="joker", players=7),
    ],
    ids=["win", "freezeout", "joker"],
)
@pytest.mark.parametrize("way", [{}, WAYS["ppo"], WAYS["maskable-ppo"]], ids=["auto", "ppo", "sb3"])
def test_every_algorithm_learns_under_any_rules(way, rules, tmp_path):
    settings = quick(**way, opponents=("random",), learning_rate=0.01)
    trained = load(train(rules, replace(settings, steps=80_000), tmp_path / "trained"))
    untrained = load(train(rules, replace(settings, steps=1, learning_rate=1e-9), tmp_path / "not"))
    deals = 2000 if rules.hands == 1 else 300
    assert compare(trained, untrained, load("random"), rules, deals=deals).low > 0


def test_ranges_refuses_a_reward_that_is_not_chips(tmp_path):
    with pytest.raises(ValueError, match="reward=win needs ppo"):
        train(tp.Rules.preset("match", reward="win"), quick(method="ranges"), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("method", ["ranges", "ppo"])
def test_one_run_trains_several_table_sizes(method, tmp_path):
    network = load(train(None, quick(method=method, steps=2000, table_sizes=(2, 4, 7)), tmp_path))
    read = np.zeros(tp.OBSERVATION_SIZE, np.float32)
    read[network.inputs] = 1
    assert tp.fields(read).rules.players
    assert tp.fields(read).seats.seen.all()


def test_every_decision_is_credited_with_its_own_seats_payoff():
    worker = RolloutWorker(500, tp.Rules(), np.arange(3))
    rollout, _ = worker.play(load("random"), League([load("caller")], share=0.5), seed=0)
    values = np.random.default_rng(0).normal(size=len(rollout.player)).astype(np.float32)
    targets = values + advantages(rollout.player, values, worker.seating.earned, gae_lambda=1.0)
    whose = np.divmod(rollout.player, MAX_PLAYERS)
    assert targets == pytest.approx(worker.seating.earned[whose], abs=1e-4)
    assert (worker.seating.agent_at[whose] == LEARNER).all()
    assert (targets[rollout.action == tp.Action.PACK] <= -0.99).all()


def test_the_league_draws_most_often_whom_the_learner_does_worst_against():
    league = League([load(name) for name in ("random", "odds", "caller")], share=1.0)
    league.record(np.array([[50.0, -5, 20, 0, 0, 0], [10, 10, 10, 0, 0, 0]]))
    met = np.bincount(league.seat(20_000, 4, np.random.default_rng(0)).max(axis=1), minlength=4)
    assert met[2] > met[3] > met[1] > 0


def test_the_saved_network_plays_as_maskable_ppo_does():
    trainer = Maskable(tp.Rules(), quick(algo="maskable-ppo"), torch.device("cpu"))
    trainer.update(0, 0)
    tables = tp.Tables(50, seed=0)
    tables.reset()
    turn = tables.step(np.full(50, tp.Action.LOOK))
    theirs = trainer._model.policy.get_distribution(
        torch.tensor(turn.observation), turn.action_mask
    )
    ours = trainer.agent().probabilities(turn.observation, turn.action_mask)
    assert ours == pytest.approx(theirs.distribution.probs.detach().numpy(), abs=1e-5)


@pytest.mark.slow
def test_each_run_gets_a_new_folder_and_ends_with_its_evaluation(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    flags = ["train", "--steps", "1", "--preset", "heads_up", *QUICK_FLAGS]
    assert main([*flags, "--no-evaluation"]) == 0
    assert main(flags) == 0
    assert len(list((tmp_path / "runs").iterdir())) == 2
    assert "textbook" in capsys.readouterr().out


@pytest.mark.slow
def test_an_attacker_finds_most_of_the_exact_figure_and_is_marked_as_not_exact(tmp_path):
    flags = ["--players", "2", "--pot-limit", "12", "--attacker", "--steps", "1000000"]
    more = ["--threads", "1", "--deals", "20000", "--json", str(tmp_path / "found.json")]
    assert main(["exploit", "odds", *flags, *more]) == 0
    found, exact = (
        json.loads((tmp_path / "found.json").read_text()),
        exploitability(load("odds"), SMALL),
    )
    assert found["exact"] is False
    assert 0.8 * exact < found["low"] < exact


@pytest.mark.slow
def test_an_attacker_finds_most_of_the_exact_figure_against_a_trained_agent(tmp_path):
    settings = Settings(steps=1_000_000, hands_per_update=1024, hidden=(32, 32), threads=1)
    target, out = train(SMALL, settings, tmp_path / "run"), tmp_path / "attacker"
    flags = ["--attacker", "--steps", "2000000", "--threads", "1", "--deals", "10"]
    assert main(["exploit", str(target), *flags, "--out", str(out)]) == 0
    exact = exploitability(load(target), SMALL)
    assert 0.8 * exact < exact_value(load(out), load(target), SMALL) <= exact < 0.2
