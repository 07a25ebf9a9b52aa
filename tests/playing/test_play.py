"""`teenpatti play`."""

import io
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import teenpatti_env as tp
from teenpatti_agents.cli import main
from teenpatti_agents.playing.saving import MatchFile
from teenpatti_env.text.phrases import with_symbols

from ..evaluation.helpers import saved_run
from .helpers import HAND, leave, run, terminal

PROMPT = r"Your move \(.*\): "
CARD = re.compile("[♣♦♥♠]")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "match.toml"


def test_a_person_plays_a_match_at_a_terminal(file):
    child = terminal("play", "--against", "caller", "--hands", 2, "--seed", 1, "--save", file)

    def answer(line):
        child.sendline(line)
        child.expect(PROMPT)
        return child.before + child.after

    child.expect_exact("Your move (pack, look, chaal 10, raise 20): ")
    assert not CARD.search(child.before)
    assert "'chaaal' does not choose a move" in answer("chaaal")
    assert "a show needs exactly two players" in answer("show")
    assert re.search(r"(?s)Sound play: \w+ \d+%.*you play on as pretrained", answer("hint"))
    assert "raise (costs 20): bet and double the stake" in answer("help")
    looked = answer("look")
    assert len(CARD.findall(looked)) == 3
    assert "chaal 20, raise 40" in looked
    assert "Hand 2 of 2" in answer("p")
    assert re.search(r"You +chips 990 +-10", answer("standings"))
    child.sendline("fold")
    status, last_words = leave(child)
    assert status == 0
    assert re.search(r"the match\.\s+Standings after 2 of 2 hands", last_words)
    assert tp.History.load(file).replay().view(0).winnings[0] == -20


@pytest.mark.parametrize("key", ["c", "d"])
def test_ctrl_c_and_end_of_input_leave_cleanly_with_the_history_saved(key, file):
    child = terminal("play", "--against", "caller", "--seed", 1, "--save", file)
    child.expect(PROMPT)
    child.sendline("raise")
    child.expect(PROMPT)
    child.sendcontrol(key)
    status, last_words = leave(child)
    assert status == 0
    assert "You left the table" in last_words
    assert "Traceback" not in last_words
    assert tp.History.load(file).replay().view(0).history[0] == (0, tp.Action.RAISE, 20, None)


def test_a_closed_terminal_keeps_the_hands_that_ended(file):
    child = terminal("play", "--against", "caller", "--players", 2, "--seed", 1, "--save", file)
    child.expect(PROMPT)
    child.sendline("pack")
    child.expect(PROMPT)
    child.close(force=True)
    assert tp.History.load(file).replay().hands_ended == 1


def test_the_default_is_a_match_against_the_pretrained_agent(capsys, file):
    status, _, _ = run(capsys, "play", "--seed", 0, "--save", file)
    history = tp.History.load(file)
    assert status == 0
    assert history.rules == tp.Rules.preset("match")
    assert history.names[1] == "pretrained-1"


def test_pretrained_plays_rules_that_are_new_to_it_and_says_so_in_one_line(capsys):
    status, out, err = run(capsys, "play", "--ranks", 5, "--blind-limit", 11, "--seed", 0)
    assert status == 0
    assert "pretrained-3" in out
    (line,) = err.splitlines()
    assert line.startswith("teenpatti: warning: pretrained was not trained on blind_limit=11")


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ("tight", "tight-1 tight-2 tight-3"),
        ("tight --players 2", "tight"),
        ("tight odds", "tight odds"),
        ("tight odds --players 4", "tight-1 odds tight-3"),
        ("tight odds random caller raiser blind", "tight odds random caller raiser blind"),
    ],
)
def test_several_names_get_a_seat_each(flags, names, capsys, file):
    run(capsys, "play", "--seed", 0, "--save", file, "--against", *flags.split())
    assert tp.History.load(file).names == ("You", *names.split())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--against nobody", "nobody"),
        ("--against odds --adviser nobody", "nobody"),
        ("--against odds odds --players 2", "2 seats"),
        ("--against" + " odds" * 7, "6 opponents"),
        ("--against odds --chips 5", "chips"),
        ("--against odds --seed -1", "seed"),
        ("--against odds --save .", "folder"),
    ],
)
def test_a_mistake_is_one_line_before_any_play(flags, cause, capsys):
    status, out, error = run(capsys, "play", *flags.split())
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert cause in error


def test_a_seed_repeats_a_match(capsys):
    def match(seed):
        return run(capsys, "play", "--against", "random", "--seed", seed, typed=["l", "c"] * 9)

    assert match(1) == match(1) != match(2)


def test_the_match_ends_when_the_person_is_broke(capsys, file):
    flags = ["--preset", "freezeout", "--chips", 30, "--seed", 0, "--save", file]
    _, out, _ = run(capsys, "play", "--against", "tight", *flags, typed=["pack"] * 99)
    game = tp.History.load(file).replay()
    assert "out of chips" in out
    assert not game.over
    assert [view.chips[0] for view in game.endings(0)].count(0) == 1


def test_a_long_run_of_the_opponents_chaals_is_cut_short(capsys):
    _, out, _ = run(capsys, "play", "--against", "blind", "--hands", 1, "--seed", 0, typed=["p"])
    assert "more like that" in out
    assert "forced show" in out
    assert out.count("played chaal") == 10


def test_the_person_is_told_all_the_cards_that_they_may_know_and_no_others(capsys, file):
    flags = ["--players", 6, "--preset", "standard", "--hands", 40, "--seed", 2, "--save", file]
    typed = ["look", "accept", "sideshow", "show", "chaal", "pack"] * 200
    _, out, _ = run(
        capsys, "play", "--against", "textbook", "caller", "random", *flags, typed=typed
    )
    game, told = tp.History.load(file).replay(), out.split("--- Hand")[1:]
    sideshows = set()
    for text, seen, whole in zip(told, game.endings(0), game.endings(0, 0, True), strict=True):
        shown = {seat for seat, cards in whole.known.items() if with_symbols(cards) in text}
        assert shown == set(seen.known)
        for ask, reply in zip(seen.history, seen.history[1:], strict=False):
            if reply.action == tp.Action.ACCEPT:
                sideshows.add(0 in (ask.seat, reply.seat))
    assert sideshows == {True, False}


def test_a_hint_gives_the_advisers_probabilities(capsys):
    flags = ["--against", "caller", "--adviser", "random", "--seed", 0]
    _, out, _ = run(capsys, "play", *flags, typed=["hint"])
    assert "Sound play: pack 25%, look 25%, chaal 25%, raise 25%." in out
    _, out, _ = run(capsys, "play", "--adviser", "adaptive", "--preset", "standard", typed=["hint"])
    assert "In your seat adaptive would play: " in out


def test_saving_in_play_replaces_no_other_file_and_keeps_its_own_up_to_date(capsys, file):
    other = file.with_name("notes")
    other.write_text("mine")
    typed = ["save", f"save {other}", f"save {other}/x", f"save {file}", "look", "quit"]
    status, out, _ = run(capsys, "play", "--against", "caller", "--seed", 0, typed=typed)
    assert (status, other.read_text()) == (0, "mine")
    assert "Not saved" in out
    assert tp.History.load(file).replay().view(0).seen[0]


def test_a_name_stays_text(capsys):
    _, out, _ = run(capsys, "play", "--against", "odds", "--seed", 0, "--name", "[b]:x:\x1b[2J")
    assert "[b]:x:?[2J" in out
    assert "\x1b" not in out


def test_a_match_replaces_no_file(capsys, file):
    shutil.copy(HAND, file)
    for number in (2, 3):
        status, out, _ = run(capsys, "play", "--against", "odds", "--save", file, typed=["quit"])
        saved = file.with_stem(f"match-{number}")
        assert (status, tp.History.load(saved).names[0]) == (0, "You")
        assert f"Saved in {saved}, because {file} exists already" in out
    assert file.read_bytes() == HAND.read_bytes()


def test_matches_that_race_for_a_name_each_keep_their_own_file(file):
    history, files = tp.History.load(HAND), [MatchFile(file) for _ in range(8)]
    with ThreadPoolExecutor(8) as threads:
        for _ in range(2):
            list(threads.map(lambda each: each.save(history), files))
    assert sorted(each.path for each in files) == sorted(file.parent.iterdir())


def test_a_match_leaves_alone_what_has_taken_the_place_of_its_file(file):
    (mine := MatchFile(file)).save(tp.History.load(HAND))
    file.write_text("another match")
    mine.save(tp.History.load(HAND))
    assert (file.read_text(), mine.path.name) == ("another match", "match-2.toml")


def test_a_run_that_was_trained_on_one_hand_is_met_in_a_match_at_its_own_table(capsys, here):
    Path("runs").mkdir()
    saved_run(Path("runs/mine"))
    assert run(capsys, "play", "--against", "latest", "--save", "match.toml")[0] == 0
    rules = tp.History.load("match.toml").rules
    assert (rules.hands, rules.chips, rules.pot_limit) == (15, 1000, 12)


def test_a_solved_agent_is_met_in_a_match_without_stacks(capsys, file):
    solution = Path(__file__).parents[1] / "data" / "solution_v1"
    assert run(capsys, "play", "--against", solution, "--save", file)[0] == 0
    rules = tp.History.load(file).rules
    assert (rules.hands, rules.chips, rules.players) == (15, None, 2)


def test_an_ascii_locale_loses_no_suit_and_a_stray_byte_ends_no_match(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\xff\nlook\n"), "ascii"))
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(out := io.BytesIO(), "ascii"))
    assert main(["play", "--against", "odds", "--seed", "0"]) == 0
    assert len(CARD.findall(out.getvalue().decode())) == 3


def test_stacks_and_the_dealer_are_set_by_flags(capsys, tmp_path):
    flags = "play", "--against", "caller", "--stacks", 500, 25, 3000, "--dealer", 0
    status, out, _ = run(capsys, *flags, "--save", tmp_path / "match.toml", typed=["quit"])
    assert status == 0
    assert "You dealt" in out
    assert "chips 3,000" in out
    first = tp.History.load(tmp_path / "match.toml").hands[0]
    assert (first.stacks, first.dealer) == ((500, 25, 3000), 0)
    for wrong, cause in (("--players 4", "4 numbers"), ("--dealer 3", "from 0 to 2")):
        status, _, errors = run(capsys, *flags, *wrong.split())
        assert (status, cause in errors) == (2, True)
