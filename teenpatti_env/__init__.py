"""Teen Patti for reinforcement learning: the game and its environments."""

import gymnasium
import pettingzoo

from .actions import Action, IllegalAction
from .aec import env, raw_env
from .agent import Agent, sample_actions
from .collector import Collector, Transitions
from .engine.fields import OBSERVATION_SIZE, OBSERVATION_VERSION, as_boots, as_count, fields
from .history import History, HistoryError
from .parallel import parallel_env
from .ranking import hand_name, hand_strength
from .rules import Rules
from .tables import Tables, Turn
from .text import parse_move, view_text
from .view import Move, Outcome, Situation, View

__version__ = "0.1.0"

__all__ = [
    "OBSERVATION_SIZE",
    "OBSERVATION_VERSION",
    "Action",
    "Agent",
    "Collector",
    "History",
    "HistoryError",
    "IllegalAction",
    "Move",
    "Outcome",
    "Rules",
    "Situation",
    "Tables",
    "Transitions",
    "Turn",
    "View",
    "as_boots",
    "as_count",
    "env",
    "fields",
    "hand_name",
    "hand_strength",
    "parallel_env",
    "parse_move",
    "raw_env",
    "sample_actions",
    "view_text",
]

gymnasium.register(
    "TeenPatti-v0",
    entry_point="teenpatti_env.gym_env:SingleSeatEnv",
    vector_entry_point="teenpatti_env.vector_env:SingleSeatVectorEnv",
)
if hasattr(pettingzoo, "register"):  # older releases have no registry
    pettingzoo.register("aec", "teenpatti-v0", entry_point="teenpatti_env:env")
    pettingzoo.register("parallel", "teenpatti-v0", entry_point="teenpatti_env:parallel_env")
