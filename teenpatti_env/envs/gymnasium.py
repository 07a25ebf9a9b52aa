"""The Gymnasium environment, `TeenPatti-v0`: one learner against agents."""

from typing import Any, ClassVar

import gymnasium
import numpy as np

from ..checks import ResetNeeded, option
from ..core.game import Game, action_number
from ..core.tables import Flags, Floats
from ..core.view import View
from ..rendering import RENDER_FPS, RENDER_MODES, Renderer
from ..rules import Rules, resolve
from ..spaces import ActionSpace, OnIllegal, vector_space
from .single_seat import Opponents, SingleSeat

_ONLY_ROW = np.zeros(1, np.int64)


class SingleSeatEnv(gymnasium.Env[Floats, Any]):
    """The learner's episode ends with the table's, or when the learner is broke."""

    metadata: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "render_modes": list(RENDER_MODES),
        "render_fps": RENDER_FPS,
    }

    def __init__(
        self,
        rules: Rules | str | None = None,
        *,
        opponents: Opponents = "textbook",
        render_mode: str | None = None,
        on_illegal: OnIllegal = "substitute",
        **overrides: Any,
    ) -> None:
        self.rules = resolve(rules, overrides)
        self.render_mode = render_mode
        self.observation_space = vector_space()
        self.action_space = ActionSpace()
        self._renderer = Renderer(self.rules, render_mode, None)
        self._table = SingleSeat(1, self.rules, opponents, on_illegal)
        self._games: list[Game] = []

    @property
    def game(self) -> Game:
        """The episode so far. Hand histories are made from it."""
        if not self._games:
            raise ResetNeeded
        return self._games[-1]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """`options["deals"]` fixes the first hands and `options["seat"]` the learner's seat."""
        self._table.restart(_ONLY_ROW, option(options, "deals"), option(options, "seat"), seed)
        super().reset(seed=None if seed is None else int(seed))
        self._games = self._table.tables.follow(0)
        del self._games[:-1]
        return self._observe(), self._info(False)

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        rewards, terminated, illegal = self._table.step([action_number(action)])
        info = self._info(bool(illegal[0]))
        return self._observe(), float(rewards[0]), bool(terminated[0]), False, info

    def action_masks(self) -> Flags:
        """The legal actions, under the name that MaskablePPO asks for."""
        mask: Flags = self._table.action_mask[0].astype(np.bool_)
        return mask

    def view(self) -> View:
        """What the learner knows, in plain units."""
        return self.game.view(self._seat)

    def render(self) -> Any:
        self._renderer.seat = self._seat
        return self._renderer.render(self.game)

    def close(self) -> None:
        self._renderer.close()

    @property
    def _seat(self) -> int:
        return int(self._table.seat[0])

    def _observe(self) -> Floats:
        observation: Floats = self._table.observe()[0]
        if self.render_mode == "human":
            self.render()
        return observation

    def _info(self, illegal: bool) -> dict[str, Any]:
        return {"seat": self._seat, "illegal_action": illegal}
