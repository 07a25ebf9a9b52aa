"""Training's steps a second, learning included, or its time to a given exploitability.

`speed` takes about five minutes, and `heads_up` and `standard` up to half an hour each.
"""

import json
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal

import tyro

import teenpatti_agents as ta

TARGETS = {"heads_up": 0.05, "standard": 0.5}
MINUTES = (0.5, 1, 1.5, 2, 3, 4, 6, 8, 12)


def train(folder: str, ranks: int, *flags: str) -> dict[str, Any]:
    """Start or carry on with a run, and return its description."""
    launcher = []
    if ranks > 1:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        launcher = ["-m", "torch.distributed.run", f"--nproc-per-node={ranks}"]
        launcher += ["--master-addr=127.0.0.1", "--local-addr=127.0.0.1", f"--master-port={port}"]
    command = ["-m", "teenpatti_agents", "train", "--resume", "--no-evaluation", "--out", folder]
    subprocess.run([sys.executable, *launcher, *command, *flags], check=True, capture_output=True)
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


def main(part: Literal["speed", "heads_up", "standard"] = "speed", /, seed: int = 0) -> None:
    if part == "speed":
        speed()
    else:
        time_to_target(part, seed)


if __name__ == "__main__":
    tyro.cli(main)
