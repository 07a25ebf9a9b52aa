"""Importing this registers the game `python_teenpatti` with OpenSpiel."""

from ...checks import require

require("pyspiel", "openspiel")
import pyspiel  # noqa: E402

from .bots import guard_bots  # noqa: E402
from .game import GAME_TYPE, TeenPattiGame, load_game  # noqa: E402
from .policy import AgentPolicy  # noqa: E402
from .state import TeenPattiState  # noqa: E402

__all__ = ["AgentPolicy", "TeenPattiGame", "TeenPattiState", "load_game"]

pyspiel.register_game(GAME_TYPE, TeenPattiGame)
guard_bots()
