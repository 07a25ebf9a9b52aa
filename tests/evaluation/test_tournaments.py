import pytest

import teenpatti_env as tp
from teenpatti_agents import evaluate, tournament

from .helpers import CALLER, ODDS, RANDOM, TEXTBOOK, TIGHT, Packs


def test_each_cell_of_the_matrix_is_that_pairs_evaluation():
    agents = {"random": RANDOM, "odds": ODDS, "tight": TIGHT}
    held = tournament(list(agents.values()), deals=300, seed=2)
    assert len({(each.agent, each.opponent) for each in held.results}) == 6
    for cell in held.results:
        alone = evaluate(agents[cell.agent], agents[cell.opponent], deals=300, seed=2)
        for name, value in vars(alone).items():
            assert getattr(cell, name) == pytest.approx(value)
    for standing in held.ranking:
        row = [cell.mean for cell in held.results if cell.agent == standing.agent]
        assert standing.cross_play.mean == pytest.approx(sum(row) / 3)


def test_agents_within_noise_of_each_other_share_their_places():
    class Twin:
        probabilities = RANDOM.probabilities

    held = tournament([RANDOM, Twin(), ODDS], deals=2000)
    assert held.ranking[0].agent == "odds"
    assert [each.places for each in held.ranking] == [(1, 1), (2, 3), (2, 3)]
    assert [each.mixed_places for each in held.ranking] == [(1, 1), (2, 3), (2, 3)]


def test_mixed_tables_credit_each_agent_with_its_own_seats():
    held = tournament([Packs("a"), CALLER, Packs("b")], tp.Rules(players=3), deals=100)
    assert {each.agent: each.mixed.mean for each in held.ranking} == pytest.approx(
        {"caller": 2, "a": -1, "b": -1}
    )


def test_precision_is_for_the_widest_cell():
    held = tournament([TIGHT, TEXTBOOK, RANDOM], "heads_up", precision=0.08)
    assert 0.064 < max(cell.estimate.margin for cell in held.results) < 0.084


def test_a_tournament_needs_two_agents_and_deals_enough_to_seat_them():
    with pytest.raises(ValueError, match="2 to 24 agents"):
        tournament([ODDS])
    with pytest.raises(ValueError, match="too few"):
        tournament([Packs(str(n)) for n in range(5)], "heads_up", deals=2)
