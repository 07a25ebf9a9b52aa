"""`benchmarks/gpu.py`, on the CPU."""

import re
from importlib import import_module
from pathlib import Path

import pytest

import teenpatti_env as tp

pytestmark = pytest.mark.slow


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return import_module("gpu")


def test_it_checks_and_times_each_part(gpu, monkeypatch, capsys, unoptimised):
    monkeypatch.setattr(gpu, "CHECKED", [tp.Rules(players=2)])
    gpu.main("cpu", batches=(16,), methods=("ppo",), steps=300_000)
    printed = capsys.readouterr().out
    assert re.search(r"players=2: [\d,]+ moves agree with the engine", printed)
    assert len(re.findall(r"times Leduc at best; 16: ", printed)) == 3
    assert re.search(r"ppo on cpu: [\d,]+ steps a second; \+", printed)
    assert "All checks passed" in printed


def test_it_fails_on_a_wrong_game_or_a_failed_run(gpu, monkeypatch, unoptimised):
    other = gpu.TeenPatti(players=2, variant="muflis")
    monkeypatch.setattr(gpu, "TeenPatti", lambda rules: other)
    with pytest.raises(SystemExit, match=r"FAILED: .* differ from the engine's"):
        gpu.check_game(tp.Rules(players=2))
    with pytest.raises(SystemExit, match=r"(?s)FAILED: training by ppo on abacus:.*abacus"):
        gpu.check_training("ppo", "abacus", 1000)


def test_it_says_when_there_is_no_gpu(gpu, monkeypatch, capsys):
    monkeypatch.setattr(gpu.torch.cuda, "is_available", lambda: False)
    with pytest.raises(SystemExit, match="2"):
        gpu.main()
    assert re.match("no GPU is seen by .*PyTorch", capsys.readouterr().err)
