"""Run under torchrun: a few updates, then each rank writes down its weights and its cards."""

import sys

import numpy as np

import teenpatti_env as tp
from teenpatti_agents.training import Settings
from teenpatti_agents.training.league import League
from teenpatti_agents.training.ppo import PPO
from teenpatti_agents.training.ranks import Ranks

if __name__ == "__main__":
    ranks = Ranks()
    trainer = PPO(tp.Rules(), Settings(hidden=(16,), hands_per_update=128), ranks, League([], 0))
    first = trainer.agent().layers[0][0]
    for number in range(3):
        trainer.update(number, 0)
    cards = trainer.rooms[0].seating.tables._table.hand.cards
    np.savez(
        f"{sys.argv[1]}/{ranks.rank}", first=first, last=trainer.agent().layers[0][0], cards=cards
    )
    ranks.close()
