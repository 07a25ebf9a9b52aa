import json
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_agents import evaluate, load
from teenpatti_agents.cli import main
from teenpatti_agents.exact.leaks import line_in_words
from teenpatti_agents.exact.multiplayer import MultiplayerGame
from teenpatti_agents.exact.response import leaks_in
from teenpatti_agents.exact.two_player import TwoPlayerGame
from teenpatti_agents.ranges.tree import Root, measure
from teenpatti_agents.solver import best_response, exact_value, exploitability, why_not_exact
from teenpatti_env.rules import cards_in_deal
from teenpatti_env.variants import VARIANTS

from .test_best_response import any_network

SMALL = tp.Rules(players=3, ranks=3, pot_limit=8)
FLAGS = ["--players", "3", "--ranks", "3", "--pot-limit", "8"]
# With no blind bets and one stake the tree stays small, and still has sideshows.
SEEN = {"blind_limit": 0, "stake_limit": 1}
FOUR_CARDS = {"players": 3, "ranks": 3, "variant": "best_of_four", **SEEN}  # the fewest deals


def deals_of(rules, suits_count=False):
    """Every deal in which seat 0's suits come first, if suits are alike, with how many it is."""
    variant, deck = VARIANTS[rules.variant], range(52 - 4 * rules.ranks, 52)
    firsts = {}
    for hand in combinations(deck, variant.cards):
        pattern = sorted(tuple(card // 4 for card in hand if card % 4 == suit) for suit in range(4))
        firsts.setdefault(
            hand if rules.suits_break_ties or suits_count else tuple(pattern), []
        ).append(hand)
    deals = [(alike[0], len(alike)) for alike in firsts.values()]
    for size in [variant.cards] * (rules.players - 1) + [1] * variant.turn_up:
        deals = [
            (deal + more, ways)
            for deal, ways in deals
            for more in combinations([card for card in deck if card not in deal], size)
        ]
    cards, ways = map(np.array, zip(*deals, strict=True))
    assert cards.shape[1] == cards_in_deal(rules)
    return cards, ways / ways.sum()


def brute_force(agent, rules, seat, suits_count=False):
    """A best response's winnings at real tables, from the moves and what the engine shows it."""
    cards, probability = deals_of(rules, suits_count)
    kind = getattr(agent, "observation", "full")
    tables = tp.Tables(len(cards), rules, seed=0, autoreset=False, observation=kind)
    tables.reset()

    def winnings(tables, weight):
        """For each table, times its weight. They have all had the same moves and results."""
        observation, mask = tables.observe()
        mine, options = tables.seat[0] == seat, []
        probabilities = None if mine else agent.probabilities(observation, mask)
        for action in np.flatnonzero(mask[0]):
            after = tables.take(np.arange(len(tables)))
            played = after.play(np.arange(len(tables)), np.full(len(tables), action))
            onward = weight if mine else weight * probabilities[:, action]
            options.append(onward * played.rewards[:, seat])
            if not played.terminated[0]:
                left = after.columns.betting.bettor_bits
                for rows in (np.flatnonzero(left == each) for each in np.unique(left)):
                    options[-1][rows] = winnings(after.take(rows), onward[rows])
        if not mine:
            return sum(options)
        view = tp.fields(observation[:, : tp.OBSERVATION_SIZE])
        shown = [view.cards, view.other_cards, view.seats.strength]
        shown += [tp.recall_fields(observation, rules)["cards"]] if suits_count else []
        shown = np.hstack([each.reshape(len(tables), -1) for each in shown])
        knows = np.unique(shown.view(f"V{shown[0].nbytes}")[:, 0], return_inverse=True)[1]
        best = np.argmax([np.bincount(knows, option) for option in options], axis=0)
        return np.array(options)[best[knows], np.arange(len(tables))]

    return winnings(tables.with_cards(cards), probability).sum()


@pytest.mark.parametrize(
    ("rules", "known", "mean"),
    [
        (SMALL, (0.932587, 1.223675, 1.811801), 1.322688),
        pytest.param("three_way", (1.963719, 2.332180, 2.654667), 2.316855, marks=pytest.mark.slow),
    ],
)
def test_best_responses_to_random_play_win_the_known_amounts(rules, known, mean):
    response = best_response(load("random"), rules, leaks=0)
    assert response.winnings == pytest.approx(known, abs=1e-6)
    assert response.exploitability == pytest.approx(mean, abs=1e-6)
    assert response.nash_conv == pytest.approx(sum(known), abs=2e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seat", "changes"),
    [
        (0, {"players": 3, "ranks": 3, "pot_limit": 8, **SEEN}),
        (0, {**FOUR_CARDS, "pot_limit": 10, "tie": "caller_loses"}),
        (1, {**FOUR_CARDS, "pot_limit": None, "chips": 35}),
        (2, {**FOUR_CARDS, "pot_limit": 8, "reward": "win"}),
        (2, {**FOUR_CARDS, "pot_limit": 8}),
        (0, {"players": 2, "ranks": 3, "pot_limit": 6, "variant": "joker"}),
        (1, {"players": 2, "ranks": 2, "pot_limit": 8, "suits_break_ties": True}),
    ],
    ids=str,
)
def test_best_response_equals_brute_force(seat, changes):
    rules, agent = tp.Rules(**changes), any_network()
    found = best_response(agent, rules, leaks=0).winnings[seat]
    assert found == pytest.approx(brute_force(agent, rules, seat), abs=1e-6)


@pytest.mark.parametrize(
    "changes",
    [
        {"ranks": 4, "pot_limit": 12},
        {"ranks": 3, "pot_limit": None, "chips": 45, "tie": "caller_loses", "variant": "muflis"},
    ],
    ids=str,
)
def test_listing_the_deals_agrees_with_the_two_player_solver(changes):
    rules, figures = tp.Rules(players=2, **changes), []
    for game in (TwoPlayerGame(Root(rules), 4), MultiplayerGame(Root(rules), True)):
        table, other, best = (
            game.table_of(any_network()),
            game.table_of(load("odds")),
            game.new_table(),
        )
        winnings = [game.best_response(seat, table, best) for seat in (0, 1)]
        values = [game.expected_value(seat, other, table) for seat in (0, 1)]
        leaks = leaks_in(game, table, other, 3)
        figures.append(([*winnings, *values, *(leak.cost for leak in leaks)], leaks))
    (two, two_leaks), (many, many_leaks) = figures
    assert many == pytest.approx(two, abs=1e-5)
    assert [(x.line, x.advice) for x in many_leaks] == [(x.line, x.advice) for x in two_leaks]


def test_a_tree_with_sideshows_has_the_same_size_built_or_counted():
    rules = tp.Rules(players=3, ranks=3, pot_limit=12)
    assert len(MultiplayerGame(Root(rules), True)) == measure(Root(rules)).nodes


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"variant": "joker", **SEEN},
        {"suits_break_ties": True, **SEEN},
        {"players": 4, "pot_limit": 11, **SEEN},
    ],
    ids=str,
)
def test_the_response_wins_at_real_tables_what_was_computed(changes):
    rules, agent = replace(SMALL, **changes), any_network()
    response = best_response(agent, rules, leaks=0)
    played = evaluate(response.agent, agent, rules, deals=3000, seed=1)
    error = (played.high - played.low) / 2 / 1.96
    assert abs(played.mean - response.exploitability) < 3.3 * error < 0.2  # the 99.9% interval
    assert exact_value(response.agent, agent, rules) == pytest.approx(response.exploitability)


def test_an_agent_wins_nothing_from_copies_of_itself():
    assert exact_value(any_network(), any_network(), SMALL) == pytest.approx(0, abs=1e-6)


def test_a_leak_costs_what_mending_it_gains_against_the_response():
    game = MultiplayerGame(Root(SMALL), True)
    table, best = game.table_of(any_network()), game.new_table()
    for seat in range(3):
        game.best_response(seat, table, best)
    (leak,) = leaks_in(game, table, best, 1)
    node = [line_in_words(line, leak.seat, SMALL) for line in game.lines].index(leak.line)
    plays, better = (game.legal[node, :action].sum() for action in (leak.plays, leak.better))
    mended = table.copy()
    there, sets = (
        game.at(mended, node),
        game.at(game.regrets(table, best), node).argmax(0) == better,
    )
    there[better, sets] += there[plays, sets]
    there[plays, sets] = 0

    def winnings(own):
        seatings = [[table] * 3 for _ in range(2)]
        for places, tables in enumerate(seatings, 1):
            tables[leak.seat], tables[(leak.seat + places) % 3] = own, best
        return np.mean([game._value(leak.seat, tables, np.zeros(0)) for tables in seatings]) / 3

    assert 0.001 < leak.cost == pytest.approx(winnings(mended) - winnings(table), abs=1e-6)


def test_a_leak_tells_who_won_a_sideshow():
    line = tp.Move(2, tp.Action.SIDESHOW), tp.Move(1, tp.Action.ACCEPT, loser=1)
    assert line_in_words(line, 2, SMALL) == "it asks for a sideshow, seat 1 accepts and loses"


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (tp.Rules(), "different deals"),
        (tp.Rules(players=2, pot_limit=8, variant="joker"), "different deals"),
        (tp.Rules(players=4, ranks=3, pot_limit=65_536), "decision nodes"),
        (tp.Rules.preset("three_way", pot_limit=20), "decision nodes"),
        (tp.Rules.preset("three_way", hands=2), "one hand"),
        (tp.Rules(players=2, ranks=2, variant="joker", pot_limit=500, **SEEN), "200 moves"),
        (tp.Rules(players=2, pot_limit=1024), "memory"),
    ],
)
def test_a_game_past_the_limits_is_refused_with_the_reason(rules, cause):
    assert cause in why_not_exact(rules)
    with pytest.raises(ValueError, match=cause):
        exploitability(load("random"), rules)


def test_the_small_presets_have_exact_figures():
    assert why_not_exact("three_way") is why_not_exact("heads_up") is None


def test_a_saved_response_is_an_agent_for_its_own_rules(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["exploit", "random", *FLAGS, "--out", "response", "--json", "found.json"]) == 0
    assert "+1.2237 in seat 1 and +1.8118 in seat 2" in capsys.readouterr().out
    found = json.loads(Path("found.json").read_text())
    assert found["exact"] is True
    assert found["nash_conv"] == pytest.approx(3 * 1.322688, abs=1e-5)
    assert len(found["leaks"]) == 5
    assert exact_value(load("response"), load("random"), SMALL) == pytest.approx(1.322688, abs=1e-6)
    assert main(["evaluate", "response", "--against", "random", "--deals", "20"]) == 0
    with pytest.raises(ValueError, match="pot_limit=8"):
        load("response", tp.Rules(players=3, ranks=3, pot_limit=9))
    with pytest.raises(ValueError, match="other than the one"):
        exploitability(load("response"), tp.Rules(players=3, ranks=3, pot_limit=9))


def test_a_stored_response_of_the_first_format_still_wins_what_it_did():
    folder = Path(__file__).parents[1] / "data" / "response_v3"
    details = json.loads((folder / "agent.json").read_text())
    value = exact_value(load(folder), load("random"), tp.Rules(**details["rules"]))
    assert value == pytest.approx(details["exploitability"])
