"""What goes wrong on GPUs, without one: the errors are PyTorch's own classes and words."""

import shutil

import pytest
import torch
import torch.distributed as dist

from teenpatti_agents.cli import main
from teenpatti_agents.learners.distributed import Distributed
from teenpatti_agents.learners.ranges.soap import Soap
from teenpatti_agents.storage.folders import CHECKPOINT
from teenpatti_agents.training import train

from .helpers import quick

CUDA_ERROR = getattr(torch, "AcceleratorError", RuntimeError)  # the first is since PyTorch 2.8
NCCL = "NCCL error in: ProcessGroupNCCL.cpp:3699, {}, NCCL version 2.27.3\n{}\nLast error:\n{}"
FULL = {
    "allocator": torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB."),
    "cuda": CUDA_ERROR("CUDA error: out of memory"),
    "cublas": RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate`"),
}


def raising(error):
    def fail(*given, **named):
        raise error

    return fail


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return train(None, quick(steps=2000, method="ppo"), tmp_path_factory.mktemp("original"))


@pytest.fixture
def resume(original, tmp_path, capsys):
    """Returns what a failure says. It must leave the checkpoint as it was."""

    def said(*flags):
        run = shutil.copytree(original, tmp_path / "run")
        assert main(["train", "--resume", "--out", str(run), "--steps", "9000", *flags]) == 2
        assert (run / CHECKPOINT).read_bytes() == (original / CHECKPOINT).read_bytes()
        return capsys.readouterr().err.splitlines()[-1]

    return said


@pytest.mark.parametrize(
    ("owner", "name", "kind"),
    [
        (torch, "zeros", "cuda"),
        (torch.nn.Module, "to", "allocator"),
        (torch.nn.Module, "load_state_dict", "cuda"),
        (torch.optim.Optimizer, "load_state_dict", "allocator"),
        (torch.optim.AdamW, "step", "allocator"),
        (torch.nn.Linear, "forward", "cublas"),
    ],
    ids=["first-use", "start", "weights", "optimiser", "update", "cublas"],
)
def test_running_out_of_memory_is_called_that(owner, name, kind, resume, monkeypatch):
    monkeypatch.setattr(owner, name, raising(FULL[kind]))
    said = resume("--threads", "2")
    assert "GPU ran out of memory" in said and "--resume" in said


def test_an_attacker_says_so_too(monkeypatch, capsys):
    monkeypatch.setattr(Soap, "jobs", raising(FULL["allocator"]))
    assert main(["exploit", "tight", "--players", "3", "--pot-limit", "16", "--attacker"]) == 2
    assert "GPU ran out of memory" in capsys.readouterr().err


def test_another_fault_of_the_device_is_not_blamed_on_memory_or_the_checkpoint(resume, monkeypatch):
    fault = CUDA_ERROR("CUDA error: an illegal memory access was encountered")
    monkeypatch.setattr(torch.optim.Optimizer, "load_state_dict", raising(fault))
    with pytest.raises(CUDA_ERROR, match="illegal memory access"):
        resume()


@pytest.mark.parametrize("method", ["ranges", "ppo"])
def test_another_runs_checkpoint_still_does_not_fit(method, original, tmp_path):
    other = train(None, quick(steps=1, hidden=(8,), method=method), tmp_path)
    shutil.copy(original / CHECKPOINT, other)
    with pytest.raises(ValueError, match="does not fit"):
        train(out=other, resume=True)


@pytest.fixture
def rank(monkeypatch):
    """Makes a rank on a machine with four GPUs, and notes the one that it makes current."""

    def zeros(size, device):
        if device.type == "cuda" and device.index >= 4:
            raise CUDA_ERROR("CUDA error: invalid device ordinal")
        return torch.ones(size)

    def make(device, local_rank, **more):
        for name, value in {"WORLD_SIZE": 8, "RANK": 5, "LOCAL_RANK": local_rank}.items():
            monkeypatch.setenv(name, str(value))
        return Distributed(device, **more)

    make.current = []
    monkeypatch.setattr(torch, "zeros", zeros)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "set_device", make.current.append)
    monkeypatch.setattr(dist, "init_process_group", lambda *given, **named: None)
    return make


@pytest.mark.parametrize(
    ("name", "first"), [("cuda", 0), ("auto", 0), ("cuda:0", 0), ("cuda:2", 2)]
)
def test_the_ranks_of_a_machine_take_a_gpu_each(name, first, rank):
    taken = [rank(name, local_rank).device for local_rank in (0, 1)]
    assert taken == rank.current == [torch.device("cuda", first + each) for each in (0, 1)]
    assert rank(name, 1, alone=True).device == taken[0]


def test_a_rank_with_no_gpu_left_says_so(rank):
    with pytest.raises(ValueError, match="cuda:4"):
        rank("cuda:3", 1)


@pytest.mark.parametrize(
    ("error", "stopped"),
    [
        (RuntimeError("[gloo/transport/tcp/pair.cc:534] Connection closed by peer [::1]:1"), True),
        (dist.DistBackendError(NCCL.format("network error", "ncclRemoteError: failed", "")), True),
        (RuntimeError("Timed out waiting 300000ms for recv operation to complete"), False),
        (
            dist.DistBackendError(
                NCCL.format("invalid usage", "ncclInvalidUsage", "Duplicate GPU detected")
            ),
            False,
        ),
    ],
    ids=["gloo-gone", "nccl-gone", "gloo-slow", "nccl-usage"],
)
def test_only_a_lost_connection_is_blamed_on_another_rank(error, stopped, rank, monkeypatch):
    monkeypatch.setattr(dist, "all_reduce", raising(error))
    with pytest.raises(ConnectionError) as raised:
        rank("cuda", 0).total(1)
    assert ("another rank has stopped" in str(raised.value)) == stopped
    assert stopped or str(error) in str(raised.value)


def test_nccl_can_run_out_of_memory_too(rank, resume, monkeypatch):
    words = NCCL.format("cuda error", "ncclUnhandledCudaError", "Cuda failure 2 'out of memory'")
    rank("cpu", 0)
    monkeypatch.setattr(
        torch, "zeros", lambda *given, **named: torch.empty(*given, **named).zero_()
    )
    monkeypatch.setattr(dist, "all_reduce", raising(dist.DistBackendError(words)))
    monkeypatch.setattr(dist, "destroy_process_group", lambda: None)
    assert "GPU ran out of memory" in resume()


def test_ranks_that_cannot_meet_say_why(rank, monkeypatch):
    error = dist.DistStoreError("Timed out after 301 seconds waiting for clients. 1/2 joined.")
    monkeypatch.setattr(dist, "init_process_group", raising(error))
    with pytest.raises(ConnectionError, match="1/2 joined"):
        rank("cuda", 0)
