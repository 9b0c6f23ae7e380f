"""Where a run computes: its device, number format, threads and, under torchrun, its peers."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
import torch.distributed as dist
from torch import nn

from hearts_env import HeartsError
from hearts_env.support.checks import brief
from hearts_env.support.machine import usable_cores
from hearts_training.settings import Settings

__all__ = ["Machine"]

# With more, torch shares single operations, which crawls whenever another program is busy.
MOST_DEFAULT_THREADS = 2

log = logging.getLogger(__name__)


class Machine:
    """Without torchrun there is one process, and the methods that combine processes do nothing."""

    def __init__(self, settings: Settings) -> None:
        self.rank, self.processes = _place_among_peers()
        alone = self.processes == 1
        neighbours = 1 if alone else _variable("LOCAL_WORLD_SIZE") or 1
        self.device = _device(settings.device, 0 if alone else _variable("LOCAL_RANK"), neighbours)
        cores = usable_cores() // neighbours
        self.threads = settings.threads or min(max(cores, 1), MOST_DEFAULT_THREADS)
        self.has_second_core = alone and self.threads > 1 and self.device.type == "cpu"
        automatic = settings.precision == "auto" and _has_bfloat16(self.device)
        self.bfloat16 = automatic or settings.precision == "bfloat16"
        self.precision = "bfloat16" if self.bfloat16 else "float32"

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Take the threads and the GPU, and join any peers. Afterwards all is as it was."""
        with ExitStack() as stack:
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(self.threads // 2 if self.has_second_core else self.threads)
            if on_gpu := self.device.type == "cuda":
                stack.enter_context(torch.cuda.device(self.device))
            if self.processes > 1 and not dist.is_initialized():
                dist.init_process_group("cpu:gloo,cuda:nccl" if on_gpu else "gloo")
                stack.callback(dist.destroy_process_group)
            yield

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        """Seed torch for a block, apart from the caller's random numbers and autocast."""
        gpus = [self.device.index] if self.device.type == "cuda" else []
        with (
            torch.random.fork_rng(gpus, device_type="cuda"),
            torch.autocast(self.device.type, enabled=False),
        ):
            # torch.manual_seed would reseed every GPU.
            torch.default_generator.manual_seed(seed)
            if gpus:
                torch.cuda.manual_seed(seed)
            yield

    def together(self, jobs: Sequence[Callable[[], Any]]) -> list[Any]:
        """The results of one or two jobs that change nothing in common."""
        if not self.has_second_core or len(jobs) == 1:
            return [job() for job in jobs]
        with ThreadPoolExecutor(1) as helper:
            second = helper.submit(jobs[1])
            return [jobs[0](), second.result()]

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.bfloat16, cache_enabled=False)

    def least(self, value: int) -> int:
        return -int(self._combined(-value, largest=True))

    def most(self, value: float) -> float:
        return self._combined(value, largest=True)

    def total(self, value: int) -> int:
        return int(self._combined(value, largest=False))

    def average_gradients(self, parameters: Iterable[nn.Parameter]) -> None:
        if self.processes > 1:
            gradients = [each.grad for each in parameters if each.grad is not None]
            joined = torch.cat([gradient.reshape(-1) for gradient in gradients])
            dist.all_reduce(joined)
            pieces = (joined / self.processes).split([each.numel() for each in gradients])
            for gradient, piece in zip(gradients, pieces, strict=True):
                gradient.copy_(piece.view_as(gradient))

    def share_buffers(self, network: nn.Module) -> None:
        """Give every process the first one's running statistics, as those of batch norm."""
        if self.processes > 1:
            for buffer in network.buffers():
                dist.broadcast(buffer, 0)

    def _combined(self, value: float, largest: bool) -> float:
        if self.processes == 1:
            return value
        shared = torch.tensor(value, dtype=torch.float64, device="cpu")
        dist.all_reduce(shared, dist.ReduceOp.MAX if largest else dist.ReduceOp.SUM)
        return float(shared)


def _variable(name: str) -> int:
    value = os.environ.get(name, "")
    return int(value) if value.isdecimal() else 0


def _place_among_peers() -> tuple[int, int]:
    """The rank and the number of processes. Schedulers also set these where there are no peers."""
    rank, processes = _variable("RANK"), _variable("WORLD_SIZE")
    if not rank and processes <= 1:
        return 0, 1
    can_meet = dist.is_initialized() or all(map(os.getenv, ("RANK", "MASTER_ADDR", "MASTER_PORT")))
    if not can_meet or rank >= processes:
        log.warning("RANK or WORLD_SIZE is set, but not by torchrun. This process trains alone.")
        return 0, 1
    if not (dist.is_initialized() or dist.is_torchelastic_launched()):
        log.warning(
            "Waiting for %d processes to meet. To train alone, unset WORLD_SIZE.", processes
        )
    return rank, processes


def _device(name: str, local_rank: int, neighbours: int) -> torch.device:
    kind, _, index = name.strip().lower().partition(":")
    if kind == "cpu" and not index:
        return torch.device("cpu")
    if kind != "cuda" or (index and not index.isdecimal()):
        raise HeartsError(f"device must be cpu, cuda or cuda:N, not {brief(name)}.")
    if index and neighbours > 1:
        raise HeartsError(f"device is {name}, but each process needs its own GPU. Use cuda.")
    number = int(index or local_rank)
    if number >= torch.cuda.device_count():
        raise HeartsError(f"device is {name}, but torch finds no such GPU here. Use cpu.")
    return torch.device("cuda", number)


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        with torch.cuda.device(device):
            return torch.cuda.is_bf16_supported(including_emulation=False)
    # ARM's own flag, bf16, is left out: it does not say that torch has fast kernels there.
    abilities = torch.cpu.get_capabilities()
    return any(abilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
