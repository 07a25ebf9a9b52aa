"""Scripted players. Each plays any rules, from the observation alone."""

from . import odds, scripted, textbook
from .scripted import Baseline, Uniform

BASELINES: dict[str, Baseline | Uniform] = {
    agent.name: agent
    for agent in (
        Uniform(),
        Baseline("caller", scripted.caller),
        Baseline("raiser", scripted.raiser),
        Baseline("blind", scripted.blind),
        Baseline("tight", scripted.tight),
        Baseline("textbook", textbook.play),
        Baseline("odds", odds.play),
    )
}
