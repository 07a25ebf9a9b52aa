"""Checks and times on a GPU the game in JAX, pgx's Leduc, and `teenpatti train --device cuda`.

It needs the `train` and `jax` extras, with builds of JAX and PyTorch for CUDA. A failed check ends
it with exit status 1.
"""

import os
import subprocess
import sys
import tempfile
import time
from typing import Literal

# Or JAX would take most of the GPU's memory, and leave PyTorch too little.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

import jax
import numpy as np
import torch
import tyro
from jax_stepping import against_leduc
from training import train

import teenpatti_agents as ta
import teenpatti_env as tp
from teenpatti_env.adapters.pgx import TeenPatti
from teenpatti_env.rules import cards_in_deal, summary

CHECKED = (tp.Rules(), tp.Rules.preset("match", players=3, chips=95, hands=5, variant="joker"))
TABLES = 256
RARELY_PACKS = np.array([0.2, 1, 1, 1, 1, 1, 1, 1])


def check_game(rules: tp.Rules) -> None:
    """Whole episodes on the device, move for move beside the engine, with the same deals."""
    rng, env = np.random.default_rng(0), TeenPatti(rules)
    decks = np.tile(np.arange(52), (TABLES, rules.hands, 1))
    deals = list(rng.permuted(decks, axis=-1)[..., : cards_in_deal(rules)])
    tables = tp.Tables(TABLES, rules, autoreset=False)
    turn, step, moves = tables.reset(deals=deals), jax.jit(jax.vmap(env.step)), 0
    state = jax.tree.map(lambda *each: np.stack(each), *map(env.init_with, deals))
    while (playing := turn.action_mask.any(axis=1)).any():
        actions = tp.sample_actions(np.asarray(state.legal_action_mask) * RARELY_PACKS, rng)
        state, turn = step(state, actions), tables.step(actions, playing)
        moves, over = moves + playing.sum(), ~turn.action_mask.any(axis=1, keepdims=True)
        for name, found, expected in [
            ("seats", state.current_player, turn.seat),
            ("masks", state.legal_action_mask, turn.action_mask | over),
            ("rewards", state.rewards, turn.rewards),
            ("observations", state.observation, turn.observation),
        ]:
            if not np.allclose(found, expected, rtol=1e-5, atol=1e-6):
                sys.exit(f"FAILED: in {summary(rules)}, the {name} differ from the engine's")
    print(f"{summary(rules)}: {moves:,} moves agree with the engine", flush=True)


def check_training(method: str, device: str, steps: int) -> None:
    """A short run, stopped and resumed half way, must end with an agent that beats `random`."""
    with tempfile.TemporaryDirectory() as folder:
        flags = "--method", method, "--device", device, "--steps"
        try:
            half, whole = (train(folder, 1, *flags, str(each)) for each in (steps // 2, steps))
        except subprocess.CalledProcessError as error:
            sys.exit(f"FAILED: training by {method} on {device}:\n{error.stderr.decode()}")
        result = ta.evaluate(folder, "random", deals=2000, seed=0)
    if whole["steps"] <= half["steps"] or result.low <= 0:
        sys.exit(f"FAILED: {whole['steps']:,} steps by {method} on {device} gave {result}")
    first, *_, last = half["curve"]  # the first update loads the compiled code
    rate = (last["steps"] - first["steps"]) / (last["seconds"] - first["seconds"])
    print(f"{method} on {device}: {rate:,.0f} steps a second; {result.mean:+.1f} against random")


def main(
    device: Literal["cuda", "cpu"] = "cuda",
    batches: tuple[int, ...] = (4096, 131_072),
    methods: tuple[Literal["ranges", "ppo"], ...] = ("ranges", "ppo"),
    steps: int = 1_500_000,
) -> None:
    """Check and time the game in JAX, pgx's Leduc, and training.

    Args:
        device: cpu tries the script itself.
        batches: The numbers of tables to time JAX with.
        methods: What to train by. The first also runs on the CPU, to compare.
        steps: The length of each training run.
    """
    started, platform = time.monotonic(), "gpu" if device == "cuda" else "cpu"
    usable = {"JAX": jax.default_backend() == "gpu", "PyTorch": torch.cuda.is_available()}
    if platform == "gpu" and (without := [name for name, can in usable.items() if not can]):
        print(f"no GPU is seen by {' or '.join(without)}: install it for CUDA", file=sys.stderr)
        sys.exit(2)
    chosen = jax.devices(platform)[0]
    print(f"{chosen.device_kind}, JAX {jax.__version__}, PyTorch {torch.__version__}", flush=True)
    with jax.default_device(chosen):
        for rules in CHECKED:
            check_game(rules)
        against_leduc(("standard",), batches, steps=32 * max(batches), rounds=5)
    for method in methods:
        check_training(method, device, steps)
    if device != "cpu" and methods:
        check_training(methods[0], "cpu", steps)
    print(f"All checks passed, in {time.monotonic() - started:.0f} seconds")


if __name__ == "__main__":
    tyro.cli(main)
