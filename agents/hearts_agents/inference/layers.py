"""Stored weights as the matrices of plain layers."""

from typing import Any

import safetensors.numpy
from numpy.typing import NDArray

Array = NDArray[Any]


class Layers(dict[str, Array]):
    """Tensors under torch's names. `inputs @ matrix(name) + bias(name)` is a layer."""

    @classmethod
    def of(cls, content: bytes) -> "Layers":
        return cls(safetensors.numpy.load(content))

    def matrix(self, name: str) -> Array:
        return self[f"{name}.weight"].T

    def bias(self, name: str) -> Array:
        return self[f"{name}.bias"]

    def apply(self, name: str, inputs: Array) -> Array:
        return inputs @ self.matrix(name) + self.get(f"{name}.bias", 0)

    def residuals(self) -> list[str]:
        """The names of the trunk's layers after the first."""
        return self._numbered("table.layers")

    def mixes(self) -> list[str]:
        """The names of an option's layers after the first."""
        return ["mix", *self._numbered("deeper")]

    @property
    def gated(self) -> bool:
        return "gate.weight" in self

    def check_sizes(self, settings: dict[str, Any]) -> None:
        sizes = {"width": len(self.bias("table.first")), "depth": len(self.residuals())}
        sizes |= {"card_width": len(self.get("mix.bias", ())), "card_depth": len(self.mixes())}
        sizes["gated"] = self.gated
        if any(settings.get(name, size) != size for name, size in sizes.items()):
            raise ValueError(sizes)

    def trunk(self, inputs: Array) -> Array:
        hidden = self.apply("table.first", inputs).clip(0)
        for name in self.residuals():
            hidden = hidden + self.apply(name, hidden).clip(0)
        return hidden

    def _numbered(self, group: str) -> list[str]:
        names = (f"{group}.{layer}" for layer in range(len(self)))
        return [name for name in names if f"{name}.weight" in self]
