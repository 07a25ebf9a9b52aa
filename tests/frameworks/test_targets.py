"""With no discount, what each example learns from must be the acting seat's own payoff."""

import numpy as np
import pytest

import teenpatti_env as tp
from examples import sb3_dqn, sb3_maskable_ppo, sb3_ppo, tianshou_ppo, torchrl_ppo
from teenpatti_env.envs.aec import TeenPattiEnv

pytestmark = pytest.mark.filterwarnings("ignore:an illegal action", "ignore:PettingZoo in TorchRL")


@pytest.mark.parametrize("example", [sb3_maskable_ppo, sb3_ppo])
def test_sb3_ppo_learns_from_each_seats_own_payoff(example, ledger, monkeypatch):
    model = example.make(tp.Rules(), seed=1)
    monkeypatch.setattr(model, "train", lambda: None)  # it would flatten the buffer
    model.learn(1)
    ledger.assert_targets_are_payoffs(model.rollout_buffer.returns)


def test_sb3_dqn_bootstraps_along_one_seats_decisions_to_its_own_payoff(ledger):
    buffer = sb3_dqn.make(tp.Rules(), seed=1).learn(200).replay_buffer
    going_on = np.flatnonzero(buffer.dones[:199, 0] == 0)
    assert np.array_equal(buffer.next_observations[going_on], buffer.observations[going_on + 1])
    targets = buffer.rewards[:200].copy()
    for step in going_on[::-1]:
        targets[step] += targets[step + 1]
    ledger.assert_targets_are_payoffs(targets)


def test_tianshou_learns_from_each_seats_own_payoff(ledger):
    ppo, collector = tianshou_ppo.make(tp.Rules(), seed=1)
    collector.collect(n_step=512)
    batch, rows = collector.buffer.sample(0)
    targets = ppo._preprocess_batch(batch, collector.buffer, rows).returns.numpy()
    ledger.assert_targets_are_payoffs(targets.reshape(tianshou_ppo.TABLES, -1).T)


def test_torchrl_learns_from_each_seats_own_payoff(monkeypatch):
    seats, payoffs, step = [], [], TeenPattiEnv.step

    def noted(env, action):
        seats.append(env.game.seat)
        step(env, action)
        if env.game.over:
            won = env.view("player_0").winnings
            payoffs.extend(won[seat] / env.rules.boot for seat in seats[len(payoffs) :])

    monkeypatch.setattr(TeenPattiEnv, "step", noted)
    decisions = torchrl_ppo.collect(*torchrl_ppo.make(tp.Rules(), seed=1), steps=150)
    targets = np.empty(150)
    targets[np.argsort(seats, kind="stable")] = decisions["value_target"][:, 0].numpy()
    assert len(payoffs) > 120
    assert set(seats) == {0, 1, 2, 3}
    np.testing.assert_allclose(targets[: len(payoffs)], payoffs, atol=1e-3)
