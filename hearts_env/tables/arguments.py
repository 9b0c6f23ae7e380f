"""Checks of the arrays that callers hand to `Tables`. Compiled code relies on them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from hearts_env.engine.backends.batch import Flags, Ints
from hearts_env.game.rules import Rules
from hearts_env.support.checks import brief, whole_number
from hearts_env.support.errors import HeartsError, MalformedActionError
from hearts_env.support.machine import memory_bytes
from hearts_env.tables.score_sheet import check_partners

_BYTES_THAT_ALWAYS_FIT = 2**26
MAX_TOTAL = 10**6


def action_indices(
    actions: ArrayLike, tables: int, rules: Rules, where: Flags | None = None
) -> Ints:
    """One int64 for each table. Whether each is in range and legal is the engine's to check."""
    array = _as_array(actions)
    if array.shape != (tables,):
        raise MalformedActionError(
            f"Give one action for each table, in shape ({tables},), not {array.shape}."
        )
    if array.dtype.kind in "iu":
        return _for_kernels(array, np.int64)
    if array.dtype.kind in "UO":
        given: Any = array.tolist() if isinstance(actions, np.ndarray) else actions
        read = np.ones(tables, bool) if where is None else where
        return np.array(
            [rules.parse_action(a) if r else 0 for a, r in zip(given, read, strict=True)], np.int64
        )
    raise MalformedActionError(f"Actions must be whole numbers or names, not {array.dtype}.")


def table_mask(where: ArrayLike, tables: int) -> Flags:
    array = _as_array(where)
    if array.shape != (tables,) or array.dtype != np.bool_:
        raise HeartsError(
            f"where must be a boolean mask of shape ({tables},), "
            f"not {array.dtype} of shape {array.shape}."
        )
    return _for_kernels(array, np.bool_)


def per_table(what: str, values: ArrayLike, tables: int, low: int, high: int) -> Ints:
    """One whole number for all the tables, or one for each, as a new array."""
    array = _as_array(values)
    if array.ndim == 0:
        return np.full(tables, whole_number(what, array.item(), low, high))
    if array.shape != (tables,) or (array.size and array.dtype.kind not in "iu"):
        raise HeartsError(f"{what} must be one whole number or {tables}, not {brief(values)}.")
    if array.size:
        whole_number(what, int(array.min()), low, high)
        whole_number(what, int(array.max()), low, high)
    return array.astype(np.int64)


def reset_options(options: Any) -> dict[str, Any]:
    """Those of an environment's options that `Tables.reset` takes."""
    return {name: (options or {}).get(name) for name in ("decks", "first_deal", "totals")}


def match_totals(totals: ArrayLike, tables: int, rules: Rules, episode: str) -> Ints:
    array, shape = _as_array(totals), (tables, rules.players)
    if episode != "match":
        raise HeartsError('Only a match has totals. Use episode="match".')
    if array.shape not in (shape, shape[1:]) or array.dtype.kind not in "iu":
        raise HeartsError(f"totals must be a whole number for each seat, not {brief(totals)}.")
    for extreme in (array.min(initial=0), array.max(initial=0)):
        whole_number("Each of totals", int(extreme), -MAX_TOTAL, (rules.target or MAX_TOTAL) - 1)
    check_partners(rules, array)
    return array


def check_buffer(out: object, shape: tuple[int, int], dtype: DTypeLike, name: str = "out") -> None:
    if not (
        isinstance(out, np.ndarray)
        and (out.shape, out.dtype) == (shape, dtype)
        and out.flags.carray
    ):
        raise HeartsError(
            f"{name} must be a writable, C-contiguous {np.dtype(dtype)} array of shape {shape}."
        )


def check_memory(tables: int, bytes_each: int) -> None:
    """Refuse a batch that could not hold its state, one mask and one observation."""
    needed = tables * bytes_each
    if needed > _BYTES_THAT_ALWAYS_FIT and needed > (memory := memory_bytes()):
        raise HeartsError(
            f"{tables:,} tables need {needed / 2**30:,.1f} GiB, and this machine has "
            f"{memory / 2**30:,.1f} GiB. Use fewer than {memory // bytes_each:,}."
        )


def _as_array(values: ArrayLike) -> NDArray[Any]:
    try:
        return np.asarray(values)
    except ValueError:
        return np.fromiter(values, object)  # type: ignore[arg-type]


def _for_kernels(array: NDArray[Any], dtype: type) -> NDArray[Any]:
    return array if array.dtype == dtype and array.flags.carray else array.astype(dtype, order="C")
