"""Machine code on disk: one file for each key, which is ignored if it is damaged."""

import hashlib
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core import caching, serialize

from hearts_env.support.errors import FileError
from hearts_env.support.files import write_whole

_CHECKSUM_BYTES = 32


def cache_for(function: Any) -> "_Cache | None":
    """For a function whose name holds its key. Numba chooses the folder."""
    try:
        return _Cache(function)
    except RuntimeError:  # No folder is writable.
        return None


class _Cache(caching.FunctionCache):
    """Numba's own files have no checksum, and share an index that processes may race for."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._file = Path(self.cache_path, f"{function.__qualname__}.nbc")
        self.found = self._read()

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        return self._impl.rebuild(context, pickle.loads(self.found)) if self.found else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Code that holds the address of a large global array is good in this process alone.
        if not compiled.library.has_dynamic_globals:
            pickled = serialize.dumps(self._impl.reduce(compiled))
            with suppress(FileError):
                write_whole(self._file, hashlib.sha256(pickled).digest() + pickled)

    def _read(self) -> bytes | None:
        try:
            content = self._file.read_bytes()
        except OSError:
            return None
        checksum, pickled = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        return pickled if hashlib.sha256(pickled).digest() == checksum else None
