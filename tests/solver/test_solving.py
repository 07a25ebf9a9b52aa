import json
import os
import signal

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_agents import load
from teenpatti_agents.cli import main
from teenpatti_agents.exact import two_player
from teenpatti_agents.solver import solve, solving
from teenpatti_agents.storage.files import read_tensors, write_tensors

SMALL = tp.Rules(players=2, pot_limit=12, ranks=5)
FLAGS = ["--pot-limit", "12", "--ranks", "5"]


def test_an_interrupted_solve_carries_on_to_an_equally_good_solution(tmp_path):
    def interrupt(share, note):
        if note.startswith("iteration 20 "):
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt, match="carries on"):
        solve(SMALL, 0.001, tmp_path, report=interrupt)
    seen = []
    solution = solve(SMALL, 0.001, tmp_path, report=lambda share, note: seen.append(note))
    assert seen[0].startswith("iteration 21 ")
    assert solution.exploitability <= 0.001


def test_the_solution_does_not_depend_on_the_number_of_threads():
    one, three = (solve(SMALL, 0.01, threads=threads).agent.table for threads in (1, 3))
    assert np.array_equal(one, three)


def test_a_folder_with_another_game_is_left_alone(tmp_path):
    solve(SMALL, 0.1, tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    with pytest.raises(ValueError, match="another game"):
        solve(tp.Rules(players=2, pot_limit=8, ranks=5), 0.1, tmp_path)
    assert before == {path: path.read_bytes() for path in tmp_path.glob("*.*")}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--target", "0.1", "--players", "3"], "players=2"),
        (["--target", "0.1", "--hands", "2"], "one hand"),
        (["--target", "0.1", "--suits-break-ties"], "suits_break_ties"),
        (["--target", "0.1", "--variant", "joker"], "joker"),
        (["--target", "0.1", "--variant", "best_of_four"], "best_of_four"),
        (["--target", "0.1", "--pot-limit", "65536"], "memory"),
        (["--target", "1", "--pot-limit", "65536", "--stake-limit", "1", "--ranks", "2"], "moves"),
        (["--minutes", "0"], "minutes"),
        (["--minutes", "nan"], "minutes"),
        (["--seed", "-1"], "seed"),
        (["--lock", "tight"], "as in 1=tight"),
        (["--lock", "2=tight"], "a locked seat"),
        (["--lock", "1=nobody"], "no agent 'nobody'"),
        (["--lock", "1=tight", "--lock", "1=odds"], "twice"),
        (["--lock", "0=tight", "1=odds"], "nothing to solve"),
        (["--ranges", "tight"], "needs --from"),
        (["--target", "0"], "target"),
        (["--target", "nan"], "target"),
        (["--resume"], "nothing to resume"),
    ],
)
def test_what_cannot_be_solved_is_refused_in_one_line(flags, cause, tmp_path, capsys):
    assert main(["solve", "--out", str(tmp_path / "out"), *flags]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()


def test_a_game_that_will_not_fit_is_refused(monkeypatch):
    monkeypatch.setattr(two_player, "free_memory", lambda: 1e9)
    with pytest.raises(ValueError, match=r"32,306 decision nodes.*1\.0 GB is free"):
        solve(tp.Rules(players=2, pot_limit=64), 0.001)


def test_a_solution_and_its_best_response_are_agents_like_any_other(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["solve", *FLAGS, "--out", "solved", "--json", "solve.json"]) == 0
    assert main(["exploit", "solved", "--out", "response", "--json", "exploit.json"]) == 0
    assert main(["evaluate", "response", "--against", "solved", "--deals", "100"]) == 0
    solved, found = (json.loads((tmp_path / f"{n}.json").read_text()) for n in ("solve", "exploit"))
    assert found["exact"] is True
    assert found["exploitability"] == pytest.approx(solved["exploitability"], abs=1e-6)
    assert solved["exploitability"] <= 0.001
    with pytest.raises(ValueError, match="pot_limit=12"):
        load("solved", tp.Rules(players=2, pot_limit=14, ranks=5))


def test_charts_are_drawn_from_a_solution(tmp_path, capsys):
    solution = solve(SMALL, 0.01, tmp_path / "solved")
    assert main(["charts", str(tmp_path / "solved"), "--out", str(tmp_path)]) == 0
    assert f"{solution.value:+.3f}" in capsys.readouterr().out
    assert (tmp_path / "blind.png").read_bytes().startswith(b"\x89PNG")


def test_resuming_remembers_the_rules(tmp_path):
    solve(SMALL, 0.1, tmp_path)
    assert main(["solve", "--resume", "--out", str(tmp_path), "--target", "0.01"]) == 0
    assert json.loads((tmp_path / "agent.json").read_text())["exploitability"] <= 0.01


def saved(folder):
    details = json.loads((folder / "agent.json").read_text())
    return details["target"], details["compact"], load(folder).table.dtype


def test_resuming_remembers_the_target_and_compact_until_others_are_given(tmp_path):
    def interrupt(share, note):
        os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        solve(SMALL, 0.05, tmp_path, compact=True, report=interrupt)
    resume = ["solve", "--resume", "--out", str(tmp_path)]
    assert main(resume) == 0
    assert saved(tmp_path) == (0.05, True, np.uint8)
    assert main([*resume, "--target", "0.02"]) == 0
    assert saved(tmp_path) == (0.02, True, np.uint8)
    assert main([*resume, "--no-compact"]) == 0
    assert saved(tmp_path) == (0.02, False, np.uint16)


def test_resuming_a_checkpoint_without_options_takes_its_solutions(tmp_path):
    solve(SMALL, 0.05, tmp_path, compact=True)
    tables, header = read_tensors(tmp_path / solving.CHECKPOINT, solving.FORMAT, solving.VERSION)
    del header["options"]
    write_tensors(tmp_path / solving.CHECKPOINT, tables, header)
    assert main(["solve", "--resume", "--out", str(tmp_path)]) == 0
    assert saved(tmp_path) == (0.05, True, np.uint8)
