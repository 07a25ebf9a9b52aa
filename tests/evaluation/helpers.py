import numpy as np

import teenpatti_agents
import teenpatti_env as tp
from teenpatti_agents.cli import main
from teenpatti_agents.policies.network import Network
from teenpatti_agents.storage.agents import save_agent

SMALL = tp.Rules(players=2, pot_limit=12, ranks=5)
RANDOM, CALLER, RAISER, BLIND, TIGHT, TEXTBOOK, ODDS = map(
    teenpatti_agents.load, ("random", "caller", "raiser", "blind", "tight", "textbook", "odds")
)


class Packs:
    def __init__(self, name="packs"):
        self.name = name

    def probabilities(self, observation, action_mask):
        return np.eye(8)[action_mask.argmax(axis=1)]


class Erratic:
    """`textbook`, with a share of its moves made at random."""

    def __init__(self, share=0.3):
        self.share = share

    def probabilities(self, *question):
        own, noise = TEXTBOOK.probabilities(*question), RANDOM.probabilities(*question)
        return own + self.share * (noise - own)


def saved_run(folder, seed=0, rules=SMALL, **details):
    weight = np.random.default_rng(seed).normal(0, 0.2, (tp.OBSERVATION_SIZE, 8))
    layers = [(weight.astype(np.float32), np.zeros(8, np.float32))]
    folder.mkdir(parents=True, exist_ok=True)
    save_agent(folder, Network(np.arange(tp.OBSERVATION_SIZE), layers), rules, **details)
    return str(folder)


def command(capsys, *words):
    status = main([str(word) for word in words])
    out, err = capsys.readouterr()
    assert (status, err) == (0, "")
    return out


def refusal(capsys, *words):
    status = main([str(word) for word in words])
    out, err = capsys.readouterr()
    assert (status, out, err.count("\n")) == (2, "", 1)
    return err
