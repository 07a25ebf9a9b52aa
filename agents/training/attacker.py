"""An attacker trained against copies of a frozen agent, for games too big to solve."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

import teenpatti_env as tp
from teenpatti_env.player import policy

from ..policies.network import Network
from ..ranges.buckets import is_bucketed
from ..storage.runs import Progress
from .distributed import Distributed
from .league import League
from .loop import self_play, timed_update, use_threads
from .models import adopt
from .ranges.learner import RangeLearner
from .settings import Settings

# A best response has no need to mix, so it has no magnet.
RECIPE = Settings(magnet=0.0, hands_per_update=2048)
_SHARPNESS = 64  # the likeliest action is then all but certain
_FINER = 8  # buckets: a best response changes its move at a strength, not at a bucket's edge


def train_attacker(
    target: tp.Agent, rules: tp.Rules, settings: Settings, report: Callable[[Progress], None]
) -> tuple[Network, Progress]:
    """The attacker takes one seat, a different one from hand to hand."""
    target = policy(target, rules, "exploit")
    bucketed = target if is_bucketed(target) else None
    if bucketed:
        settings = replace(settings, hidden=tuple(bias.size for _, bias in bucketed.layers[:-1]))
    with ExitStack() as stack:
        use_threads(stack, settings.threads)
        league = League([target], share=1.0, solo=True)
        trainer = self_play(rules, settings, Distributed(settings.device, alone=True), league)
        if bucketed and isinstance(trainer, RangeLearner):
            adopt(trainer.inputs, trainer.policy, bucketed)  # it need only learn where to differ
        progress = Progress()
        while settings.share_done(progress.steps, progress.seconds) < 1:
            timed_update(trainer, progress)
            report(progress)
    attacker = trainer.agent().refined(_FINER).sharpened(_SHARPNESS)
    return replace(attacker, name="attacker"), progress
