import errno
import json
import os
import shlex
import shutil
import signal
from dataclasses import asdict
from pathlib import Path

import pytest
import safetensors.numpy

import teenpatti_env as tp
from teenpatti_agents import load
from teenpatti_agents.cli import main
from teenpatti_agents.learners.ppo.learner import PPO
from teenpatti_agents.ranges.traversal import Traversal
from teenpatti_agents.storage.folders import CHECKPOINT
from teenpatti_agents.storage.runs import read_checkpoint, read_plan, write_plan
from teenpatti_agents.training import Settings, train

from .helpers import QUICK_FLAGS, WAYS, quick, same_state, start, wait_for_updates

STEPS = 150_000


@pytest.fixture(scope="module", params=["ranges", "ppo"])
def method(request):
    return request.param


@pytest.fixture(scope="module")
def unbroken(method, tmp_path_factory):
    folder = train(None, quick(method=method, steps=STEPS), tmp_path_factory.mktemp("unbroken"))
    assert "league/past0/inputs" in read_checkpoint(folder)[0]
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_a_stopped_run_resumes_to_the_weights_of_an_unbroken_one(stop, method, unbroken, tmp_path):
    flags = "--method", method, "--steps", 100 * STEPS, "--checkpoint-every", 0
    process = start("--out", tmp_path, *flags)
    wait_for_updates(tmp_path, 35, process)
    process.send_signal(stop)
    said = process.communicate()[1]
    assert "Traceback" not in said
    assert stop == signal.SIGKILL or "--resume" in said
    assert read_checkpoint(tmp_path)[1].steps < STEPS
    assert (
        main(
            ["train", "--resume", "--out", str(tmp_path), "--steps", str(STEPS), "--no-evaluation"]
        )
        == 0
    )
    assert same_state(tmp_path, unbroken)


def test_a_run_killed_before_its_first_checkpoint_resumes(method, tmp_path):
    settings = quick(method=method, steps=5000)
    write_plan(tmp_path, tp.Rules(), asdict(settings))
    assert same_state(train(out=tmp_path, resume=True), train(None, settings, tmp_path / "whole"))


@pytest.mark.slow
def test_a_run_killed_before_it_wrote_anything_resumes_from_its_flags(method, unbroken, tmp_path):
    flags = ["--out", str(tmp_path / "run"), "--steps", str(STEPS), "--method", method]
    assert main(["train", *flags, *QUICK_FLAGS, "--resume", "--no-evaluation"]) == 0
    assert same_state(tmp_path / "run", unbroken)


@pytest.mark.slow
def test_the_recorded_command_trains_the_same_agent_again(unbroken, tmp_path):
    command = shlex.split(json.loads((unbroken / "agent.json").read_text())["command"])
    assert main([*command[1:], "--out", str(tmp_path), "--no-evaluation"]) == 0
    assert same_state(tmp_path, unbroken)


def test_matches_are_resumed_too(method, tmp_path):
    whole = train("match", quick(method=method, steps=40_000), tmp_path / "whole")
    parts = train("match", quick(method=method, steps=15_000), tmp_path / "parts")
    assert same_state(train("match", quick(steps=40_000), parts, resume=True), whole)


def test_maskable_ppo_resumes_with_its_optimiser(tmp_path):
    train(None, quick(algo="maskable-ppo", steps=1), tmp_path)
    before, _ = read_checkpoint(tmp_path)
    train(None, quick(algo="maskable-ppo", steps=20_000), tmp_path, resume=True)
    after, progress = read_checkpoint(tmp_path)
    assert progress.updates == 2
    assert after["optimiser/0/step"] == 2 * before["optimiser/0/step"] > 0


@pytest.mark.parametrize(
    ("version", "its_method"), [(1, "ppo"), (2, "ranges"), (3, "ranges"), (4, "ranges")]
)
def test_a_run_of_each_version_resumes_by_its_own_method(version, its_method, tmp_path):
    stored = Path(__file__).parents[1] / "data" / f"run_v{version}"
    folder = shutil.copytree(stored, tmp_path / "run")
    before = read_checkpoint(folder)[1]
    flags = ["--out", str(folder), "--steps", str(before.steps + 1), "--no-evaluation"]
    assert main(["train", "--resume", *flags]) == 0
    assert read_checkpoint(folder)[1].updates == before.updates + 1
    assert read_plan(folder, Settings)[1].method == its_method


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return train(None, quick(steps=2000), tmp_path_factory.mktemp("original"))


@pytest.fixture
def run(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.safetensors")}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "--resume"),
        (["--resume", "--players", "3"], "players=4"),
        (["--resume", "--seed", "1"], "seed=0"),
        (["--resume", "--method", "ppo"], "method=ranges"),
    ],
)
def test_a_run_is_neither_overwritten_nor_turned_into_another(run, flags, cause, capsys):
    before = files(run)
    assert main(["train", "--out", str(run), *flags]) == 2
    assert cause in capsys.readouterr().err
    assert files(run) == before


@pytest.mark.parametrize(
    "words",
    [["solve", "--ranks", "2", "--out", "."], ["evaluate", ".", "--json", "agent.json"]],
    ids=["solve", "json"],
)
def test_other_commands_do_not_overwrite_a_run(run, words, monkeypatch):
    monkeypatch.chdir(run)
    before = files(run)
    assert main(words) == 2
    assert files(run) == before
    load(run)


def test_two_processes_cannot_train_in_one_folder(run):
    def intrude(progress):
        with pytest.raises(ValueError, match="another process"):
            train(out=run, resume=True)
        os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        train(None, quick(steps=10**6), run, resume=True, report=intrude)


def test_a_full_disk_leaves_the_last_checkpoint_whole(run, monkeypatch, capsys):
    def half_written(tensors, path, metadata):
        Path(path).write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    before = files(run)
    monkeypatch.setattr(safetensors.numpy, "save_file", half_written)
    assert main(["train", "--resume", "--out", str(run), "--steps", "5000"]) == 2
    assert "No space left" in capsys.readouterr().err.splitlines()[-1]
    assert files(run) == before
    assert not list(run.glob(".*draft"))


def test_a_diverged_loss_leaves_the_last_checkpoint_whole(method, tmp_path, monkeypatch, capsys):
    def spoilt(*given):
        batch = play(*given)
        batch.decisions["values"] = float("nan")
        return batch

    run = train(None, quick(method=method, steps=2000), tmp_path)
    before, values, play = files(run), PPO._values, Traversal.play_part
    monkeypatch.setattr(PPO, "_values", lambda *given: values(*given) * float("nan"))
    monkeypatch.setattr(Traversal, "play_part", spoilt)
    assert main(["train", "--resume", "--out", str(run), "--steps", "5000"]) == 2
    assert "diverged" in capsys.readouterr().err.splitlines()[-1]
    assert files(run) == before
    assert (run / CHECKPOINT).name in before
    load(run)


@pytest.mark.parametrize("way", WAYS)
def test_a_learning_rate_that_blows_up_is_reported_as_divergence(way, tmp_path):
    with pytest.raises(ValueError, match="diverged"):
        train(None, quick(**WAYS[way], learning_rate=1e30, steps=10**6), tmp_path)
