"""The Gymnasium vector environment: many copies of `TeenPatti-v0` on one `Tables`."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ..actions import Action, IllegalAction
from ..checks import one_of, whole_numbers
from ..core.tables import Flags, Floats
from ..rules import Rules, resolve
from ..spaces import ActionSpace, OnIllegal, vector_space
from .single_seat import Opponents, SingleSeat, Stepped

_MODES = (AutoresetMode.NEXT_STEP.value, AutoresetMode.SAME_STEP.value)


class _Restarting(SingleSeat):
    def step_or_restart(self, actions: ArrayLike) -> Stepped:
        """Tables whose episode has ended ignore their action and start another."""
        if not self.tables.started or not self._ended.any():
            return self.step(actions)
        try:
            actions = whole_numbers("actions", actions, len(self.tables))
        except ValueError as error:
            raise IllegalAction(str(error)) from None
        # At a finished table a chaal moves nothing and earns nothing.
        ended, self._ended = self._ended, np.zeros_like(self._ended)
        try:
            stepped = self.step(np.where(ended, Action.CHAAL, actions))
        except IllegalAction:
            self._ended = ended
            raise
        self.restart(np.flatnonzero(ended))
        return stepped._replace(terminated=stepped.terminated & ~ended)


class SingleSeatVectorEnv(VectorEnv):
    """What `gymnasium.make_vec("TeenPatti-v0", n)` makes.

    `autoreset_mode` is Gymnasium's default, `NextStep`, or `SameStep`, which wastes no steps.
    """

    def __init__(
        self,
        num_envs: int = 1,
        rules: Rules | str | None = None,
        *,
        opponents: Opponents = "textbook",
        on_illegal: OnIllegal = "substitute",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: None = None,
        **overrides: Any,
    ) -> None:
        if render_mode is not None:
            raise ValueError("render_mode needs one table at a time: add vectorization_mode='sync'")
        one_of("autoreset_mode", getattr(autoreset_mode, "value", autoreset_mode), _MODES)
        self.rules = resolve(rules, overrides)
        self._tables = _Restarting(num_envs, self.rules, opponents, on_illegal)
        self._mode = AutoresetMode(autoreset_mode)
        self.num_envs = len(self._tables.tables)
        self.metadata = {"autoreset_mode": self._mode, "render_modes": []}
        self.single_observation_space = vector_space()
        self.single_action_space = ActionSpace()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """The options `deals` and `seat` apply to the first episode at every table."""
        options = options or {}
        if "reset_mask" in options:
            raise ValueError("reset_mask is not supported: these tables reset by themselves")
        rows = np.arange(self.num_envs)
        self._tables.restart(rows, options.get("deals"), options.get("seat"), seed)
        super().reset(seed=None if seed is None else int(seed))
        return self._tables.observe(), self._info(np.zeros(self.num_envs, np.bool_))

    def step(
        self, actions: ArrayLike
    ) -> tuple[Floats, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        if self._mode == AutoresetMode.NEXT_STEP:
            stepped = self._tables.step_or_restart(actions)
            observation, info = self._tables.observe(), self._info(stepped.illegal)
        else:
            seat = self._tables.seat.copy()
            stepped, observation, final = self._tables.step_and_restart(actions)
            ended = stepped.terminated
            final_obs = np.zeros_like(observation)
            final_obs[ended] = final
            final_info = _marked(ended, seat=seat, illegal_action=stepped.illegal)
            info = self._info(stepped.illegal & ~ended)
            info |= _marked(ended, final_obs=final_obs, final_info=final_info)
        return (
            observation,
            stepped.rewards,
            stepped.terminated,
            np.zeros_like(stepped.illegal),
            info,
        )

    def action_masks(self) -> Flags:
        """The legal actions at every table. Also in `info["action_mask"]`, for use in wrappers."""
        return self._tables.action_mask.astype(np.bool_)

    def _info(self, illegal: Flags) -> dict[str, Any]:
        everywhere = np.ones(self.num_envs, np.bool_)
        seat, mask = self._tables.seat.copy(), self._tables.action_mask.copy()
        return _marked(everywhere, seat=seat, illegal_action=illegal, action_mask=mask)


def _marked(where: Flags, **entries: Any) -> dict[str, Any]:
    """Gymnasium's vector info: beside each `key`, `_key` says which tables have it."""
    return entries | {f"_{key}": where.copy() for key in entries}
