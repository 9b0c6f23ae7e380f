"""Writing a Minari dataset whole or not at all.

It is built in a hidden folder, which Minari does not list, and then moved into place. A second
process writes the episodes, because HDF5 crashes its process when the disk is full.
"""

import os
import re
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from unittest import mock

from hearts_env.support.checks import brief
from hearts_env.support.errors import FileError, HeartsError
from hearts_env.support.files import file_errors, locked, move_into_place
from hearts_env.support.processes import process_pool

STEPS_IN_A_BATCH = 4096
_DATASET_ID = re.compile(r"([\w-]{3,}/([\w-]+/)*)?[\w-]+-v\d+")
_BYTES_THAT_SHOW_A_FULL_DISK = 2**22


def check_new_id(dataset_id: str) -> None:
    from minari.storage import get_dataset_path

    if not _DATASET_ID.fullmatch(dataset_id):
        raise HeartsError(
            f"{brief(dataset_id)} is no Minari ID. That is a name which ends in a version, after "
            "any namespace of three letters or more, as in hearts/ppo-v0."
        )
    with file_errors("write", dataset_id):
        if (folder := get_dataset_path(dataset_id)).exists():
            raise FileError(
                f"{folder} already exists. Raise the version, or run: minari delete {dataset_id}"
            )


def write_dataset(dataset_id: str, episodes: Iterator[Any], metadata: dict[str, Any]) -> Any:
    """Store Minari's `EpisodeBuffer`s under a new ID, and return the `MinariDataset`."""
    import minari
    from minari.namespace import create_namespace, list_local_namespaces
    from minari.storage import get_dataset_path

    folder, namespace = get_dataset_path(dataset_id), dataset_id.rpartition("/")[0]
    with file_errors("write", folder), _hidden_root(folder, dataset_id) as root:
        with mock.patch.dict(os.environ, MINARI_DATASETS_PATH=str(root)), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* is (set to )?None")  # of each field left empty
            data = minari.create_dataset_from_buffers(dataset_id, [], **metadata).storage.data_path
        try:
            _append_in_a_second_process(data, episodes)
        except Exception:
            _raise_if_the_disk_is_full(data)
            raise
        if namespace and Path(namespace) not in map(Path, list_local_namespaces()):
            create_namespace(namespace)
        move_into_place(root / dataset_id, folder)
    return minari.load_dataset(dataset_id)


@contextmanager
def _hidden_root(folder: Path, dataset_id: str) -> Iterator[Path]:
    """A folder on the same disk as `folder`, which no other export uses meanwhile."""
    nearest = next(parent for parent in folder.absolute().parents if parent.is_dir())
    root = nearest / f".{dataset_id.replace('/', '.')}.partial"
    with ExitStack() as afterwards, locked(root):
        afterwards.callback(shutil.rmtree, root, ignore_errors=True)
        shutil.rmtree(root / dataset_id, ignore_errors=True)  # left by an export that was killed
        yield root


def _append_in_a_second_process(data: Path, episodes: Iterator[Any]) -> None:
    """The next batch is made ready while the last is being written."""
    with process_pool(1, _start_writer, "No dataset was saved.") as pool:
        written = pool.submit(int)
        for batch in _batches(episodes):
            written.result()
            written = pool.submit(_append, data, batch)
        written.result()


def _batches(episodes: Iterator[Any]) -> Iterator[list[Any]]:
    for first in episodes:
        yield [first, *islice(episodes, STEPS_IN_A_BATCH // len(first.rewards))]


def _start_writer() -> None:
    """h5py reports a failed write only as it frees an object, where it cannot raise."""
    sys.unraisablehook = lambda _: os._exit(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _append(data: Path, batch: list[Any]) -> None:
    from minari.dataset.minari_storage import MinariStorage

    MinariStorage.read(data).update_episodes(batch)


def _raise_if_the_disk_is_full(data: Path) -> None:
    """The writer may have died without giving the system's reason, so this asks for it again."""
    largest = max(data.rglob("*.*"), key=lambda file: file.stat().st_size)
    with largest.open("ab") as file:
        file.write(os.urandom(_BYTES_THAT_SHOW_A_FULL_DISK))  # Zeros might be compressed away.
