"""The PettingZoo parallel environment: every seat is asked, and one is listened to."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from ..actions import Action, IllegalAction
from ..checks import ResetNeeded
from ..rules import Rules
from ..spaces import ONLY_CHAAL, ActionSpace
from .aec import Infos, Observed, TeenPattiEnv

Observations = dict[str, Observed]


class _ActionSpace(ActionSpace):
    """Uses up no random number while its seat waits, so that a seed plays as it does in AEC."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if probability is None and np.array_equal(mask, ONLY_CHAAL):
            return np.int64(Action.CHAAL)
        return super().sample(mask, probability)


class TeenPattiParallelEnv(ParallelEnv[str, Observed, Any]):  # type: ignore[misc]
    """One turn a step. `info["to_act"]` marks the seat whose action counts.

    The others' masks allow only a chaal, since nothing can be sampled from a mask of zeros.
    PettingZoo's own conversion would put text in the infos, which tensor libraries refuse.
    """

    metadata = TeenPattiEnv.metadata

    def __init__(self, rules: Rules | str | None = None, **settings: Any) -> None:
        env = self._env = TeenPattiEnv(rules, **settings)
        self.rules, self.render_mode, self.state_space = env.rules, env.render_mode, env.state_space
        env.action_spaces = {agent: _ActionSpace() for agent in env.possible_agents}
        self.observation_spaces, self.action_spaces = env.observation_spaces, env.action_spaces
        self.possible_agents = env.possible_agents
        self.agents: list[str] = []

    @property
    def unwrapped(self) -> Any:
        """The AEC environment, which has `view` and `information_state`."""
        return self._env

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self._env.observation_space(agent)

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self._env.action_space(agent)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        self._env.reset(seed, options)
        self.agents = self.possible_agents.copy()
        return self._observations(), self._infos()

    def step(
        self, actions: dict[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        env = self._env
        if not self.agents:
            raise ResetNeeded
        if env.agent_selection not in actions:
            raise IllegalAction(f"{env.agent_selection} is to act, but was given no action")
        env.step(actions[env.agent_selection])
        if env.game.over:
            self.agents = []
        outcome = env.rewards.copy(), env.terminations.copy(), env.truncations.copy()
        return self._observations(), *outcome, self._infos()

    def state(self) -> NDArray[np.float32]:
        return self._env.state()

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()

    def _observations(self) -> Observations:
        observations = {agent: self._env.observe(agent) for agent in self.possible_agents}
        for seen in observations.values():
            if not seen["action_mask"].any():
                seen["action_mask"] = ONLY_CHAAL.copy()
        return observations

    def _infos(self) -> Infos:
        acting = self._env.agent_selection if self.agents else None
        return {name: info | {"to_act": name == acting} for name, info in self._env.infos.items()}


def parallel_env(rules: Rules | str | None = None, **settings: Any) -> TeenPattiParallelEnv:
    """The parallel environment. Takes what `env` takes."""
    return TeenPattiParallelEnv(rules, **settings)
