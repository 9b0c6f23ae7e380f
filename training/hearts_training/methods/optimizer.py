"""Muon for hidden weight matrices, and Adam for the rest.

torch's own Muon works in bfloat16, which is many times slower on processors that lack it.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from hearts_env import HeartsError
from hearts_training.methods.hidden_matrices import hidden_matrices
from hearts_training.runs.machine import Machine

__all__ = ["DivergedError", "Optimizer", "TorchOptimizer"]

MAX_GRADIENT_NORM = 1.0
MOMENTUM = 0.9
SQUARES_MOMENTUM = 0.99
# The quintic iteration of Jordan et al. (2024), which drives every singular value towards 1.
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
ITERATIONS = 4
# Gives an orthogonal step about the size of one of Adam's, so one learning rate serves both.
STEP_SIZE = 0.2
# What belongs to a unit that never fires decays for ever. Left alone it reaches the subnormal
# numbers, which make training several times slower on Intel processors.
NEGLIGIBLE = 1e-10

Networks = dict[str, dict[str, nn.Parameter]]


class DivergedError(HeartsError):
    """The loss stopped being a number."""


class Optimizer:
    """Trains named networks, each at a learning rate of its own.

    optimizer = Optimizer(method.machine, policy=method.policy)
    optimizer.step(loss, {"policy": 0.01}, weight_decay=0.1)
    """

    def __init__(self, machine: Machine | None = None, /, **networks: nn.Module) -> None:
        self._machine, self._networks = machine, _parameters_of(networks)
        self._state: dict[str, Tensor] = {}

    def step(self, loss: Tensor, rates: Mapping[str, float], weight_decay: float = 0.0) -> None:
        """Take one step down `loss` with each network that `rates` names.

        Each network's gradient is averaged over the processes and clipped to a norm of 1.
        """
        named = {name: p for network in rates for name, p in self._networks[network].items()}
        new = any(f"mean.{name}" not in self._state for name in named)
        hidden = hidden_matrices(loss) if new else set()
        _backward(loss, [self._networks[name].values() for name in rates], self._machine)
        with torch.no_grad():
            for name, parameter in named.items():
                if parameter.grad is not None and f"mean.{name}" not in self._state:
                    self._state[f"mean.{name}"] = torch.zeros_like(parameter)
                    if parameter not in hidden:
                        self._state[f"square.{name}"] = torch.zeros_like(parameter)
            for network, rate in rates.items():
                self._apply_gradients(network, rate, weight_decay)

    def state_dict(self) -> dict[str, Tensor]:
        return dict(sorted(self._state.items()))

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        self._state = {name: state[name].clone() for name in state if name.startswith("steps.")}
        for name, parameter in (each for own in self._networks.values() for each in own.items()):
            for key in state.keys() & {f"mean.{name}", f"square.{name}"}:
                self._state[key] = state[key].view_as(parameter).to(parameter.device)

    def _apply_gradients(self, network: str, rate: float, weight_decay: float) -> None:
        state = self._state
        steps = int(state.setdefault(f"steps.{network}", torch.tensor(0)).add_(1))
        for name, parameter in self._networks[network].items():
            gradient, parameter.grad = parameter.grad, None
            if gradient is None:
                continue
            mean = _flush(state[f"mean.{name}"].lerp_(gradient, 1 - MOMENTUM), NEGLIGIBLE)
            if (square := state.get(f"square.{name}")) is None:
                size = rate * STEP_SIZE * max(parameter.shape) ** 0.5
                _flush(parameter.mul_(1 - rate * weight_decay), NEGLIGIBLE)
                parameter.add_(_orthogonalised(gradient.lerp_(mean, MOMENTUM)), alpha=-size)
            else:
                _flush(square.lerp_(gradient.square_(), 1 - SQUARES_MOMENTUM), NEGLIGIBLE**2)
                unbiased = (1 - SQUARES_MOMENTUM**steps) ** 0.5 / (1 - MOMENTUM**steps)
                parameter.addcdiv_(mean, square.sqrt().add_(1e-8), value=-rate * unbiased)


class TorchOptimizer:
    """One of torch's, for all the networks at once, behind the interface of `Optimizer`.

    `build(parameters, lr=learning_rate)` makes it. It keeps its own weight decay.
    """

    def __init__(
        self,
        build: Callable[..., Any],
        learning_rate: float,
        machine: Machine,
        **networks: nn.Module,
    ) -> None:
        self._machine, self._networks = machine, _parameters_of(networks)
        parameters = [each for own in self._networks.values() for each in own.values()]
        self._optimizer = build(parameters, lr=learning_rate)
        groups = self._optimizer.param_groups
        self._shares = [each["lr"] / learning_rate if learning_rate else 0 for each in groups]

    def step(self, loss: Tensor, rates: Mapping[str, float], weight_decay: float = 0.0) -> None:
        """All step at the highest rate, and those with a lower one are then moved back in part."""
        _backward(loss, [self._networks[name].values() for name in rates], self._machine)
        highest = max(rates.values())
        for group, share in zip(self._optimizer.param_groups, self._shares, strict=True):
            group["lr"] = highest * share
        slower = [
            (parameter, parameter.detach().clone(), 1 - rate / highest)
            for name, rate in rates.items()
            for parameter in self._networks[name].values()
            if rate < highest
        ]
        self._optimizer.step()
        self._optimizer.zero_grad()
        for parameter, before, way_back in slower:
            parameter.detach().lerp_(before, way_back)

    def state_dict(self) -> dict[Any, Any]:
        return self._optimizer.state_dict()["state"]

    def load_state_dict(self, state: Mapping[Any, Any]) -> None:
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": state})


def _parameters_of(networks: dict[str, nn.Module]) -> Networks:
    """A parameter that several networks share belongs to the first."""
    found: Networks = {name: {} for name in networks}
    for name, parameter in nn.ModuleDict(networks).named_parameters():
        found[name.partition(".")[0]][name] = parameter
    return found


def _backward(
    loss: Tensor, networks: list[Iterable[nn.Parameter]], machine: Machine | None
) -> None:
    loss.backward()
    if machine:
        machine.average_gradients(each for own in networks for each in own)
    for parameters in filter(None, map(list, networks)):
        if not nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT_NORM, foreach=True).isfinite():
            raise DivergedError("The loss is no longer a number.")


def _flush(values: Tensor, least: float) -> Tensor:
    return torch.hardshrink(values, least, out=values)


def _orthogonalised(matrix: Tensor) -> Tensor:
    tall = matrix.shape[0] > matrix.shape[1]
    x = (matrix.T if tall else matrix) / (matrix.norm() + 1e-12)
    a, b, c = NEWTON_SCHULZ
    for _ in range(ITERATIONS):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.T if tall else x
