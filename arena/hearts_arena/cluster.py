"""Starting or joining Ray."""

import logging
import os
import signal
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

from hearts_env import HeartsError
from hearts_env.support.checks import brief
from hearts_env.support.extras import require

__all__ = ["connected"]

CONNECT_SECONDS = 5
# `_start` replaces private parts of Ray, so it takes only the series that pyproject.toml allows.
CHECKED_SERIES = "2.61."

log = logging.getLogger(__name__)

# The first keeps Ray on the loopback address on every platform.
_LOCAL_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}


@contextmanager
def connected(address: str, workers: int | None = None) -> Iterator[Any]:
    """The `ray` module, connected. A connection that the caller already has is used and kept."""
    require("cluster", "ray")
    import ray

    with ExitStack() as stack:
        if ray.is_initialized():
            log.warning("Ray is connected already, so %s is not used.", brief(address))
        else:
            if address == "local":
                _check_version(ray.__version__)
                stack.enter_context(mock.patch.dict(os.environ, _LOCAL_ONLY))
            stack.callback(ray.shutdown)
            try:
                with _keeping_the_sigterm_handler():
                    _start(workers) if address == "local" else _join(address)
            except (OSError, RuntimeError, ValueError, ImportError) as error:
                cause = str(error).strip().partition("\n")[0]
                raise HeartsError(
                    f"Cannot use Ray at {brief(address)}: {cause}. "
                    "Give 'local', or the HOST:PORT that `ray start --head` printed."
                ) from None
        yield ray


@contextmanager
def _keeping_the_sigterm_handler() -> Iterator[None]:
    """`ray.init` installs one that exits at once, which would lose what is not yet saved."""
    before = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if before is not None and signal.getsignal(signal.SIGTERM) != before:
            signal.signal(signal.SIGTERM, before)


def _check_version(version: str) -> None:
    if not version.startswith(CHECKED_SERIES):
        raise HeartsError(
            f"Only Ray {CHECKED_SERIES}x is known to stay on this machine, and this is {version}. "
            f"Run: pip install 'ray=={CHECKED_SERIES}*'. Or use --workers without --ray."
        )


def _start(workers: int | None) -> None:
    import ray
    from ray._private.node import Node

    # Tasks do not need Ray's API server, which probes cloud metadata addresses even with its
    # dashboard and usage reports off. Ray has no setting that leaves it out.
    with (
        mock.patch.object(Node, "start_api_server"),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
    ):
        ray.init("local", num_cpus=workers, num_gpus=0, include_dashboard=False, **_QUIET)


def _join(address: str) -> None:
    import ray

    if address != "auto":
        # Ray itself retries a wrong address for many minutes.
        host, _, port = address.removeprefix("ray://").rpartition(":")
        if not (host and port.isdecimal() and int(port) < 2**16):
            raise ValueError("that is not an address")
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    ray.init(address, **_QUIET)
