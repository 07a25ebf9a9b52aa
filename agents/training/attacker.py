"""An attacker trained against copies of a frozen agent, for games too big to solve."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

import teenpatti_env as tp

from ..network import Network
from .folder import Progress
from .league import League
from .loop import timed_update, use_threads
from .ranks import Ranks
from .selfplay import self_play
from .settings import Settings

# A best response has no need to mix, so the attacker explores only at first.
RECIPE = Settings(magnet=0.0)
_PPO_ENTROPY = 0.2
_SHARPER = 64  # multiplies the logits: the likeliest action is then all but certain


def train_attacker(
    target: tp.Agent, rules: tp.Rules, settings: Settings, report: Callable[[Progress], None]
) -> tuple[Network, Progress]:
    """The attacker takes one seat, a different one from hand to hand."""
    if settings.for_rules(rules).method == "ppo" and settings.entropy is None:
        settings = replace(settings, entropy=_PPO_ENTROPY)
    with ExitStack() as stack:
        use_threads(stack, settings.threads)
        league = League([target], share=1.0, solo=True)
        trainer = self_play(rules, settings, Ranks(settings.device, alone=True), league)
        progress = Progress()
        while settings.share_done(progress.steps, progress.seconds) < 1:
            timed_update(trainer, progress)
            report(progress)
    network = trainer.agent()
    weight, bias = (each * np.float32(_SHARPER) for each in network.layers[-1])
    return replace(
        network, layers=[*network.layers[:-1], (weight, bias)], name="attacker"
    ), progress
