"""`tp.env()` against PettingZoo's Leduc hold'em in the standard `agent_iter` loop, on one core.

Only real moves count, not the `step(None)` of each agent at the end. Both use the same sampler.
"""

import random
from collections.abc import Callable
from typing import Any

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


def main() -> None:
    use_one_core()
    measured = rates(
        {"tp.env": playing(tp.env(), 3000), "leduc": playing(leduc_holdem_v4.env(), 500)}
    )
    for name, rate in measured.items():
        print(f"{name:<8}{rate:>10,.0f} moves a second")
    print(f"{measured['tp.env'] / measured['leduc']:.1f} times")


if __name__ == "__main__":
    main()
