import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_agents import bot, style
from teenpatti_agents.evaluation.duels import Duel
from teenpatti_agents.evaluation.duplicate import Block
from teenpatti_agents.evaluation.trace import Trace

from .helpers import BLIND, CALLER, ODDS, RANDOM, TEXTBOOK, TIGHT


@bot
def maniac(view):
    return next(a for a in (tp.Action.LOOK, tp.Action.RAISE, tp.Action.REFUSE) if a in view.legal)


@bot
def asks_with_the_best(view):
    if view.strength is not None and view.strength < 0.9 and tp.Action.PACK in view.legal:
        return tp.Action.PACK
    wishes = (tp.Action.LOOK, tp.Action.SIDESHOW, tp.Action.CHAAL, tp.Action.REFUSE)
    return next(action for action in wishes if action in view.legal)


@pytest.mark.parametrize("hands", [1, 3])
def test_blind_rounds_are_counted_in_each_hand(hands):
    rules = tp.Rules(blind_limit=2, hands=hands)
    seen = style(BLIND, [CALLER], rules, deals=20)
    assert (seen.hands, seen.blind_rounds) == (80 * hands, (0, 0, 1))
    assert style(CALLER, [BLIND], rules, deals=20).blind_rounds == (1,)


def test_rates_go_by_the_agents_own_strength():
    packs = {rates.holding: rates.packs for rates in style(TIGHT, [CALLER], deals=200).rates}
    assert (packs["0-25%"], packs["25-50%"], packs["75-90%"], packs["90-100%"]) == (1, 1, 0, 0)


def test_only_a_raise_with_a_likely_loser_is_a_bluff():
    rates = style(maniac, [CALLER], "heads_up", deals=100).rates
    assert [(each.raises, each.bluffs) for each in rates] == [(1, 1)] * 2 + [(1, 0)] * 3


def test_sideshows_are_counted_for_the_side_that_asked():
    class Accepts:
        def probabilities(self, observation, action_mask):
            probabilities = CALLER.probabilities(observation, action_mask)
            probabilities[action_mask[:, tp.Action.ACCEPT] > 0] = [0, 0, 0, 0, 0, 0, 1, 0]
            return probabilities

    asking = style(asks_with_the_best, [Accepts()], deals=300)
    assert asking.sideshows_of_it.asked == 0
    assert asking.sideshows_by_it.accepted == asking.sideshows_by_it.asked > 50
    assert 0.85 < asking.sideshows_by_it.won / asking.sideshows_by_it.accepted < 1
    asked = style(Accepts(), [asks_with_the_best], deals=300).sideshows_of_it
    assert asked.won < 0.15 * asked.accepted


@pytest.mark.parametrize(
    ("variant", "worst"), [("classic", "high card"), ("muflis", "trail"), ("999", "000s")]
)
def test_categories_follow_the_variant_and_add_up_as_the_seats_do(variant, worst):
    seen = style(TEXTBOOK, [RANDOM], tp.Rules(variant=variant, ranks=9), deals=2000)
    assert seen.by_category[0].group == worst
    assert seen.by_category[0].boots.high < 0 < seen.by_category[-1].boots.low
    totals = [sum(x.hands * x.boots.mean for x in xs) for xs in (seen.by_seat, seen.by_category)]
    assert totals[0] == pytest.approx(totals[1])


def test_the_biggest_hands_replay_to_what_they_won():
    seen = style(ODDS, [RANDOM, TIGHT], tp.Rules(variant="joker"), deals=100)
    boots = [hand.boots for hand in (*seen.wins, *reversed(seen.losses))]
    assert len(boots) == 6
    assert boots == sorted(boots, reverse=True)
    for hand in seen.wins + seen.losses:
        history = tp.History.parse(hand.history)
        assert history.names[hand.seat] == "odds"
        assert history.replay().view(0).winnings[hand.seat] == 10 * hand.boots


def test_in_a_match_the_hand_that_is_told_is_the_one_that_was_lost():
    for hand in style(RANDOM, [CALLER], tp.Rules(hands=5), deals=20).losses:
        moves = [move.split() for move in hand.moves]
        paid = sum(int(move[2]) for move in moves if move[0] == str(hand.seat) and move[2:])
        assert hand.boots == -1 - paid / 10


def test_a_hand_still_counts_when_others_end_in_the_same_step():
    rules = tp.Rules(players=2, chips=11, hands=30, variant="joker")
    trace = Trace(Duel(RANDOM, RANDOM, rules), Block(np.random.SeedSequence(0), 20))
    assert trace.endings["overwritten"].sum() > 10
    for row, hero in enumerate(trace.hero):
        nets = [hand.outcome.net[hero] / 10 for hand in trace.replay(row).played() if hand.moves]
        assert trace.endings["boots"][trace.endings["row"] == row].tolist() == nets
