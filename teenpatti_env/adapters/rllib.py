"""An RLlib `MultiAgentEnv`, observed the way RLlib's masking module wants."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..actions import ACTIONS, IllegalAction
from ..checks import ResetNeeded, require
from ..envs.aec import TeenPattiEnv
from ..spaces import ONLY_CHAAL, ActionSpace, substitutes

require("ray.rllib", "rllib")
from ray.rllib.env.multi_agent_env import MultiAgentEnv  # noqa: E402

__all__ = ["TeenPattiMultiAgentEnv"]

Observed = dict[str, NDArray[np.float32]]

# The seed and options of the reset with which RLlib checks every new environment.
_PRE_CHECK: tuple[int, dict[str, Any]] = (42, {})


class TeenPattiMultiAgentEnv(MultiAgentEnv):  # type: ignore[misc]
    """`config` holds what `teenpatti_env.env` takes, such as `{"rules": "match", "players": 6}`.

    RLlib drops the reward of a seat that has not acted. So rewards are kept for a seat's next
    observation, and a seat that had no turn in an episode gets one at its end, with only a chaal.
    """

    def __init__(self, config: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        settings = dict(config or {})
        self._env = self._real = TeenPattiEnv(**settings)
        # The pre-check ignores masks, and its seed would make all copies deal the same cards.
        self._spare = TeenPattiEnv(
            self._real.rules, observation=settings.get("observation", "full")
        )
        self.rules, self.render_mode = self._real.rules, self._real.render_mode
        self.possible_agents = self._real.possible_agents
        self.agents = self.possible_agents.copy()
        mask = gymnasium.spaces.Box(0, 1, (ACTIONS,), np.float32)
        vector = self._real.observation_spaces[self.agents[0]]["observation"]
        space = gymnasium.spaces.Dict({"observations": vector, "action_mask": mask})
        self.observation_spaces = dict.fromkeys(self.possible_agents, space)
        self.action_spaces = {agent: ActionSpace() for agent in self.possible_agents}
        self._acting: str | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observed], dict[str, Any]]:
        self._env = self._spare if (seed, options) == _PRE_CHECK else self._real
        self._env.reset(seed, options)
        self.agents = self.possible_agents.copy()
        self._yet_to_act = self.possible_agents.copy()
        self._owed = dict.fromkeys(self.agents, 0.0)
        self._acting = self._env.agent_selection
        return {self._acting: self._observe(self._acting)}, {}

    def step(self, action_dict: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        env, agent = self._env, self._acting
        if agent is None:
            raise ResetNeeded
        if agent not in action_dict:
            raise IllegalAction(f"{agent} is to act, but was given no action")
        if not env.game.over:
            self._play(agent, action_dict[agent])
        if agent in self._yet_to_act:
            self._yet_to_act.remove(agent)

        if env.game.over:
            self._acting = self._yet_to_act[0] if self._yet_to_act else None
        else:
            self._acting = env.agent_selection
        told = self.possible_agents if self._acting is None else [self._acting]
        rewards = {each: self._owed[each] for each in told if each not in self._yet_to_act}
        self._owed |= dict.fromkeys(rewards, 0.0)
        terminated = dict.fromkeys([*told, "__all__"], self._acting is None)
        observations = {each: self._observe(each) for each in told}
        return observations, rewards, terminated, dict.fromkeys(terminated, False), {}

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._real.close()

    def _play(self, agent: str, action: Any) -> None:
        if self._env is self._spare:
            mask = self._env.observe(agent)["action_mask"]
            action = action if mask[action] else int(substitutes(mask))
        self._env.step(action)
        for each, reward in self._env.rewards.items():
            self._owed[each] += reward

    def _observe(self, agent: str) -> Observed:
        seen = self._env.observe(agent)
        mask = ONLY_CHAAL if self._env.game.over else seen["action_mask"]
        return {"observations": seen["observation"], "action_mask": mask.astype(np.float32)}
