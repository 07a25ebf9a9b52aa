"""Masked self-play PPO with RLlib's runner and learner, in one process and without starting Ray."""

# ruff: noqa: E402

import os
from typing import Any

import numpy as np
import tyro
from numpy.typing import NDArray

import teenpatti_agents
import teenpatti_env as tp
from teenpatti_agents.evaluation import Result, evaluate
from teenpatti_env.checks import require

os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"  # fail, should anything try to start Ray
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
require("ray.rllib", "rllib")
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.env.multi_agent_env_runner import MultiAgentEnvRunner
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule

from teenpatti_env.adapters.rllib import TeenPattiMultiAgentEnv

BATCH = 1024


class Trained:
    def __init__(self, module: Any) -> None:
        self.module = module

    def probabilities(self, observation: NDArray[Any], action_mask: NDArray[Any]) -> NDArray[Any]:
        mask = torch.tensor(action_mask, dtype=torch.float32)
        seen = {"observations": torch.tensor(observation), "action_mask": mask}
        logits = self.module.forward_inference({"obs": seen})["action_dist_inputs"]
        return np.asarray(logits.softmax(-1).detach())


def configure(rules: tp.Rules, seed: int | None) -> Any:
    network = {"fcnet_hiddens": [64, 64]}
    return (
        PPOConfig()
        .environment(TeenPattiMultiAgentEnv, env_config={"rules": rules})
        .env_runners(num_env_runners=0, num_envs_per_env_runner=16)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule, model_config=network))
        # No discount, which would pay a seat to put off its losses. Squared errors above
        # `vf_clip_param` teach the critic nothing, and pots are large.
        .training(gamma=1.0, lambda_=1.0, lr=1e-3, entropy_coeff=0.05, vf_clip_param=1e6)
        .debugging(seed=seed)
    )


def main(quick: bool = False, seed: int = 0) -> Result:
    """Train, then play random opponents. `--quick` only shows that everything runs."""
    rules = tp.Rules()
    config = configure(rules, seed)
    runner = MultiAgentEnvRunner(config)
    learner = config.build_learner(spaces=runner.get_spaces())
    for update in range(1, 2 if quick else 21):
        episodes = runner.sample(num_timesteps=BATCH)
        runner.get_metrics()  # the runner keeps finished episodes until this is called
        clock = {"num_env_steps_sampled_lifetime": update * BATCH}
        learner.update(episodes=episodes, timesteps=clock, num_epochs=4, minibatch_size=256)
        runner.module.set_state(learner.module.get_state(inference_only=True))

    agent, opponent = Trained(runner.module["shared"]), teenpatti_agents.load("random", rules)
    return evaluate(agent, opponent, rules, deals=100 if quick else 10_000, seed=seed)


if __name__ == "__main__":
    print(tyro.cli(main))
