"""Scripted players. Each plays any rules, from the observation alone."""

from . import odds, simple, textbook
from .scripted import Baseline, Uniform

BASELINES: dict[str, Baseline | Uniform] = {
    agent.name: agent
    for agent in (
        Uniform(),
        Baseline("caller", simple.caller),
        Baseline("raiser", simple.raiser),
        Baseline("blind", simple.blind),
        Baseline("tight", simple.tight),
        Baseline("textbook", textbook.play),
        Baseline("odds", odds.play),
    )
}
