import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from teenpatti_agents.storage.runs import read_checkpoint
from teenpatti_agents.training import train

from .helpers import quick, start, wait_for_updates

LOOPBACK = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}


def torchrun():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = ["--master-addr=127.0.0.1", "--local-addr=127.0.0.1", f"--master-port={port}"]
    return ["-m", "torch.distributed.run", "--nproc-per-node=2", *address]


@pytest.mark.slow
def test_two_ranks_keep_equal_weights_on_different_deals(tmp_path):
    script = Path(__file__).with_name("two_ranks.py")
    subprocess.run([sys.executable, *torchrun(), script, tmp_path], check=True, env=LOOPBACK)
    one, other = (np.load(tmp_path / f"{rank}.npz") for rank in (0, 1))
    assert one["freed"] and other["freed"]  # or its threads may abort the process at exit
    for method in ("ranges", "ppo"):
        first, last, cards = (f"{method} {name}" for name in ("first", "last", "cards"))
        assert np.array_equal(one[last], other[last])
        assert not np.array_equal(one[last], one[first])
        assert not (one[cards] == other[cards]).all(axis=(1, 2)).any()


@pytest.mark.slow
def test_a_run_ends_when_a_rank_is_killed_and_resumes_on_another_number_of_ranks(tmp_path):
    train(None, quick(steps=2000), tmp_path)
    alone = read_checkpoint(tmp_path)[1].updates
    flags = "--out", tmp_path, "--resume", "--steps", 10**9, "--checkpoint-every", 0
    launcher = start(*flags, launcher=torchrun(), env=LOOPBACK)
    try:
        wait_for_updates(tmp_path, alone + 3, launcher)
        ranks = psutil.Process(launcher.pid).children()
        next(rank for rank in ranks if rank.environ().get("RANK") == "1").kill()
        launcher.communicate(timeout=60)
    finally:
        launcher.terminate()
    assert launcher.returncode != 0
    assert not any(rank.is_running() for rank in ranks)

    stopped = read_checkpoint(tmp_path)[1]
    train(None, quick(steps=stopped.steps + 1), tmp_path, resume=True)
    assert read_checkpoint(tmp_path)[1].updates == stopped.updates + 1
