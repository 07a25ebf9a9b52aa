"""A Stable-Baselines3 `VecEnv` directly on `Tables`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..checks import require
from ..core.tables import Flags, Floats
from ..envs.single_seat import Opponents, SingleSeat
from ..rules import Rules, resolve
from ..seeds import Seed
from ..spaces import ActionSpace, OnIllegal, vector_space

require("stable_baselines3", "train")
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices  # noqa: E402

__all__ = ["TeenPattiVecEnv"]


class TeenPattiVecEnv(VecEnv):
    """`count` copies of `TeenPatti-v0`, stepped together, with masks for MaskablePPO."""

    render_mode = None

    def __init__(
        self,
        count: int,
        rules: Rules | str | None = None,
        *,
        opponents: Opponents = "textbook",
        seed: Seed = None,
        on_illegal: OnIllegal = "substitute",
        **overrides: Any,
    ) -> None:
        self.rules = resolve(rules, overrides)
        self._tables = SingleSeat(count, self.rules, opponents, on_illegal, seed)
        super().__init__(count, vector_space(), ActionSpace())

    def reset(self) -> Floats:
        self._tables.restart(np.arange(self.num_envs), seed=self._seeds[0])
        self._reset_seeds()
        return self._tables.observe()

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Flags, list[dict[str, Any]]]:
        seats = self._tables.seat.tolist()
        stepped, observation, final = self._tables.step_and_restart(self._actions)
        infos: list[dict[str, Any]] = [
            {"seat": seat, "illegal_action": illegal}
            for seat, illegal in zip(seats, stepped.illegal.tolist(), strict=True)
        ]
        for row, last in zip(np.flatnonzero(stepped.terminated).tolist(), final, strict=True):
            infos[row]["terminal_observation"] = last
        return observation, stepped.rewards.astype(np.float32), stepped.terminated, infos

    def action_masks(self) -> Flags:
        return self._tables.action_mask.astype(np.bool_)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(self._rows(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"the tables have no method {method_name!r}, only action_masks")
        return list(self.action_masks()[self._rows(indices)])

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False] * len(self._rows(indices))

    def close(self) -> None:
        """There is nothing to release."""

    def _rows(self, indices: VecEnvIndices) -> Sequence[int]:
        return list(self._get_indices(indices))
