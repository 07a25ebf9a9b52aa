"""`easy`, `medium` and `hard`."""

import shutil
from itertools import combinations
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import teenpatti_agents as ta
import teenpatti_env as tp
from teenpatti_agents.analysis.rivals import named_rivals
from teenpatti_agents.loading import defining_files, saved_folder
from teenpatti_agents.policies.network import Network

LEVELS = ("easy", "medium", "hard")
DATA = Path(__file__).parents[1] / "data"


@pytest.mark.parametrize("seats", [2, 4, 7])
@pytest.mark.parametrize(
    ("preset", "hands"), [("standard", 30_000), pytest.param("match", 2000, marks=pytest.mark.slow)]
)
def test_each_level_wins_at_a_table_of_a_weaker_one_and_more_in_all(preset, hands, seats):
    rules, totals = tp.Rules.preset(preset, players=seats), dict.fromkeys(LEVELS, 0.0)
    for weaker, stronger in combinations(LEVELS, 2):
        result = ta.evaluate(stronger, weaker, rules, deals=hands // seats, control_variates="off")
        assert result.low > 0, (stronger, weaker)
        totals[stronger] += result.mean
        totals[weaker] -= result.mean
    assert sorted(LEVELS, key=totals.get) == list(LEVELS)


@pytest.mark.parametrize("name", ["easy", "medium"])
def test_the_weaker_levels_heed_their_cards(name):
    def packs(cards):
        moves = ["0 look", "0 raise", "1 look"]
        view = tp.position("standard", seat=1, cards=cards, moves=moves)
        return ta.load(name).probabilities(view.observation[None], view.action_mask[None])[0, 0]

    assert packs("5s 3h 2c") > 0.95
    assert packs("As Ah Ac") < 0.001


@pytest.mark.parametrize("preset", ["heads_up", "app", "match"])
def test_hard_plays_as_pretrained_does_under_its_own_name(preset):
    rules = tp.Rules.preset(preset)
    turn = tp.Tables(8, rules, seed=0).reset()
    hard, pretrained = (ta.load(name, rules) for name in ("hard", "pretrained"))
    assert (hard.name, pretrained.name) == ("hard", "pretrained")
    asked = turn.observation, turn.action_mask
    assert np.array_equal(hard.probabilities(*asked), pretrained.probabilities(*asked))
    assert defining_files("hard", rules) == defining_files("pretrained", rules)


def test_the_names_work_in_an_environment_and_in_a_history():
    env = gymnasium.make("TeenPatti-v0", opponents=list(LEVELS))
    env.reset(seed=0)
    history = tp.History.of(env, ["me", "Asha (easy)", "medium-2", "hard"])
    assert named_rivals(history, 0) == list(LEVELS)


def test_a_run_that_is_called_like_a_level_still_opens(here):
    Path("easy").mkdir()
    assert saved_folder("easy") is None
    shutil.copytree(DATA / "run_v4", "easy", dirs_exist_ok=True)
    assert isinstance(ta.load("easy"), Network)
