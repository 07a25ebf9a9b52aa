"""A player that searches: it tries each legal move on many deals, and plays the hand out."""

import numpy as np
import tyro

import teenpatti_agents
import teenpatti_env as tp
from teenpatti_agents.analysis import Beliefs
from teenpatti_agents.evaluation import Result


class Searcher(tp.Player):
    """Takes everyone, itself included, to play on as the policy `model` would."""

    def __init__(self, model: str = "textbook", worlds: int = 200, uniform: bool = False) -> None:
        self.model, self.worlds, self.uniform = teenpatti_agents.load(model), worlds, uniform

    def act(self, view: tp.View) -> tp.Action:
        seed = int(self.rng.integers(1 << 62))
        if self.uniform:  # a rival who looked and raised is dealt an average hand
            worlds = tp.Tables.from_view(view, self.worlds, seed)
        else:
            worlds = Beliefs(view, self.model).tables(self.worlds, seed)

        # Every move is tried on the same deals.
        tables = worlds.take(np.tile(np.arange(self.worlds), len(view.legal)))
        rows, actions = np.arange(len(tables)), np.repeat(view.legal, self.worlds)
        boots = np.zeros(len(tables))
        while True:
            played = tables.play(rows, actions)
            boots[rows] += played.rewards[:, view.seat]
            if not len(rows := rows[~played.hand_ended]):
                return view.legal[int(boots.reshape(-1, self.worlds).mean(axis=1).argmax())]
            _, observation, mask = tables.observe_at(rows)
            actions = tp.sample_actions(self.model.probabilities(observation, mask), self.rng)


def main(
    against: str = "textbook", model: str = "textbook", uniform: bool = False, deals: int = 500
) -> Result:
    """Play three copies of an agent. `--uniform` ignores what their betting says of their cards."""
    return teenpatti_agents.evaluate(Searcher(model, uniform=uniform), against, deals=deals)


if __name__ == "__main__":
    print(tyro.cli(main))
