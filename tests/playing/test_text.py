"""A seat's view as text."""

import runpy

import teenpatti_env as tp

from .helpers import ASKED, DEAL, ROOT, view_after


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


def test_the_example_seats_a_function_whose_answers_are_all_understood(capsys):
    runpy.run_path(str(ROOT / "examples" / "language_model.py"), run_name="__main__")
    assert "0% of its answers were refused" in capsys.readouterr().out.splitlines()
