"""The game in words, for people and for language models."""

from .answers import parse_move
from .prompt import Prompt, view_text

__all__ = ["Prompt", "parse_move", "view_text"]
