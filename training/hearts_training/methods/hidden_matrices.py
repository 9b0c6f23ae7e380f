"""Which parameters of any network are hidden matrices, read from how a loss was computed.

Muon suits a matrix that maps one layer to the next. It does not suit an embedding, whose rows are
looked up, nor an output layer.
"""

import re
from typing import Any

from torch import Tensor

SMALLEST_MATRIX = 8

_PRODUCT = re.compile(r"(Addmm|Mm|Bmm|Baddbmm|Linear|Matmul)Backward")
_NEW_SHAPE_OR_TYPE = re.compile(
    r"(T|Transpose|Permute|View|UnsafeView|Expand|Split|ToCopy)Backward"
)


def hidden_matrices(loss: Tensor) -> set[Tensor]:
    """The matrices that are only ever multiplied, and never as the last layer before the loss."""
    multiplied, excluded = set[Tensor](), set[Tensor]()
    waiting, seen = [(loss.grad_fn, True)], set[Any]()
    while waiting:
        node, is_last_layer = visit = waiting.pop()
        if node is None or visit in seen:
            continue
        seen.add(visit)
        inputs = {each: _parameter_behind(each) for each, _ in node.next_functions if each}
        matrices = {each for each in inputs.values() if each is not None and each.ndim == 2}
        is_layer = bool(matrices and _PRODUCT.match(node.name()))
        (multiplied if is_layer and not is_last_layer else excluded).update(matrices)
        waiting += [
            (each, is_last_layer and not is_layer)
            for each, found in inputs.items()
            if found is None
        ]
    return {each for each in multiplied - excluded if min(each.shape) >= SMALLEST_MATRIX}


def _parameter_behind(node: Any) -> Tensor | None:
    while _NEW_SHAPE_OR_TYPE.match(node.name()):
        node = node.next_functions[0][0]
    return getattr(node, "variable", None)
