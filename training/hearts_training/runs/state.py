"""The file that resumes a run: nested values as JSON, with their tensors beside it in safetensors.

Nothing is pickled, so reading a state runs no code.
"""

import dataclasses
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hearts_agents.neural import Choices, read_tensors, write_tensors
from hearts_env import FileError, HeartsError, Trajectories
from hearts_training.games.games import Rollout
from hearts_training.migrations import state_of_version_1
from hearts_training.runs.folder import STATE_FORMAT, STATE_VERSION

_WITH_FIELDS: dict[str, Any] = {each.__name__: each for each in (Choices, Rollout, Trajectories)}
_SEQUENCES = {"list": list, "tuple": tuple}


def write_state(path: Path, state: Mapping[str, Any]) -> None:
    tensors: dict[str, Tensor] = {}
    described = {name: _described(value, name, tensors) for name, value in state.items()}
    metadata = {"format": STATE_FORMAT, "version": STATE_VERSION, "state": described}
    write_tensors(path, tensors, metadata)


def read_state(path: Path, device: torch.device) -> dict[str, Any]:
    """The state of any version. Tensors that were on a GPU are put on `device`."""
    tensors, metadata = read_tensors(path, STATE_FORMAT, STATE_VERSION)
    try:
        if metadata["version"] == 1:
            return state_of_version_1(tensors, metadata)
        return {name: _built(each, tensors, device) for name, each in metadata["state"].items()}
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise FileError(f"{path} is damaged: its tensors and metadata do not agree.") from None


def _described(value: Any, name: str, tensors: dict[str, Tensor]) -> Any:
    """A plain value as it is, and any other as `[its kind, its content]`."""
    if isinstance(value, np.generic):
        return _described(value.item(), name, tensors)
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return ["array", _kept(torch.from_numpy(value.copy()), name, tensors)]
    if isinstance(value, Tensor):
        return ["tensor" if value.is_cpu else "tensor on the device", _kept(value, name, tensors)]
    if isinstance(value, Mapping):
        keys_and_values = [(each, f"{name}.{key}") for key in value for each in (key, value[key])]
        return ["dict", [_described(*each, tensors) for each in keys_and_values]]
    if type(value) in (*_SEQUENCES.values(), deque, *_WITH_FIELDS.values()):
        items = value
        if dataclasses.is_dataclass(value):
            items = [getattr(value, field.name) for field in dataclasses.fields(value)]
        content = [_described(each, f"{name}.{n}", tensors) for n, each in enumerate(items)]
        return [type(value).__name__, [value.maxlen, *content] if type(value) is deque else content]
    raise HeartsError(
        f"A run cannot save the method's {name}, which is a {type(value).__name__}. Give it "
        "state_dict and load_state_dict, or begin its name with an underscore to leave it out."
    )


def _kept(tensor: Tensor, name: str, tensors: dict[str, Tensor]) -> str:
    while name in tensors:
        name += "'"
    tensors[name] = tensor
    return name


def _built(described: Any, tensors: dict[str, Tensor], device: torch.device) -> Any:
    if not isinstance(described, list):
        return described
    kind, content = described
    if kind == "array":
        return tensors[content].numpy()
    if kind in ("tensor", "tensor on the device"):
        return tensors[content].to("cpu" if kind == "tensor" else device)
    items = [_built(each, tensors, device) for each in content]
    if kind == "dict":
        return dict(zip(items[::2], items[1::2], strict=True))
    if kind == "deque":
        return deque(items[1:], maxlen=items[0])
    return _SEQUENCES[kind](items) if kind in _SEQUENCES else _WITH_FIELDS[kind](*items)
