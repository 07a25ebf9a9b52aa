"""`python -m teenpatti_agents.training.adaptive --out FOLDER`."""

import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import tyro

import teenpatti_env as tp
from teenpatti_env.checks import whole_number

from ... import population
from ...learners.threads import use_threads
from ...seeds import Purpose, stream
from ...storage.agents import save_agent
from ...storage.folders import claimed
from .learner import Learner

_SAVE_EVERY = 200  # updates


def train(out: Path, updates: int = 4000, seed: int = 0) -> None:
    """Train the adaptive player on one core, and save it in a folder that `load` takes."""
    whole_number("updates", updates, 1, 10**9)
    started, figures = time.process_time(), defaultdict(list)
    with ExitStack() as stack:
        stack.enter_context(claimed(out))
        use_threads(stack, 1)
        learner = Learner(np.random.default_rng(stream(seed, Purpose.TRAINING)))
        for number in range(1, updates + 1):
            for name, value in learner.update(number - 1).items():
                figures[name].append(value)
            if number % _SAVE_EVERY and number < updates:
                continue
            details = {
                "command": f"python -m {__package__} --updates {updates} --seed {seed}",
                "population_version": population.VERSION,
                "updates": number,
                "seconds": round(time.process_time() - started),
            }
            save_agent(out, learner.adaptation(), tp.Rules(hands=population.HANDS), **details)
            means = ", ".join(f"{name} {np.mean(each):.4g}" for name, each in figures.items())
            print(f"update {number:,}, {details['seconds']} s: {means}", flush=True)
            figures.clear()


if __name__ == "__main__":
    tyro.cli(train)
