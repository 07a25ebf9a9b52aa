import subprocess
import sys
from pathlib import Path

import pytest

import teenpatti_env as tp
from teenpatti_agents.cli import COMMANDS, main
from teenpatti_agents.cli.evaluate import Flags as Evaluation
from teenpatti_agents.cli.flags import TableFlags, parse
from teenpatti_env.rules import FIELDS


def rules(*words, default=None):
    return parse("any", TableFlags, words).rules(default)


def test_flags_override_the_preset_which_overrides_the_agents_own_rules():
    own = tp.Rules(players=3, variant="999")
    assert rules(default=own) == own
    assert rules("--players", "4", default=own) == tp.Rules(variant="999")
    assert rules("--preset", "app", "--boot", "2", default=own) == tp.Rules.preset("app", boot=2)
    assert rules("--preset", "freezeout", "--pot-limit", "None").pot_limit is None


def test_flags_are_read_as_people_type_them():
    assert rules("--blind_limit=none").blind_limit is None
    assert rules("--preset", "match", "--seen_can_show_blind=False") == tp.Rules.preset(
        "match", seen_can_show_blind=False
    )
    assert parse("any", Evaluation, ["--suits-break-ties", "odds"]).agents == ("odds",)
    assert rules("--suits-break-ties").suits_break_ties
    assert rules("--suits-break-ties", "True").suits_break_ties
    assert not rules("--preset", "match", "--seen-can-show-blind", "false").seen_can_show_blind
    assert not rules("--preset", "match", "--no-seen-can-show-blind").seen_can_show_blind


# A review and a spot take their rules from the history, and the positions are those of heads_up.
@pytest.mark.parametrize("command", sorted({*COMMANDS} - {"review", "spot", "positions", "score"}))
def test_commands_take_every_rule_as_a_flag(command, capsys):
    with pytest.raises(SystemExit) as stop:
        main([command, "--help"])
    assert not stop.value.code
    shown = capsys.readouterr().out
    assert all(f"--{name.replace('_', '-')}" in shown for name in (*FIELDS, "preset"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["trian"], "trian"),
        (["train", "--players", "9"], "players"),
        (["train", "--minutes", "-1"], "minutes"),
        (["train", "--minutes", "nan"], "minutes"),
        (["train", "--table-sizes", "4", "9"], "players"),
        (["train", "--opponents", "nobody"], "nobody"),
        (["train", "--device", "abacus"], "abacus"),
        (["train", "--resume"], "no run"),
        (["train", "--resume", "--out", "nowhere"], "nowhere"),
        (["train", "--table-sizes", "2", "3", "--players", "6"], "table_sizes"),
        (["evaluate"], "no run"),
        (["evaluate", "odds", "--against", "tight", "--against", "blind"], "once"),
        (["exploit", "nowhere"], "nowhere"),
        (["exploit", "odds", "--json", "."], "folder"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(words, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(words) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["train", "--players", "many"], "--players"),
        (["train", "--plyers", "3"], "--plyers"),
        (["train", "--players"], "--players"),
        (["train", "--chips", "lots"], "--chips"),
        (["train", "--preset", "casino"], "freezeout"),
        (["train", "--seed", "-1"], "seed"),
        (["replay"], "PATH"),
        (["train", "--algo", "dqn"], "dqn"),
        (["train", "--\x1b[2Joops"], "oops"),
        (["evaluate", "--preset", "\x1b[2Jcasino"], "casino"),
        (["train", "--[bold]oops"], "[bold]oops"),
    ],
)
def test_a_flag_that_cannot_be_read_is_named_as_text(words, cause, capsys, here):
    assert main(words) == 2
    out, err = capsys.readouterr()
    assert cause in err
    assert "\x1b[2J" not in err
    assert not out
    assert err.count("For full helptext") == 1
    assert not list(here.iterdir())


def test_help_lists_every_command_under_a_task(capsys):
    assert main(["--help"]) == 0
    groups = [group.splitlines() for group in capsys.readouterr().out.split("\n\n")[1:]]
    assert all(heading.endswith(":") and commands for heading, *commands in groups)
    assert [line.split()[0] for group in groups for line in group[1:]] == list(COMMANDS)


@pytest.mark.slow
@pytest.mark.parametrize("script", ["train", "evaluate"])
def test_the_scripts_are_the_commands(script):
    path = Path(__file__).parents[2] / f"{script}.py"
    ran = subprocess.run([sys.executable, path, "--oops"], capture_output=True, text=True)
    assert ran.returncode == 2
    assert f"teenpatti {script} --help" in ran.stderr
