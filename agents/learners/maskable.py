"""sb3-contrib's MaskablePPO, one learner a table against a mix of fixed opponents."""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

import teenpatti_env as tp
from teenpatti_env.adapters.sb3 import TeenPattiVecEnv

from ..loading import load
from ..policies.network import Network, Tensors
from ..seeds import Purpose, stream
from .inputs import Inputs
from .league import League
from .models import imitate, learning_state, restore_learning, weights_of
from .settings import Settings
from .trainer import Diverged
from .weights import check_weights, export

LEARNING_RATE, ENTROPY = 1e-3, 0.05  # at the start, unless the settings say otherwise
TABLES, STEPS_A_TABLE = 1024, 16
MEMORY = 0.9  # of results against each opponent, from one update to the next
BOOTS_A_UNIT = 10  # rewards are scaled so that the value loss does not drown the policy's
_FEATURES = "features_extractor."  # where a checkpoint has the inputs


class _Features(BaseFeaturesExtractor):
    def __init__(self, space: Any, inputs: Inputs) -> None:
        super().__init__(space, len(inputs))
        self.inputs = inputs

    def forward(self, observation: torch.Tensor) -> Any:
        return self.inputs(observation)


class _LeagueEnv(TeenPattiVecEnv):
    """Meets most often the opponents that the learner wins least from.

    Drawn equally, the large sums to be won from some would pay it to lose to others.
    """

    def __init__(self, rules: tp.Rules, league: League, stacks: tp.RandomStacks | None) -> None:
        super().__init__(TABLES, rules, opponents=league.members, on_illegal="raise", stacks=stacks)
        self._league = league
        self._unit = 1 if rules.reward == "win" else BOOTS_A_UNIT

    def reweigh(self) -> None:
        weights = 1 / (0.05 + (self._league.means() / self._unit).clip(0))
        self.set_opponent_probabilities(weights / weights.sum())
        self._league.record(0, MEMORY)

    def step_wait(self) -> Any:
        seating = np.sort(self.seating)  # the learner's seat comes first
        observation, rewards, terminated, infos = super().step_wait()
        copies = seating[:, 1] == seating[:, -1]
        score = self._league.score(seating[copies] + 1, rewards[copies, None], terminated[copies])
        self._league.record(score, 1)
        return observation, rewards / self._unit, terminated, infos


class Maskable:
    def __init__(self, rules: tp.Rules, settings: Settings, device: torch.device) -> None:
        self._settings, self._inputs = settings, Inputs([rules], stacks=settings.stacks)
        opponents = [load(name, rules) for name in settings.opponents]
        self._league = League(opponents, share=1.0, solo=True, past_versions=0)
        self._env = _LeagueEnv(rules, self._league, settings.stacks)
        self._dealing = False
        self._learning_rate = LEARNING_RATE
        self._seed_libraries(0)
        self._model = MaskablePPO(
            "MlpPolicy",
            self._env,
            learning_rate=lambda _: self._learning_rate,
            n_steps=STEPS_A_TABLE,
            batch_size=2048,
            n_epochs=2,
            gamma=1.0,  # a discount would pay the agent to put off its losses
            gae_lambda=0.9,
            policy_kwargs={
                "net_arch": list(settings.widths),
                "activation_fn": torch.nn.ReLU,
                "features_extractor_class": _Features,
                "features_extractor_kwargs": {"inputs": self._inputs},
            },
            device=device,
        )
        self._model.set_logger(Logger(None, []))

    def update(self, number: int, steps: int) -> tuple[int, dict[str, float]]:
        model, settings = self._model, self._settings
        if not self._dealing:  # a resumed run starts new hands, which it has not seen before
            self._env.reseed(stream(settings.seed, Purpose.TRAINING, number, 0))
            self._dealing = True
        self._seed_libraries(number + 1)
        cooling = (1 + steps / 1e6) ** -0.5
        self._learning_rate = (settings.learning_rate or LEARNING_RATE) * cooling
        model.ent_coef = (ENTROPY if settings.entropy is None else settings.entropy) * cooling**2
        taken = TABLES * STEPS_A_TABLE
        self._env.reweigh()
        try:
            model.learn(taken, reset_num_timesteps=False, log_interval=1 << 62)
        except ValueError:  # what PyTorch makes of logits that are not numbers
            check_weights(weights_of(model.policy))
            raise
        logged = model.logger.name_to_value
        if not np.isfinite(logged["train/loss"]):
            raise Diverged
        check_weights(weights_of(model.policy))
        return taken, {
            "entropy": -float(logged["train/entropy_loss"]),
            "value_loss": float(logged["train/value_loss"]),
        }

    def start_from(self, network: Network) -> None:
        imitate(self._inputs, self._layers(), network, self._env.rules)

    def agent(self) -> Network:
        return export(self._inputs, weights_of(self._layers()))

    def _layers(self) -> torch.nn.Sequential:
        policy: Any = self._model.policy
        return torch.nn.Sequential(*policy.mlp_extractor.policy_net, policy.action_net)

    def state(self) -> Tensors:
        policy, inputs = self._model.policy, self._inputs.state(_FEATURES)
        return learning_state(policy, policy.optimizer) | inputs | self._league.state()

    def restore(self, state: Tensors) -> None:
        restore_learning(self._model.policy, self._model.policy.optimizer, state)
        self._inputs.restore(state, _FEATURES)
        self._league.restore(state)

    def _seed_libraries(self, number: int) -> None:
        seed = int(stream(self._settings.seed, Purpose.TRAINING, number, 1).generate_state(1)[0])
        torch.manual_seed(seed)
        np.random.seed(seed)  # noqa: NPY002  (Stable-Baselines3 shuffles with the global one)
