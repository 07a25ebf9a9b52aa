"""Training's steps a second, learning included, or its time to a given exploitability.

`threads` takes a minute, `speed` about five, and `heads_up` and `standard` up to half an hour each.
`race` takes ten, and times `heads_up` against the installation, such as the last release, whose
interpreter is given as --python.
"""

import json
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np
import tyro
from timing import rates

import teenpatti_agents as ta
import teenpatti_env as tp
from teenpatti_agents.learners.alone import Alone
from teenpatti_agents.learners.league import League
from teenpatti_agents.learners.ranges.learner import RangeLearner
from teenpatti_agents.learners.threads import use_threads
from teenpatti_agents.learners.trainer import timed_update
from teenpatti_agents.storage.runs import Progress
from teenpatti_agents.training import Settings

TARGETS = {"heads_up": 0.05, "standard": 0.5}
MINUTES = (0.5, 1, 1.5, 2, 3, 4, 6, 8, 12)


def train(folder: str, ranks: int, *flags: str, python: str = sys.executable) -> dict[str, Any]:
    """Start or carry on with a run, and return its description."""
    launcher = []
    if ranks > 1:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        launcher = ["-m", "torch.distributed.run", f"--nproc-per-node={ranks}"]
        launcher += ["--master-addr=127.0.0.1", "--local-addr=127.0.0.1", f"--master-port={port}"]
    command = ["-m", "teenpatti_agents", "train", "--resume", "--no-evaluation", "--out", folder]
    subprocess.run([python, *launcher, *command, *flags], check=True, capture_output=True)
    description: dict[str, Any] = json.loads((Path(folder) / "agent.json").read_text())
    return description


def rate(*flags: str, ranks: int = 1) -> float:
    with tempfile.TemporaryDirectory() as folder:
        first, *_, last = train(folder, ranks, "--minutes", "0.4", *flags)["curve"]
    # The first update loads the compiled code.
    return float((last["steps"] - first["steps"]) / (last["seconds"] - first["seconds"]))


def speed() -> None:
    maskable = rate("--algo", "maskable-ppo")
    print(f"MaskablePPO, all cores: {maskable:,.0f} steps a second, the learner's")
    for method in ("ranges", "ppo"):
        alone = ("--method", method, "--threads", "1")
        one = rate(*alone)
        with ThreadPoolExecutor(2) as pool:  # the most that two cores can give
            separate = sum(pool.map(lambda flags: rate(*flags), [alone, alone]))
        ways = {"one core": one, "all cores": rate("--method", method)}
        ways |= {"two ranks": rate(*alone, ranks=2), "two separate runs": separate}
        for way, own in ways.items():
            ratios = f"{own / one:.2f} times one core, {own / maskable:.1f} times MaskablePPO"
            print(f"self-play by {method}, {way}: {own:,.0f}, {ratios}", flush=True)


def threads() -> None:
    """Two runs of one seed take turns, so that they do the same work and meet the same noise."""

    def some_updates(learner: RangeLearner, progress: Progress) -> int:
        before = progress.steps
        for _ in range(24):
            timed_update(learner, progress)
        return progress.steps - before

    with ExitStack() as stack:
        most = use_threads(stack, None, by_ranges=True)
        for preset in TARGETS:
            rules, jobs = tp.Rules.preset(preset), {}
            settings = Settings().for_rules(rules)
            for count in (1, most):
                league = League(
                    [ta.load(x, rules) for x in settings.opponents], settings.league_share
                )
                learner = RangeLearner(rules, settings, Alone(), league, count)
                jobs[count] = partial(some_updates, learner, Progress())
            found = rates(jobs, rounds=15)
            print(
                f"{preset}: {found[1]:,.0f} steps a second on one thread, and {found[most]:,.0f}"
                f" on {most}, {found[most] / found[1]:.2f} times",
                flush=True,
            )


def race(other: str, seed: int) -> None:
    seconds = []
    for python in (sys.executable, other):
        steps, taken = reaching(TARGETS["heads_up"], python, seed)
        print(f"{python}: {taken:.1f} s, {steps:,.0f} steps", flush=True)
        seconds.append(taken)
    print(f"{seconds[0] / seconds[1]:.2f} times as long")


def reaching(target: float, python: str, seed: int) -> tuple[float, float]:
    """The steps and seconds at which `heads_up` first falls so low, between two measurements."""
    flags = "--preset", "heads_up", "--seed", str(seed), "--exploitability-every", "0.1"
    with tempfile.TemporaryDirectory() as folder:  # or compiling would be timed
        train(folder, 1, *flags[:4], "--steps", "200000", python=python)
    with tempfile.TemporaryDirectory() as folder:
        for minutes in np.arange(1, 25) / 2:
            curve = train(folder, 1, *flags, "--minutes", str(minutes), python=python)["curve"]
            for one, later in pairwise(point for point in curve if "exploitability" in point):
                if later["exploitability"] <= target:
                    figures = np.log([later["exploitability"], one["exploitability"]])
                    steps, seconds = (
                        np.interp(np.log(target), figures, [later[name], one[name]])
                        for name in ("steps", "seconds")
                    )
                    return float(steps), float(seconds)
    raise SystemExit(f"{python} did not reach {target} in {minutes} minutes")


def time_to_target(preset: str, seed: int) -> None:
    for way, ranks, threads in (("default", 1, ()), ("two ranks", 2, ("--threads", "1"))):
        flags = ("--preset", preset, "--seed", str(seed), *threads)
        with tempfile.TemporaryDirectory() as folder:
            for minutes in MINUTES:
                steps = train(folder, ranks, *flags, "--minutes", str(minutes))["steps"]
                found = ta.exploit(folder, seed=seed + 1).exploitability
                print(f"{way}, {minutes} minutes, {steps:,} steps: {found:.3f}", flush=True)
                if found <= TARGETS[preset]:
                    break


def main(
    part: Literal["speed", "threads", "race", "heads_up", "standard"] = "speed",
    /,
    seed: int = 0,
    python: str = sys.executable,
) -> None:
    if part == "speed":
        speed()
    elif part == "threads":
        threads()
    elif part == "race":
        race(python, seed)
    else:
        time_to_target(part, seed)


if __name__ == "__main__":
    tyro.cli(main)
