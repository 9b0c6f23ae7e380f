"""`Parts`: the pieces of PPO that a researcher may replace or add to."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from hearts_env import HeartsError
from hearts_env.support.checks import brief
from hearts_env.support.digests import code_digest


@dataclass(frozen=True, kw_only=True)
class Parts:
    """A run stores only a digest of each, so `resume` is given the same parts again.

    Attributes:
        losses: `term(batch)` for each name, added to the loss and logged under it. One named
            `policy_loss` or `value_loss` replaces ours. A term that is a module is trained too.
        critic: `critic(table_features, hand_features)` builds a module, which is called on those
            two inputs and gives a value for each row.
        optimizer: `optimizer(parameters, lr=learning_rate)` builds one of torch's.
        reward: a function of the finished deal, as for `Tables`.
        callback: `callback(method, row)` runs after each update, and may add numbers to the row
            of metrics. If it returns True, the run saves and stops.
    """

    losses: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    critic: Callable[[int, int], Any] | None = None
    optimizer: Callable[..., Any] | None = None
    reward: Callable[[Any], Any] | None = None
    callback: Callable[[Any, dict[str, Any]], bool | None] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.losses, Mapping) or not all(
            isinstance(name, str) and name.isidentifier() for name in self.losses
        ):
            raise HeartsError('losses must map plain names to functions, as in {"mine": term}.')
        for name, part in (vars(self) | dict(self.losses)).items():
            if name != "losses" and part is not None and not callable(part):
                raise HeartsError(f"{name} must be a function or a class, not {brief(part)}.")

    def digests(self) -> dict[str, str]:
        """A digest of the code of each part that changes what is learnt."""
        own = {name: getattr(self, name) for name in ("critic", "optimizer", "reward")}
        own |= {f"losses.{name}": self.losses[name] for name in sorted(self.losses)}
        return {name: code_digest(part) for name, part in own.items() if part is not None}

    def check_use(self, method: str, taken: Collection[str]) -> None:
        """Refuse the parts that a method would ignore."""
        for name, part in vars(self).items():
            if part not in (None, {}) and name not in (*taken, "callback"):
                raise HeartsError(
                    f"The method {method} does not use the part {name}. Leave it out, or use ppo."
                )
