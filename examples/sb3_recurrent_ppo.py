"""RecurrentPPO from sb3-contrib, in matches, on the observation with full recall."""

# ruff: noqa: E402

from pathlib import Path

import tyro

import teenpatti_agents
import teenpatti_env as tp
from teenpatti_agents.evaluation import Result, evaluate
from teenpatti_env.checks import require

require("sb3_contrib", "train")
from sb3_contrib import RecurrentPPO

from teenpatti_env.adapters.sb3 import TeenPattiVecEnv


def make(rules: tp.Rules, seed: int) -> RecurrentPPO:
    # Only this observation shows how the last hand ended, which is what there is to remember.
    tables = TeenPattiVecEnv(32, rules, opponents="random", observation="recall")
    return RecurrentPPO(
        "MlpLstmPolicy",
        tables,
        learning_rate=1e-3,
        n_steps=16,
        batch_size=256,
        n_epochs=3,
        gamma=1.0,  # a discount would pay the learner to put off its losses
        gae_lambda=0.8,
        ent_coef=0.05,
        policy_kwargs={"lstm_hidden_size": 32},
        seed=seed,
        device="cpu",
    )


def main(quick: bool = False, seed: int = 0, out: Path = Path("runs/recurrent_ppo.zip")) -> Result:
    """Train, save, then play random opponents. `--quick` only shows that everything runs."""
    rules = tp.Rules(hands=10, pot_limit=32)
    out.parent.mkdir(parents=True, exist_ok=True)
    make(rules, seed).learn(1 if quick else 10_000).save(out)

    player = teenpatti_agents.load(out, rules)  # with a memory for each seat and match
    return evaluate(player, "random", rules, deals=4 if quick else 100, seed=seed)


if __name__ == "__main__":
    print(tyro.cli(main))
