"""A seat's view as text, and the move parser."""

import runpy

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_env import Action

from ..game.helpers import eager_action, random_rules, started
from .helpers import ASKED, DEAL, ROOT, view_after


@pytest.mark.parametrize(
    ("answer", "action"),
    [
        ("  CHAAL!\n", Action.CHAAL),
        ("c", Action.CHAAL),
        ("blind", Action.CHAAL),
        ("Folds", Action.PACK),
        ("chaal (costs 10)", Action.CHAAL),
        ("I'd like to see my cards.", Action.LOOK),
        ("Let me see... this looks good. I'll raise!", Action.RAISE),
        ("player_3 raises a lot, so I pack.", Action.PACK),
        ("I won’t pack; I raise.", Action.RAISE),
        ("With no pair I fold", Action.PACK),
        ("I'll raise rather than chaal", Action.RAISE),
        ("Instead of a raise, I just call", Action.CHAAL),
        ("I raise the bet", Action.RAISE),
        ("I could pack or raise.\n\n**Final answer:** chaal", Action.CHAAL),
        ("Move: raise. A chaal would be timid.", Action.RAISE),
        ("Pack is weak and a raise is dear.\n\n**look**", Action.LOOK),
        ('{"action": "raise", "why": "they may pack"}', Action.RAISE),
        ("<think>pack? raise?</think>I will chaal", Action.CHAAL),
        ("<answer>raise</answer>", Action.RAISE),
    ],
)
def test_a_chatty_answer_is_read_as_the_move_it_chooses(answer, action):
    assert tp.parse_move(answer, view_after()) is action


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "2",
        "chaaal",
        "pack or raise",
        "I'll call; a raise is risky",
        "I'll call the bet, though a raise is tempting",
        "I'll match the bet or raise",
        "Look, then chaal",
        "- pack\n- chaal",
        "Move: pack\nMove: raise",
        "Move: wait\nLast time I chose to pack",
        "Their last move: raise\nI pack",
        "The safe move is to pack. But I'll raise.",
        "Pack\nActually, I raise",
        "I will not pack",
        "I don't think it is wise to raise",
        "Should I raise?",
        "A raise is too dear",
        "<think>I raise",
        "bet 20",
        None,
        pytest.param("pack raise " * 5000, id="very long"),
    ],
)
def test_an_answer_that_settles_on_no_one_move_is_refused(answer):
    with pytest.raises(ValueError, match=r"legal moves are pack, look, chaal 10|must be text"):
        tp.parse_move(answer, view_after())


@pytest.mark.parametrize(
    ("answer", "action"),
    [("I accept the side show", 6), ("I decline your sideshow", 7), ("r", 7), ("yes", 6)],
)
def test_naming_the_sideshow_in_an_answer_to_it_is_no_second_move(answer, action):
    assert tp.parse_move(answer, view_after(ASKED)) == action


def test_calling_a_show_is_a_show_and_s_alone_may_also_mean_see():
    view = view_after("pack pack")
    assert tp.parse_move("I call a show", view) is Action.SHOW
    with pytest.raises(ValueError, match="look or show"):
        tp.parse_move("s", view)


def test_an_illegal_move_is_refused_for_the_reason_that_the_engine_gives():
    rng, reasons = np.random.default_rng(0), set()
    for seed in range(40):
        env = started(seed=seed, rules=random_rules(rng))
        while not env.game.over:
            view = env.view(env.agent_selection)
            for action in Action:
                if action in view.legal:
                    assert tp.parse_move(action.name, view) is action
                    continue
                with pytest.raises(tp.IllegalAction) as engine:
                    env.step(action)
                reasons.add(reason := str(engine.value).partition(": ")[2])
                with pytest.raises(tp.IllegalAction, match=reason):
                    tp.parse_move(action.name, view)
            env.step(eager_action(env, rng))
    assert len(reasons) > 10


def test_nobody_may_move_out_of_turn_or_after_the_end():
    with pytest.raises(tp.IllegalAction, match="another player's turn"):
        tp.parse_move("pack", view_after(seat=1))
    with pytest.raises(tp.IllegalAction, match="has ended"):
        tp.parse_move("pack", view_after("pack pack pack"))


def test_the_text_lists_exactly_the_legal_moves_with_their_prices():
    moves = tp.view_text(view_after("look")).partition("Your legal moves:\n")[2].splitlines()[:-1]
    listed = [line.partition(":")[0].strip() for line in moves]
    assert listed == ["pack", "chaal (costs 20)", "raise (costs 40)"]


def test_the_text_gives_a_seat_its_cards_only_once_it_has_looked():
    assert "Qs" not in tp.view_text(view_after())
    assert "Qs Jh Td (sequence Q-J-10)" in tp.view_text(view_after("look"))


def test_only_the_two_in_a_sideshow_read_each_others_cards():
    texts = [tp.view_text(view_after(ASKED + " accept", seat)) for seat in range(4)]
    assert ["Ks Kh" in text and "Qs Jh" in text for text in texts] == [True, True, False, False]
    assert not any(card in texts[2] for card in ("Ks", "Qs"))
    assert all("player_1 lost" in text for text in texts)


def test_the_text_tells_how_the_last_hand_ended():
    text = tp.view_text(view_after("pack pack show", hands=2))
    assert "Last hand: player_2 won 50 (called show)" in text
    assert "player_3 showed 8c 4d 2h" in text
    assert "Qs" not in text


def test_the_text_names_the_turned_up_card():
    assert "Turned up: 3s" in tp.view_text(view_after(deals=[DEAL + " | 3s"], variant="joker"))


def test_the_example_seats_any_function_even_one_that_never_makes_sense():
    example = runpy.run_path(str(ROOT / "examples" / "language_model.py"))
    prompts = []
    assert example["play"](lambda prompt: prompts.append(prompt) or "hmm", hands=2) == -2
    assert "Your answer was refused" in prompts[1]

    prompts.clear()
    example["play"](lambda prompt: prompts.append(prompt) or example["stand_in"](prompt))
    assert prompts
    assert not any("answer was refused" in prompt for prompt in prompts)
