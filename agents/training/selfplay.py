"""Self-play in a league, by either of its methods."""

import teenpatti_env as tp

from .distributed import Ranks
from .league import League
from .ppo.learner import PPO
from .ranges.learner import RangeLearner
from .settings import Settings
from .trainer import Trainer


def self_play(rules: tp.Rules, settings: Settings, ranks: Ranks, league: League) -> Trainer:
    settings = settings.for_rules(rules)
    return (RangeLearner if settings.method == "ranges" else PPO)(rules, settings, ranks, league)
