"""A check that an agent's answer depends on nothing but what it is given."""

import numpy as np

import teenpatti_env as tp
from teenpatti_env.agent import ask, name_of, observation_of
from teenpatti_env.arrays import Floats, Masks

from .network import Network
from .sampled import SampledStrategy
from .walked import WalkedResponse

_ROWS_A_CALL, _CALLS = 8, 24
_ROUNDING = 1e-3  # a network's sums differ a little with the size of the batch


class SpotChecked:
    """Keeps a few of an agent's answers, to put the same questions again later.

    One object sees a deal from every seat, so a policy with a memory could know hidden cards.
    """

    def __init__(self, agent: tp.Agent) -> None:
        self.agent, self.name, self.observation = agent, name_of(agent), observation_of(agent)
        self._kept: list[tuple[Floats, Masks, Floats]] = []

    def probabilities(self, observation: Floats, action_mask: Masks) -> Floats:
        if len(self._kept) == _CALLS:
            return self.agent.probabilities(observation, action_mask)
        # An odd step, so that the rows kept are not all from the same seat.
        rows = np.arange(0, len(observation), len(observation) // _ROWS_A_CALL | 1)
        question = observation[rows], action_mask[rows]
        answer = ask(self.agent, observation, action_mask)
        self._kept.append((*question, answer[rows]))
        return answer

    def check(self) -> None:
        """Ask again, in one batch and in the opposite order."""
        if not self._kept:
            return
        observation, mask, before = (
            np.concatenate(part)[::-1].copy() for part in zip(*self._kept, strict=True)
        )
        if np.abs(ask(self.agent, observation, mask) - before).max() > _ROUNDING:
            raise ValueError(
                f"agent {self.name} answered the same observation in two ways: its answers must"
                " not depend on row order, earlier calls or chance (to mix, return probabilities;"
                " to remember, subclass Player)"
            )


def spot_checked(agent: tp.Agent) -> tp.Agent:
    """Ours have no memory, and a best response's steep logits would magnify their rounding."""
    ours = type(agent) in (Network, SampledStrategy, WalkedResponse)
    return agent if ours else SpotChecked(agent)
