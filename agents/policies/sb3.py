"""A Stable-Baselines3 `.zip` as an agent. It is a pickle, so loading one runs its code."""

import re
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
from .normalisation import Normalisation, normalisation_of

_NAME = re.compile(r"(.*\.zip)(?:\+(.+))?", re.IGNORECASE | re.DOTALL)


class Sb3Model:
    def __init__(self, policy: Any, name: str, normalisation: Normalisation | None) -> None:
        self.policy, self.name, self.normalisation = policy, name, normalisation

    def probabilities(self, observation: ArrayLike, action_mask: ArrayLike) -> Floats:
        observation, action_mask = checked_batch(observation, action_mask)
        if self.normalisation:
            observation = self.normalisation(observation)
        probabilities = self._probabilities(observation, action_mask)
        # As in `TeenPatti-v0`, where a model that takes no mask was trained.
        illegal = (probabilities * (action_mask == 0)).sum(axis=1)
        probabilities *= action_mask != 0
        probabilities[np.arange(len(probabilities)), substitutes(action_mask)] += illegal
        return probabilities

    def _probabilities(self, observation: Floats, action_mask: Masks) -> Floats:
        import torch
        from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

        if not hasattr(self.policy, "get_distribution"):  # DQN, its kin and ARS play greedily
            best = self.policy.predict(observation, deterministic=True)[0]
            return np.array(best[:, None] == np.arange(ACTIONS), np.float32)
        masks = [action_mask != 0] if isinstance(self.policy, MaskableActorCriticPolicy) else []
        with torch.no_grad():
            answer = self.policy.get_distribution(torch.from_numpy(observation), *masks)
            return np.array(answer.distribution.probs.numpy(), np.float32)


def model_files(name: str) -> list[Path]:
    """The files in `model.zip` or `model.zip+statistics.pkl`. Empty for any other name."""
    found = _NAME.fullmatch(name)
    return [Path(part) for part in found.groups() if part] if found else []


def load_model(name: str, statistics: Any = None) -> Sb3Model:
    """Only the policy is built: a whole model would allocate buffers and reseed NumPy."""
    path, *named = model_files(name)
    if named and statistics is not None:
        raise ValueError(f"{name} already names its statistics")
    if not path.is_file():
        raise ValueError(f"{path} is missing")
    if not zipfile.is_zipfile(path):
        raise ValueError(f"{path} is damaged: it is not a zip file")
    require("sb3_contrib", "train")
    from sb3_contrib.ars.policies import ARSPolicy
    from stable_baselines3.common.save_util import load_from_zip_file

    try:
        loaded: Any = load_from_zip_file(path, device="cpu")
        data, weights = loaded[0], loaded[1]["policy"]
        spaces = data["observation_space"], data["action_space"]
    except Exception as error:  # unpickling can raise anything
        raise ValueError(f"{path} is not a Stable-Baselines3 model: {error!r:.200}") from error
    _check_spaces(path, *spaces)
    try:
        schedule = [] if issubclass(data["policy_class"], ARSPolicy) else [_no_learning]
        policy = data["policy_class"](*spaces, *schedule, **data["policy_kwargs"])
        policy.load_state_dict(weights)
    except Exception as error:  # the policy's class may be the user's own
        raise ValueError(f"the policy in {path} cannot be rebuilt: {error!r:.200}") from error
    if hasattr(policy, "lstm_actor"):
        raise ValueError(f"{path} is recurrent, and an agent may keep no memory between calls")
    policy.set_training_mode(False)
    return Sb3Model(policy, name, normalisation_of(path, data, named[0] if named else statistics))


def _check_spaces(path: Path, observations: Any, actions: Any) -> None:
    shape, size = observations.shape or (), tp.OBSERVATION_SIZE
    our_actions = getattr(actions, "n", None) == ACTIONS
    if our_actions and shape == (size,):
        return
    if our_actions and shape and shape[-1] % size == 0 and np.prod(shape) > size:
        raise ValueError(
            f"{path} was trained on stacks of {np.prod(shape) // size} frames,"
            " and an agent may keep no memory between calls"
        )
    raise ValueError(
        f"{path} does not fit TeenPatti-v0: its spaces differ. It has observations of shape"
        f" {shape or type(observations).__name__} and actions {actions},"
        f" not ({size},) and Discrete({ACTIONS})"
    )


def _no_learning(progress: float) -> float:
    return 0.0
