"""A Stable-Baselines3 `.zip` as an agent. It is a pickle, so loading one runs its code."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.checks import require
from teenpatti_env.core.tables import Floats, Masks
from teenpatti_env.spaces import substitutes

from .checks import checked_batch


class Sb3Model:
    def __init__(self, policy: Any, name: str) -> None:
        self.policy, self.name = policy, name

    def probabilities(self, observation: ArrayLike, action_mask: ArrayLike) -> Floats:
        observation, action_mask = checked_batch(observation, action_mask)
        probabilities = self._probabilities(observation, action_mask)
        # As in `TeenPatti-v0`, where a model that takes no mask was trained.
        illegal = (probabilities * (action_mask == 0)).sum(axis=1)
        probabilities *= action_mask != 0
        probabilities[np.arange(len(probabilities)), substitutes(action_mask)] += illegal
        return probabilities

    def _probabilities(self, observation: Floats, action_mask: Masks) -> Floats:
        import torch
        from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

        if not hasattr(self.policy, "get_distribution"):  # DQN and its kin play greedily
            best = self.policy.predict(observation, deterministic=True)[0]
            return np.array(best[:, None] == np.arange(ACTIONS), np.float32)
        masks = [action_mask != 0] if isinstance(self.policy, MaskableActorCriticPolicy) else []
        with torch.no_grad():
            answer = self.policy.get_distribution(torch.from_numpy(observation), *masks)
            return np.array(answer.distribution.probs.numpy(), np.float32)


def load_model(path: Path, name: str) -> Sb3Model:
    """Only the policy is built: a whole model would allocate buffers and reseed NumPy."""
    if not path.is_file():
        raise ValueError(f"{path} is missing")
    if not zipfile.is_zipfile(path):
        raise ValueError(f"{path} is damaged: it is not a zip file")
    require("sb3_contrib", "train")
    from stable_baselines3.common.save_util import load_from_zip_file

    try:
        loaded: Any = load_from_zip_file(path, device="cpu")
        data, weights = loaded[0], loaded[1]["policy"]
        spaces = data["observation_space"], data["action_space"]
        policy = data["policy_class"](*spaces, _no_learning, **data["policy_kwargs"])
        policy.load_state_dict(weights)
    except Exception as error:  # unpickling can raise anything
        raise ValueError(f"{path} is not a Stable-Baselines3 model: {error!r:.200}") from error
    if spaces[0].shape != (tp.OBSERVATION_SIZE,) or getattr(spaces[1], "n", None) != ACTIONS:
        raise ValueError(f"{path} was not trained on TeenPatti-v0: its spaces differ")
    if hasattr(policy, "lstm_actor"):
        raise ValueError(f"{path} is recurrent, and an agent may keep no memory between calls")
    policy.set_training_mode(False)
    return Sb3Model(policy, name)


def _no_learning(progress: float) -> float:
    return 0.0
