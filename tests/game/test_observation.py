from itertools import combinations, permutations

import numpy as np
import pytest

import teenpatti_env as tp

from .helpers import (
    Prefers,
    deal_text,
    eager_actions,
    play_at_random,
    random_deal,
    random_rules,
    started,
    told,
)
from .referee import ACTIONS, DECK, SUITS, Referee


def fields_of(env, agent):
    return tp.fields(env.observe(agent)["observation"])


def outline(referee):
    """What the table has seen of the cards' effects."""
    hands = [*(ending.players for ending in referee.endings), referee.players]
    return [[(p.packed, p.paid, p.knows) for p in hand] for hand in hands], referee.gained


def refereed(rules, deals, actions):
    referee = Referee(rules, deals)
    for action in actions:
        if ACTIONS[action] not in referee.legal():
            break
        referee.step(ACTIONS[action])
    return referee


def with_hidden_cards_changed(deals, referee, seat, rng):
    """The referee, not the engine, says which hands this seat has seen."""
    seen = [ending.shown | ending.players[seat].knows for ending in referee.endings]
    seen += [referee.players[seat].knows] + [set()] * len(deals)
    changed = []
    for (hands, turn_up), known in zip(deals, seen, strict=False):
        in_sight = [turn_up, *(card for other in known for card in hands[other])]
        deck = [card for card in DECK[52 - 4 * referee.rules.ranks :] if card not in in_sight]
        cards = iter(rng.permutation(deck).tolist())
        hands = [h if s in known else [next(cards) for _ in h] for s, h in enumerate(hands)]
        changed.append((hands, turn_up))
    return changed


def test_cards_that_a_seat_may_not_know_change_nothing_that_it_is_told():
    rng, compared, after_sideshows = np.random.default_rng(0), 0, 0
    for _ in range(300):
        rules = random_rules(rng)
        deals = [random_deal(rules, rng) for _ in range(rules.hands)]
        env = started([deal_text(*deal) for deal in deals], rules=rules)
        actions = play_at_random(env, rng, rng.integers(30))
        referee, seat = refereed(rules, deals, actions), int(rng.integers(rules.players))
        others = with_hidden_cards_changed(deals, referee, seat, rng)
        if others == deals or outline(refereed(rules, others, actions)) != outline(referee):
            continue  # the same cards, or a sideshow went the other way in full view
        moves = " ".join(ACTIONS[action] for action in actions)
        twin = started([deal_text(*deal) for deal in others], moves, rules=rules)
        assert told(twin, f"player_{seat}") == told(env, f"player_{seat}")
        compared += 1
        after_sideshows += tp.Action.ACCEPT in actions
    assert compared > 200
    assert after_sideshows > 10


def test_a_sideshow_shows_its_cards_to_its_two_players_only():
    env = started(["As Ah Ad | Ks Kh 7c | 9c 5d 2s"], "look chaal look sideshow accept", players=3)
    winner, loser, other = (fields_of(env, agent) for agent in env.agents)
    assert [each.other_cards.sum() for each in (winner, loser, other)] == [3, 3, 0]
    assert winner.other_cards.sum(axis=0).nonzero()[0].tolist() == [5, 11]
    assert winner.seats.strength[1] == loser.strength > 0
    assert "Ks" in env.information_state("player_0")
    assert "Ks" not in env.information_state("player_2")
    assert env.view("player_2").history[-1].loser == 1


def test_fields_count_seats_from_the_observer():
    env = started(moves="raise look chaal pack", chips=200, hands=5)
    seen = fields_of(env, "player_3")
    assert seen.seats.dealer.tolist() == [1, 0, 0, 0, 0, 0, 0]
    assert seen.seats.seen.tolist() == [0, 0, 1, 0, 0, 0, 0]
    assert seen.seats.playing.tolist() == [1, 1, 1, 0, 0, 0, 0]
    assert seen.seats.paid[:4] == pytest.approx([0.1, 0.3, 0.5, 0.1])
    assert tp.as_boots(seen.seats.chips[:4]) == pytest.approx([19, 17, 15, 19], rel=1e-5)
    amounts = np.array([seen.pot, seen.stake, seen.price, seen.pot_room, seen.hands_left])
    assert tp.as_boots(amounts) == pytest.approx([10, 2, 2, 118, 4], rel=1e-5)
    assert tp.as_count(seen.seats.blind_bets[:4]).tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize(
    "settings",
    [
        {"players": 7, "boot": 10**6, "pot_limit": 65_536, "blind_limit": None, "hands": 10**6},
        {"boot": 10**6, "chips": 65_536 * 10**6, "pot_limit": None, "hands": 50, "players": 7},
        {"players": 2, "boot": 1, "chips": 2, "pot_limit": 3, "blind_limit": 0, "ranks": 2},
        {"stake_limit": 65_536, "pot_limit": 65_536, "blind_limit": 10**30, "variant": "muflis"},
        {"players": 2, "ranks": 2, "variant": "ak47", "stake_limit": 1},
        {"boot": 10**6, "chips": 10**6 + 1, "hands": 100, "suits_break_ties": True},
    ],
)
def test_observations_and_states_stay_in_their_boxes_at_extreme_rules(settings):
    tables, env = tp.Tables(32, seed=0, **settings), tp.env(**settings)
    box, rng = env.observation_space("player_0")["observation"], np.random.default_rng(0)
    turn, raiser = tables.reset(), Prefers("raise", "chaal", "look")
    for step in range(120):
        actions = eager_actions(turn.action_mask, rng)
        actions[:16] = raiser.probabilities(*turn[1:3]).argmax(axis=1)[:16]
        turn = tables.step(actions)
        for found in (turn.observation, tables.observe(step % tables.rules.players)[0]):
            assert ((box.low <= found) & (found <= box.high)).all()
        assert env.state_space.contains(tables.state()[0])


def test_no_two_points_of_the_heads_up_tree_share_an_observation():
    tables = tp.Tables(1, "heads_up", autoreset=False)
    turn, found = tables.reset(deals=["As Kd 9h | Qc 7d 2s"]), []
    while turn.action_mask.any():
        found += [row.tobytes() for row in turn.observation[turn.action_mask.any(axis=1)]]
        rows, actions = turn.action_mask.nonzero()
        tables = tables.take(rows)
        turn = tables.step(actions)
    assert len(set(found)) == len(found) == 4042


def test_two_hands_look_alike_exactly_when_they_differ_by_a_renaming_of_suits():
    hands = list(combinations(range(52), 3))
    deals = [[*hand, *[card for card in range(6) if card not in hand][:3]] for hand in hands]
    tables = tp.Tables(len(hands), "heads_up")
    tables.reset(deals=np.array(deals))
    looks = [row.tobytes() for row in tables.step(np.full(len(hands), tp.Action.LOOK)).observation]
    shapes = [
        tuple(sorted(tuple(card // 4 for card in hand if card % 4 == suit) for suit in range(4)))
        for hand in hands
    ]
    assert len(set(zip(looks, shapes, strict=True))) == len(set(looks)) == len(set(shapes)) == 1755


def test_renaming_suits_changes_nothing_with_a_joker_and_a_sideshow_in_sight():
    rules, rng = tp.Rules(players=3, variant="joker"), np.random.default_rng(0)
    for _ in range(30):
        deal = deal_text(*random_deal(rules, rng))
        renamed = [deal.translate(str.maketrans(SUITS, "".join(s))) for s in permutations(SUITS)]
        tables = tp.Tables(24, rules)
        tables.reset(deals=renamed)
        for move in ("look", "chaal", "look", "sideshow", "accept"):
            tables.step([ACTIONS.index(move)] * 24)
        for seat in range(3):
            observations = tables.observe(seat)[0]
            assert (observations == observations[0]).all()


def test_the_information_state_recalls_earlier_hands():
    deals = ["As Kd 9h | Qc 7d 2s"] * 2
    one, other = (started(deals, moves, players=2, hands=2) for moves in ("pack", "look pack"))
    assert one.information_state("player_1") != other.information_state("player_1")
    assert "As Kd 9h" in other.information_state("player_0")
