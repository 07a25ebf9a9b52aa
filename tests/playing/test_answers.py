"""The move parser."""

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_env import Action
from teenpatti_env.text.answers import MAX_ANSWER
from teenpatti_env.text.prompt import move_lines

from ..game.helpers import eager_action, random_rules, started
from .helpers import ALL_SEEN, ASKED, view_after

SEEN = "look"  # then a chaal costs 20 and a raise 40

MARKED = {
    Action.RAISE: [
        "Move: raise to make them fold",
        "MOVE: RAISE",
        "move = raise",
        "Action: raise 40",
        "- Action: raise",
        "### Final answer\n\n**Raise**",
        "Final Answer:\nraise",
        'Move: "raise"',
        "Move: `raise`",
        "Move: [raise]",
        "Move: I'll raise",
        "Move: raise (a chaal would be timid)",
        "Move: raise (costs 40): bet and double the stake",
        "Move: raise because if they fold I win",
        "Move: raise\nIf he raises back, I'll fold.",
        "Move: raise\nReason: packing or calling wastes a sequence.",
        "I'll fold if it gets dear. For now, though, I am ahead.\nMove: raise",
        "I will pack. No, that is silly.\nMove: raise",
        "Opponent action: fold\nMy action: raise",
        "Decision: this depends on the odds\nThey are good.\nMove: raise",
        "They look weak, so my move is raise.",
        "They look weak. Move: raise",
        "The opponents are blind, so here is my decision:\nMove: raise",
        "Move: raise\nOnly a trail beats me.",
        "My final answer is: raise",
        "The final answer is $\\boxed{\\text{raise}}$.",
        "<answer>\nraise\n</answer>",
        "<reasoning>Move: pack</reasoning><action>raise</action>",
        '```json\n{\n  "reasoning": "I fold. No: Move: pack",\n  "action": "raise"\n}\n```',
        '{"opponent": {"action": "fold"}, "move": "RAISE", "amount": 40}',
        '{"name": "play", "arguments": {"action": "raise"}}',
        "{'action': 'raise'}",
        'Here is my move:\n{"action": "raise"}',
    ],
    Action.CHAAL: [
        "A fold wastes my pair. [Call]",
        "\\boxed{call}",
        "\\[ \\boxed{chaal} \\]",
        "I choose [chaal]",
        '{"action": "bet", "amount": 20}',
        '{"action": "call", "amount": null, "pot_size": 40}',
        "Pot size: 40\nMove: chaal 20",
        "Move: call your raise",
        "The raise amount is 40, too dear.\nMove: chaal",
        "Move: chaal, not raise",
    ],
    Action.PACK: ["Answer: fold.", "Move: pack - too dear", "pack? raise?</think>\nMove: pack"],
}
UNMARKED = {
    Action.RAISE: [
        "Raise!",
        "r",
        "I'll raise.",
        "I won't pack, I raise",
        "raise\nA chaal is timid and packing is absurd.",
        "Pack or chaal? Neither.\nraise",
        "<think>...</think> raise",
        "raise (costs 40): bet and double the stake",
        "raise (costs 40): bet and double the stake; this forces a show",
        "I'm raising to make them fold.",
        "I could pack. I'll raise.",
        "Given my sequence, I am going to raise to 40.",
        "I think I'll raise here because the others are blind.",
        '"I raise."',
    ],
    Action.CHAAL: ["bet 20", "I call.", "Raising is too dear. I'll just call for 20 chips."],
    Action.PACK: [
        "<thinking>Move: raise. No, too dear.</thinking>\nI fold.",
        "<think>a <think>b</think> Move: raise</think>I fold",
        "My hand is weak, I fold. Good luck!",
        'He said "I raise". I fold this hand.',
        "I've decided to pack.",
    ],
}
NO_CHOICE = {
    "about a move": [
        "A raise would be foolish",
        "Raise is a bad idea",
        "Raising here is suicide.",
        "Raise - too dear",
        "Raise: costs too much",
        "Raise to win is a myth",
        "Only a fool would raise",
        "[raise] would be foolish",
        "Move: raise is out of the question",
        "The worst move is raise",
        "Bad move: raise",
        "Wrong answer: raise",
        "What would a fool do? Raise.",
        "The move to avoid:\nraise",
        "I regret my raise",
        "~~raise~~",
    ],
    "another meaning": [
        "I see no reason to continue",
        "I see.",
        "I'll see your bet",
        "I'm blind",
        "I'm playing blind.",
        "I bet he is bluffing",
        "I'm betting that they have nothing",
        "I call that a bad hand",
        "I call it quits",
        "Call me a coward",
        "Look, my hand is weak",
        "Look. I am out.",
        "I look forward to the next hand",
        "I'm looking to bluff",
        "Let me look at the pot",
        "Let's see",
        "I raise an eyebrow",
        "I'll double check the odds",
        "I'll drop the act",
        "Show me the rules",
        "I refuse to give up",
        "I accept the risk",
    ],
    "another player's or an earlier one": [
        "Moves so far: player_2 played chaal for 10",
        "Moves so far:\nchaal",
        "Opponent action: raise",
        "Opponent action: raise\nI fold.",
        "I raise, the dealer announced.",
        "Player 2\nraise",
        "He will\nraise",
        "<history>\nMove: raise\n</history>",
        "Opponent's move: raise",
        "Player 2 move: raise",
        "Opponent:\nAction: raise",
        "Opponent's turn. Action: raise",
        "For player_2, action: raise",
        "Previous action: raise",
        "My last move: raise",
        "player_1: I raise",
        "Ravi: Good cards. I raise.",
        'He said "Hm. I raise. Ha."',
        "He says, I raise",
        "> I raise",
        "I raise. That's what he said.",
        "player_2 chose [raise]",
        "I raised",
        '{"player": "player_3", "action": "raise"}',
        '{"history": [{"action": "raise"}]}',
        '{"last_action": "raise"}',
    ],
    "denied or taken back": [
        "Don't raise",
        "I never raise",
        "I can't raise",
        "No way I raise",
        "I doubt I'll raise",
        "I don't think I'll raise",
        "I will not\nraise",
        "I won't [raise]",
        "Move: not raise",
        "Move: anything but raise",
        "Move: raise (not!)",
        "I raise... not!",
        "I raise. Just kidding.",
        "I'd like to raise. It costs too much.",
        "I'll raise. That would be mad.",
        "I want to raise, but I can't",
        "Move: raise\nWait, that is too dear.",
        "Move: raise\nOn reflection I fold.",
        "Move: raise\nHmm. Folding is better.",
        "Move: raise\nToo dear. Fold.",
        "Move: raise. No, too dear.",
        "Move: raise\nFinal answer: give up",
        "Move: raise (or fold)",
        "Move: raise -> fold",
        "<thinking>Move: raise",
        "Never answer <answer>raise</answer> here",
        "Fold\nis not an option",
        "Move: raise\nI give up.",
        "**Raise**\nCosts 40 and my hand is junk.\n\nSo packing is the only sensible option.",
        "Chaal\nThat loses money. Better to get out now and pack.",
        "Move: chaal\n\nHmm, but the pot odds are poor.",
        "Move: raise\n\nOn balance, chaal is the move.",
        "Move: call (I mean raise)",
    ],
    "on a condition or in doubt": [
        "If he packs, I raise",
        "If he packs, my move is raise",
        "I raise if he packs",
        "I raise\nonly if he packs",
        "Move: raise unless he looks",
        "Move: raise?",
        "I fold to any raise",
        "When I have a trail, I raise",
        "With a trail I raise. But this is junk.",
        "Usually I raise",
        "I fold with weak hands.",
        "If he packs,\nMove: raise",
        "Put it in <answer>raise</answer> tags",
        "Next turn, I'll raise",
        "Maybe I'll raise",
        "I would raise",
        "Suppose he looks. I raise. He packs.",
        "I'll look and then raise",
        "Move: look, then raise",
        "Move: pack/raise",
        "[pack] [raise]",
        '[{"action": "pack"}, {"action": "raise"}]',
        '{"action": "pack", "action": "raise"}',
        '{"action": ["pack", "raise"]}',
        '{"action": "raise", "why": "cut sho',
        'For example: {"action": "raise"}',
        "Use the format:\nMove: raise",
    ],
    "another size": [
        "Chaal x2",
        "chaal 2x",
        "raise 0",
        "raise to 1,000",
        "I call. Make it 40.",
        "Move: chaal. Double it.",
        '{"action": "bet", "params": {"amount": 40}}',
        '{"action": "chaal", "double": true}',
        "double chaal",
        "Move: chaal (double)",
        "Move: chaal - 40",
        "Move: bet to double the stake",
        "Move: bet and double the stake",
        "I bet with twice the stake",
        "I call and raise",
        "I bet forty",
        "I bet 10.5",
        "Move: bet\nAmount: 40",
        "<action>bet</action><amount>40</amount>",
        '{"action": "bet", "amount": 40}',
        '{"bet_size": "double", "action": "bet"}',
        '{"action": "bet", "chips": 40}',
        '{"action": "bet", "total": 40}',
        '{"move": "chaal", "type": "double"}',
    ],
}


def each(table):
    return [(key, answer) for key, answers in table.items() for answer in answers]


@pytest.mark.parametrize(("action", "answer"), each(MARKED))
def test_a_marked_answer_counts_whatever_the_reasoning_names(action, answer):
    assert tp.parse_move(answer, view_after(SEEN)) is action
    assert tp.parse_move(answer, view_after(SEEN), strict=True) is action


@pytest.mark.parametrize(("action", "answer"), each(UNMARKED))
def test_a_line_or_a_statement_counts_unless_strict(action, answer):
    assert tp.parse_move(answer, view_after(SEEN)) is action
    with pytest.raises(ValueError, match="a line such as 'Move: chaal'"):
        tp.parse_move(answer, view_after(SEEN), strict=True)


@pytest.mark.parametrize(("kind", "answer"), each(NO_CHOICE))
def test_naming_a_move_is_not_choosing_it(kind, answer):
    for moves in ("", SEEN, ASKED, "pack pack"):
        with pytest.raises(ValueError, match="legal moves are") as refusal:
            tp.parse_move(answer, view_after(moves))
        # An illegal move was still read as a choice. A size can be wrong only where it is legal.
        assert refusal.type is ValueError or (kind == "another size" and moves == ASKED)


def test_blind_is_a_chaal_only_from_a_blind_seat():
    assert tp.parse_move("Move: blind", view_after()) is Action.CHAAL
    with pytest.raises(ValueError, match="cannot play blind"):
        tp.parse_move("Move: blind", view_after(SEEN))


@pytest.mark.parametrize("moves", ["", SEEN, ASKED, ALL_SEEN, "pack pack"])
def test_each_line_that_offers_a_move_chooses_it_and_the_whole_prompt_does_not(moves):
    view = view_after(moves)
    assert tuple(tp.parse_move(line, view) for line in move_lines(view)) == view.legal
    for echo in (tp.view_text(view), "\n".join(move_lines(view))):
        with pytest.raises(ValueError, match="legal moves are"):
            tp.parse_move(echo, view)


def test_an_answer_past_a_limit_is_refused_and_long_thinking_is_not():
    thinking = f"<think>{'I raise. ' * (MAX_ANSWER // 10)}</think>"
    assert tp.parse_move(thinking + "pack", view_after()) is Action.PACK
    with pytest.raises(ValueError, match="at most 500,000 characters"):
        tp.parse_move(thinking * 2 + "pack", view_after())
    with pytest.raises(ValueError, match="at most 2,000 sentences"):
        tp.parse_move("Hm. " * 2000 + "\npack", view_after())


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
