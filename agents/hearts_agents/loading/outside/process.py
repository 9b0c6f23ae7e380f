"""A child process that answers each line with a line, and that cannot hang or flood its host."""

import contextlib
import os
import selectors
import signal
import subprocess
import sys
import time
from typing import Any

MAX_REPLY_BYTES = 2**20
ERROR_TAIL_BYTES = 1000
GRACE_SECONDS = 1.0

# Outlives a host that is killed outright, sees its pipe close, and ends the bot's process group.
_WATCHDOG = "import os, sys; sys.stdin.read(); os.killpg(int(sys.argv[1]), 9)"


class ProcessError(Exception):
    """How the process failed, in words that follow its name."""


class LineProcess:
    """Runs without a shell, in a process group of its own, so that its children end with it."""

    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        try:
            self._child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True
            )
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise ProcessError(f"could not be started: {cause}") from None
        self._watchdog = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _WATCHDOG, str(self._child.pid)],
            stdin=pipe,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._pipes: list[Any] = [self._child.stdin, self._child.stdout, self._child.stderr]
        self._input, self._output, self._errors = (each.fileno() for each in self._pipes)
        for descriptor in (self._input, self._output, self._errors):
            os.set_blocking(descriptor, False)
        self._error_tail = b""

    @property
    def error_tail(self) -> str:
        """The end of what the process wrote to standard error, without control characters."""
        text = self._error_tail.decode(errors="replace").strip()
        return "".join(each for each in text if each.isprintable() or each == "\n")

    def ask(self, request: bytes, seconds: float) -> bytes:
        """Send one line and return the one line that answers it."""
        unsent, reply = memoryview(request + b"\n"), b""
        deadline = time.monotonic() + seconds
        with selectors.DefaultSelector() as selector:
            selector.register(self._input, selectors.EVENT_WRITE)
            selector.register(self._output, selectors.EVENT_READ)
            selector.register(self._errors, selectors.EVENT_READ)
            while b"\n" not in reply.lstrip():
                if (left := deadline - time.monotonic()) <= 0:
                    raise ProcessError(f"gave no answer in {seconds:g} seconds")
                for key, _ in selector.select(left):
                    if key.fd == self._input:
                        unsent = self._write(unsent)
                        if not unsent:
                            selector.unregister(self._input)
                    elif key.fd == self._output:
                        reply += self._read_reply()
                    elif not self._read_errors():
                        selector.unregister(self._errors)
                if len(reply) > MAX_REPLY_BYTES:
                    raise ProcessError(f"flooded its output with over {MAX_REPLY_BYTES:,} bytes")
        if unsent or b"\n" in reply.strip():
            raise ProcessError("wrote more than one line for each request to its standard output")
        return reply

    def close(self, politely: bool = True) -> None:
        """Close its input, give it a moment if `politely`, and end whatever is left of it."""
        self._pipes[0].close()
        if politely:
            self._exit_code()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()
        self._watchdog.kill()
        self._watchdog.communicate()
        with contextlib.suppress(BlockingIOError):
            self._read_errors()
        for each in self._pipes:
            each.close()

    def _write(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[os.write(self._input, unsent) :]
        except BrokenPipeError:
            raise self._ended() from None

    def _read_reply(self) -> bytes:
        if piece := os.read(self._output, 2**16):
            return piece
        raise self._ended()

    def _read_errors(self) -> bool:
        piece = os.read(self._errors, 2**20)
        self._error_tail = (self._error_tail + piece)[-ERROR_TAIL_BYTES:]
        return bool(piece)

    def _ended(self) -> ProcessError:
        code = self._exit_code()
        if code is None:
            return ProcessError("closed its input or output")
        return ProcessError(
            f"was ended by signal {-code}" if code < 0 else f"exited with code {code}"
        )

    def _exit_code(self) -> int | None:
        try:
            return self._child.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            return None
