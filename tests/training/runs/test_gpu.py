"""Training on a GPU: on a real one under `make gpu`, and otherwise against a stand-in."""

import contextlib
from dataclasses import replace

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from hearts_arena import Tournament
from hearts_env import HeartsError
from hearts_training import Settings, resume, train
from hearts_training.runs.machine import Machine
from training_helpers import stop_after

GPU = torch.device("cuda", 0)
POOL = {"opponents": ["self", "pool"], "pool_every": 1}
TINY = Settings(deals=12, tables=4, threads=1, evaluations=0, precision="float32", **POOL)
KINDS = [{}, {"method": "lookahead"}, {"network": "transformer"}]


class StandInGpu(TorchFunctionMode):
    """Computes on the CPU, marks what would be on the GPU, and refuses what CUDA would."""

    moves = 0
    MAY_MIX = ("copy_", "__getitem__", "__setitem__", "_has_compatible_shallow_copy_type")

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        keywords, name = dict(keywords or {}), function.__name__
        tensors = [t for t in tree_leaves((arguments, keywords)) if isinstance(t, torch.Tensor)]
        places = [getattr(each, "on_gpu", False) for each in tensors]
        on_gpu, attribute = any(places), getattr(function, "__self__", None)
        if name == "__get__" and on_gpu and attribute.__name__ in ("device", "is_cpu"):
            return GPU if attribute.__name__ == "device" else False
        if name == "cpu" or (name == "to" and isinstance(arguments[1], torch.device | str)):
            moved, to_gpu = arguments[0].clone(), name == "to" and arguments[1] == GPU
            moved.on_gpu = to_gpu
            # Autograd is out of sight here, so a gradient's norm seems to come from the CPU.
            self.moves += to_gpu != on_gpu and moved.ndim > 0
            return moved
        if name == "__set__":
            arguments[0].on_gpu = places[-1]
        elif on_gpu and name not in self.MAY_MIX:
            assert name != "numpy"
            assert all(at or not t.ndim for t, at in zip(tensors, places, strict=True)), name
        if keywords.get("device") == GPU:
            on_gpu, keywords["device"] = True, "cpu"
        result = function(*arguments, **keywords)
        for each in tree_leaves(result) if name != "copy_" else ():
            if isinstance(each, torch.Tensor):
                each.on_gpu = on_gpu
        return result


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device", lambda device: contextlib.nullcontext())
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    for name in ("manual_seed", "get_rng_state", "set_rng_state"):
        monkeypatch.setattr(torch.cuda, name, lambda *arguments: None)
    return StandInGpu()


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_a_run_mixes_no_devices_and_more_minibatches_move_nothing_more(kind, stand_in, tmp_path):
    moves = []
    for minibatch in (10_000, 16):
        settings = replace(TINY, device="cuda", deals=4, minibatch=minibatch, **kind)
        with stand_in:
            run = train(settings, tmp_path / str(minibatch))
        moves, stand_in.moves = [*moves, stand_in.moves], 0
    assert moves[0] == moves[1] > 0
    with stand_in:
        assert resume(run, deals=12).finished


@pytest.mark.gpu
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_a_run_on_a_real_gpu_resumes_learns_and_plays_on_the_cpu(kind, precision, tmp_path):
    settings = replace(TINY, device="cuda", deals=8000, tables=256, precision=precision, **kind)
    run = resume(train(settings, tmp_path, parts=stop_after(3)))
    (pair,) = Tournament([run, "random"], deals=500, seatings="paired").run().pairs
    assert pair["ci95"][0] > 2


def test_each_process_selects_its_own_gpu_before_it_joins(monkeypatch):
    selected, seen = [], []

    @contextlib.contextmanager
    def select(device):
        selected.append(device.index)
        yield
        selected.pop()

    place = {"RANK": "3", "WORLD_SIZE": "4", "LOCAL_RANK": "1", "LOCAL_WORLD_SIZE": "2"}
    for name, value in (place | {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "0"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(torch.cuda, "device", select)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: seen.extend(selected))
    monkeypatch.setattr(torch.distributed, "init_process_group", lambda _: seen.extend(selected))
    monkeypatch.setattr(torch.distributed, "destroy_process_group", lambda: None)
    with Machine(Settings(device="cuda")).in_use():
        seen.extend(selected)
    assert (seen, selected) == ([1, 1, 1], [])
    with pytest.raises(HeartsError, match="needs its own GPU"):
        Machine(Settings(device="cuda:0"))
