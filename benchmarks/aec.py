"""`tp.env()` against PettingZoo's Leduc hold'em and OpenSpiel's C++ one, on one core.

Only players' moves count: not each agent's `step(None)` at the end, nor OpenSpiel's dealing.
Every side gets its observation and its mask at each move, and chooses a random legal action.
"""

import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel
from pettingzoo.classic import leduc_holdem_v4
from timing import rates, use_one_core

import teenpatti_env as tp


def playing(env: Any, episodes: int) -> Callable[[], int]:
    env.reset(seed=0)
    choose = random.Random(0).choice

    def run() -> int:
        moves = 0
        for _ in range(episodes):
            env.reset()
            for _ in env.agent_iter():
                observation, _, terminated, truncated, _ = env.last()
                if terminated or truncated:
                    env.step(None)
                else:
                    env.step(choose(observation["action_mask"].nonzero()[0].tolist()))
                    moves += 1
        return moves

    return run


def playing_open_spiel(episodes: int, arrays: bool) -> Callable[[], int]:
    """It answers with lists. With `arrays` they are converted, as a learner needs and ours are."""
    game, choose = pyspiel.load_game("leduc_poker"), random.Random(0).choice

    def run() -> int:
        moves = 0
        for _ in range(episodes):
            state = game.new_initial_state()
            while not state.is_terminal():
                if state.is_chance_node():
                    state.apply_action(choose(state.legal_actions()))
                    continue
                tensor, mask = state.information_state_tensor(), state.legal_actions_mask()
                if arrays:
                    np.array(tensor, np.float32)
                    state.apply_action(choose(np.array(mask, np.int8).nonzero()[0].tolist()))
                else:
                    state.apply_action(choose(state.legal_actions()))
                moves += 1
            state.returns()
        return moves

    return run


def main() -> None:
    use_one_core()
    jobs = {
        "tp.env": playing(tp.env(), 3000),
        "PettingZoo": playing(leduc_holdem_v4.env(), 500),
        "OpenSpiel, lists": playing_open_spiel(6000, arrays=False),
        "OpenSpiel, arrays": playing_open_spiel(6000, arrays=True),
    }
    measured = rates(jobs, rounds=15)
    for name, rate in measured.items():
        print(
            f"{name:<18}{rate:>10,.0f} moves a second; ours {measured['tp.env'] / rate:.2f} times"
        )


if __name__ == "__main__":
    main()
