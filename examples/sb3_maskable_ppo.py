"""MaskablePPO from sb3-contrib, on many tables stepped together."""

# ruff: noqa: E402

from pathlib import Path

import tyro

import teenpatti_agents
import teenpatti_env as tp
from teenpatti_agents.evaluation import Result, evaluate
from teenpatti_env.checks import require

require("sb3_contrib", "train")
from sb3_contrib import MaskablePPO

from teenpatti_env.adapters.sb3 import TeenPattiVecEnv


def make(rules: tp.Rules, seed: int) -> MaskablePPO:
    tables = TeenPattiVecEnv(64, rules, opponents="random", on_illegal="raise")
    return MaskablePPO(
        "MlpPolicy",
        tables,
        learning_rate=1e-3,
        n_steps=32,
        batch_size=256,
        n_epochs=4,
        gamma=1.0,  # a discount would pay the learner to put off its losses
        gae_lambda=1.0,
        ent_coef=0.05,
        seed=seed,
        device="cpu",
    )


def main(quick: bool = False, seed: int = 0, out: Path = Path("runs/maskable_ppo.zip")) -> Result:
    """Train, save, then play random opponents. `--quick` only shows that everything runs."""
    rules = tp.Rules()
    out.parent.mkdir(parents=True, exist_ok=True)
    make(rules, seed).learn(1 if quick else 100_000).save(out)

    agent, opponent = teenpatti_agents.load(out, rules), teenpatti_agents.load("random", rules)
    return evaluate(agent, opponent, rules, deals=100 if quick else 10_000, seed=seed)


if __name__ == "__main__":
    print(tyro.cli(main))
