"""The modules that an agent's Python file imports from beside it, kept apart from all others.

They are in `sys.modules`, and their folder on `sys.path`, only while the agent is being called. So
two versions of a bot each get their own `helper.py`, and the user's program gets neither.
"""

import ast
import importlib
import pkgutil
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

_OUR_PACKAGES = {"hearts_env", "hearts_agents", "hearts_arena", "hearts_training", "hearts_app"}
_SITE_FOLDERS = {"site-packages", "dist-packages"}
_ONE_CALL_AT_A_TIME = threading.RLock()


class HelperModules:
    def __init__(self, folder: Path) -> None:
        self.modules: dict[str, ModuleType] = {}
        self._folder = folder
        self._added: list[str] = []  # what the agent's own code has put on sys.path
        self._outer_path: list[str] = []
        self._names: set[str] = set()
        self._loaded: dict[Path, bytes] = {}

    @classmethod
    def of(cls, folder: Path) -> "HelperModules":
        """The agents of one folder share their helpers, until one of those is edited."""
        helpers = _BY_FOLDER.get(folder)
        if helpers is None or any(_read(path) != was for path, was in helpers._loaded.items()):
            helpers = _BY_FOLDER[folder] = cls(folder)
        importlib.invalidate_caches()
        for _, name, _ in pkgutil.iter_modules([str(folder)]):
            if not (_is_installed(name) or _found_in(sys.modules.get(name)) == folder):
                helpers._names.add(name)
        return helpers

    @contextmanager
    def importable(self) -> Iterator[None]:
        with _ONE_CALL_AT_A_TIME:
            if self in sys.meta_path:  # One agent of this folder is calling another.
                sys.modules.update(self.modules)
                yield
                return
            set_aside, self._outer_path = _take_modules(self._names), list(sys.path)
            sys.modules.update(self.modules)
            known, wrote_no_bytecode = sys.modules.copy(), sys.dont_write_bytecode
            sys.path[:] = [*self._added, *sys.path, str(self._folder)]
            sys.meta_path.insert(0, self)
            sys.dont_write_bytecode = True  # Bytecode misses an edit of the same size and second.
            try:
                yield
            finally:
                sys.dont_write_bytecode = wrote_no_bytecode
                sys.meta_path.remove(self)
                self._restore_path()
                if len(sys.modules) != len(known):
                    self._adopt(sys.modules.keys() - known)
                for name in self.modules:
                    sys.modules.pop(name, None)
                sys.modules.update(set_aside)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        """A module beside the agent comes before one of that name beside the user's program."""
        if name not in self._names:
            return None
        return PathFinder.find_spec(name, [*self._new_entries(), str(self._folder)])

    def imported_by(self, source: str) -> dict[Path, bytes]:
        """The helpers that `source` imports, directly or not, at once or in any function."""
        found: dict[Path, bytes] = {}
        waiting: list[tuple[Path, str | bytes]] = [(self._folder, source)]
        while waiting:
            for path in self._files_imported(*waiting.pop()):
                if path not in found and path.is_file():
                    found[path] = _read(path)
                    waiting.append((path.parent, found[path]))
        return found

    def _files_imported(self, folder: Path, source: str | bytes) -> Iterator[Path]:
        for level, parts in _imports(source):
            if level or not _is_installed(parts[0]):
                for root in [folder, *folder.parents][level - 1 : level] if level else self._roots:
                    for depth in range(1, len(parts) + 1):
                        module = root.joinpath(*parts[:depth])
                        yield from (module.with_suffix(".py"), module / "__init__.py")

    @property
    def _roots(self) -> list[Path]:
        return [self._folder, *(Path(each).resolve() for each in self._added)]

    def _new_entries(self) -> list[str]:
        return list(dict.fromkeys(str(each) for each in sys.path if each not in self._outer_path))

    def _restore_path(self) -> None:
        """What a library has added as it was imported stays, since the library does."""
        new = [each for each in self._new_entries() if each != str(self._folder)]
        self._added = [each for each in new if _SITE_FOLDERS.isdisjoint(Path(each).parts)]
        sys.path[:] = [*(each for each in new if each not in self._added), *self._outer_path]

    def _adopt(self, new: set[str]) -> None:
        tops = {name for name in new if "." not in name and not _is_installed(name)}
        self._names |= {name for name in tops if _found_in(sys.modules[name]) in self._roots}
        for name in new:
            if name.partition(".")[0] in self._names:
                self.modules[name] = sys.modules[name]
                if file := getattr(sys.modules[name], "__file__", None):
                    self._loaded[Path(file)] = _read(Path(file))


_BY_FOLDER: dict[Path, HelperModules] = {}


def _imports(source: str | bytes) -> Iterator[tuple[int, list[str]]]:
    """The leading dots, and the parts of the dotted name, of all that `source` imports."""
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for each in node.names:
                    dotted = f"{getattr(node, 'module', None) or ''}.{each.name}".lstrip(".")
                    yield getattr(node, "level", 0), dotted.split(".")


def _is_installed(name: str) -> bool:
    if name in sys.stdlib_module_names or name in _OUR_PACKAGES or name == "__main__":
        return True
    sites = [each for each in sys.path if Path(each).name in _SITE_FOLDERS]
    spec = PathFinder.find_spec(name, sites)
    return spec is not None and spec.origin is not None


def _found_in(module: ModuleType | None) -> Path | None:
    """The entry of `sys.path` in which a top-level module or package was found."""
    spec = getattr(module, "__spec__", None)
    place = spec and next(iter(spec.submodule_search_locations or [spec.origin]))
    return Path(place).parent.resolve() if place else None


def _take_modules(names: Iterable[str]) -> dict[str, ModuleType]:
    """Remove top-level modules and their submodules from `sys.modules`."""
    tops = {name for name in names if name in sys.modules}
    taken = [name for name in list(sys.modules) if name.partition(".")[0] in tops] if tops else []
    return {name: sys.modules.pop(name) for name in taken}


def _read(path: Path) -> bytes:
    with suppress(OSError):
        return path.read_bytes()
    return b""
