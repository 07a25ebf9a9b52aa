"""Stock PPO from Stable-Baselines3. It takes no mask, so the table replaces illegal actions."""

# ruff: noqa: E402

from pathlib import Path

import gymnasium
import tyro

import teenpatti_agents
import teenpatti_env as tp
from teenpatti_agents.evaluation import Result, evaluate
from teenpatti_env.checks import require

require("stable_baselines3", "train")
from stable_baselines3 import PPO


def make(rules: tp.Rules, seed: int) -> PPO:
    table = gymnasium.make("TeenPatti-v0", rules=rules, opponents="random")
    return PPO(
        "MlpPolicy",
        table,
        learning_rate=1e-3,
        gamma=1.0,  # a discount would pay the learner to put off its losses
        gae_lambda=1.0,
        n_steps=512,
        batch_size=128,
        n_epochs=4,
        ent_coef=0.05,
        seed=seed,
        device="cpu",
    )


def main(quick: bool = False, seed: int = 0, out: Path = Path("runs/ppo.zip")) -> Result:
    """Train, save, then play random opponents. `--quick` only shows that everything runs."""
    rules = tp.Rules()
    out.parent.mkdir(parents=True, exist_ok=True)
    make(rules, seed).learn(200 if quick else 10_000).save(out)

    agent, opponent = teenpatti_agents.load(out, rules), teenpatti_agents.load("random", rules)
    return evaluate(agent, opponent, rules, deals=100 if quick else 10_000, seed=seed)


if __name__ == "__main__":
    print(tyro.cli(main))
