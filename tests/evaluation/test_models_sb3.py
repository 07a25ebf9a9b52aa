import pickle
import zipfile

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO

import teenpatti_env as tp
from teenpatti_agents import evaluate, load

from .helpers import ODDS, refusal


def saved(folder, algorithm, game="TeenPatti-v0", policy="MlpPolicy", **settings):
    model = algorithm(policy, gymnasium.make(game), seed=0, device="cpu", **settings)
    model.save(folder / "model.zip")
    return model, str(folder / "model.zip")


@pytest.fixture(scope="module")
def turn():
    tables, rng = tp.Tables(300, seed=0), np.random.default_rng(0)
    turn = tables.reset()
    for _ in range(12):
        turn = tables.step(tp.sample_actions(turn.action_mask * [0.1, 2, 1, 0, 1, 3, 1, 1], rng))
    assert turn.action_mask[:, tp.Action.REFUSE].any()
    return turn.observation, turn.action_mask


def substitute(mask):
    return next(a for a in (tp.Action.CHAAL, tp.Action.LOOK, tp.Action.REFUSE) if mask[a])


def test_a_masked_model_plays_its_masked_distribution(tmp_path, turn):
    model, path = saved(tmp_path, MaskablePPO)
    own = model.policy.get_distribution(torch.from_numpy(turn[0]), turn[1]).distribution.probs
    agent = pickle.loads(pickle.dumps(load(path)))
    np.testing.assert_allclose(agent.probabilities(*turn), own.detach(), atol=1e-6)
    assert evaluate(agent, ODDS, deals=200).high < 0


def test_an_unmasked_models_illegal_actions_are_substituted_as_in_training(tmp_path, turn):
    model, path = saved(tmp_path, PPO)
    own = model.policy.get_distribution(torch.from_numpy(turn[0])).distribution.probs
    expected = np.zeros(turn[1].shape)
    for (row, action), chance in np.ndenumerate(own.detach().numpy()):
        expected[row, action if turn[1][row, action] else substitute(turn[1][row])] += chance
    np.testing.assert_allclose(load(path).probabilities(*turn), expected, atol=1e-6)


def test_dqn_plays_greedily(tmp_path, turn):
    model, path = saved(tmp_path, DQN, buffer_size=10)
    best = model.q_net(torch.from_numpy(turn[0])).argmax(dim=1).tolist()
    played = [a if mask[a] else substitute(mask) for a, mask in zip(best, turn[1], strict=True)]
    np.testing.assert_array_equal(load(path).probabilities(*turn), np.eye(8)[played])


def test_other_zips_are_refused(tmp_path, capsys):
    assert "its spaces differ" in refusal(
        capsys, "evaluate", saved(tmp_path, PPO, "CartPole-v1")[1]
    )
    path = saved(tmp_path, RecurrentPPO, policy="MlpLstmPolicy")[1]
    assert "recurrent" in refusal(capsys, "evaluate", path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("notes.txt", "")
    assert "not a Stable-Baselines3 model" in refusal(capsys, "evaluate", path)
    (tmp_path / "model.zip").write_text("text")
    assert "damaged" in refusal(capsys, "evaluate", path)
