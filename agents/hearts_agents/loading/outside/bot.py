"""`OutsideBot`: the host's side of protocol 1."""

import json
import os
import shlex
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from hearts_agents.loading.outside.files import NamedFile, files_named, fingerprint
from hearts_agents.loading.outside.process import LineProcess, ProcessError
from hearts_agents.options import Ints
from hearts_env import Agent, AgentError, BadChoiceError, HeartsError, Rules, View
from hearts_env.game import changed_options
from hearts_env.players import ask_by_name
from hearts_env.support.checks import brief, number, whole_number
from hearts_env.support.files import parse_value

PROTOCOL = 1
TIMEOUT_VARIABLE = "HEARTS_BOT_TIMEOUT"
DEFAULT_TIMEOUT = 30.0
VIEWS_PER_REQUEST = 128


class OutsideBot(Agent):
    """A command that answers batches of views. It is not asked about forced moves."""

    cost = 200.0
    _retries = 0

    def __init__(self, command: str) -> None:
        try:
            self._command = shlex.split(command)
        except ValueError as error:
            raise AgentError(f"Cannot read the command {brief(command)}: {error}.") from None
        if not self._command:
            raise AgentError("exec: needs a command, as in 'exec:python bot.py'.")
        if os.name != "posix":
            raise AgentError("Outside bots need Linux or macOS. On Windows, use WSL.")
        timeout = parse_value(os.environ.get(TIMEOUT_VARIABLE, str(DEFAULT_TIMEOUT)))
        self._timeout = number(TIMEOUT_VARIABLE, timeout, 0.01, 10**6, AgentError)
        self._files = files_named(self._command)
        self.fingerprint = fingerprint(list(self._files.values()))
        self._rules: Rules | None = None
        self._process: LineProcess | None = None
        self._copies: tempfile.TemporaryDirectory[str] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_rules": None, "_process": None, "_copies": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for index, file in state["_files"].items():
            if isinstance(file, tuple):  # as 0.1.0 pickled it
                self._files[index] = NamedFile.holding(Path(self._command[index]), *file)

    def file_hashes(self) -> dict[str, str]:
        """Without its logs, which are known by their growth since the bot was made."""
        self._files = {index: file for index, file in self._files.items() if not file.has_grown()}
        return {self._command[index]: file.digest for index, file in self._files.items()}

    def prepare(self, rules: Rules) -> None:
        if self._process is not None and rules == self._rules:
            return
        self.close()
        options = {key: value for key, value in changed_options(rules).items() if key != "players"}
        hello = {"protocol": PROTOCOL, "variant": rules.name, "players": rules.players}
        intact = [index for index, file in self._files.items() if file.is_intact()]
        # A short limit is meant for moves. Starting an interpreter may take longer.
        seconds = max(self._timeout, DEFAULT_TIMEOUT / 3)
        greeting = self._ask(hello | {"options": options}, "name", seconds)
        self._rules, self.remembers = rules, greeting.get("remembers") is True
        self.rows_at_once = self._wish(greeting, "most_views", VIEWS_PER_REQUEST, least=1)
        self._retries = self._wish(greeting, "retries", 0, least=0)
        for index in intact:
            if not self._files[index].is_intact():  # It has started that file afresh, as a log.
                del self._files[index]

    def act(self, view: View, rng: np.random.Generator) -> Ints:
        self.prepare(view.rules)

        def ask(views: list[dict[str, Any]], rows: list[int]) -> list[str]:
            request = {"views": views, "seed": int(rng.integers(2**31))}
            answers = self._ask(request, "actions", self._timeout, rows[0])["actions"]
            if not isinstance(answers, list) or len(answers) != len(rows):
                raise self._failure(f"answered {len(rows)} views with {brief(answers)}", rows[0])
            return [each if isinstance(each, str) else brief(each) for each in answers]

        try:
            return ask_by_name(
                view,
                ask,
                who=self._name,
                earlier=self.remembers,
                at_once=self.rows_at_once,
                retries=self._retries,
            )
        except BadChoiceError as error:
            raise BadChoiceError(f"{error}{_last_words(self._process)}", error.actions) from None

    def close(self) -> None:
        if self._process is not None:
            self._process.close()
        if self._copies is not None:
            self._copies.cleanup()
        self._process = self._copies = None

    def _ask(
        self, request: dict[str, Any], key: str, seconds: float, row: int | None = None
    ) -> Any:
        try:
            self._process = self._process or LineProcess(self._local_command())
            line = self._process.ask(json.dumps(request, separators=(",", ":")).encode(), seconds)
        except ProcessError as error:
            timed_out = "no answer" in str(error)
            advice = f" (flush each answer, or raise {TIMEOUT_VARIABLE})" if timed_out else ""
            raise self._failure(f"{error}{advice}", row) from None
        try:
            reply = json.loads(line)
            return reply | {key: reply[key]}
        except (ValueError, KeyError, TypeError, RecursionError):
            said = brief(line.decode(errors="replace").strip())
            raise self._failure(f'wrote {said}, not a JSON object with "{key}"', row) from None

    def _wish(self, greeting: dict[str, Any], key: str, default: int, least: int) -> int:
        try:
            return whole_number(key, greeting.get(key, default), least, VIEWS_PER_REQUEST)
        except HeartsError as error:
            raise self._failure(f"sent a bad greeting: {str(error).rstrip('.')}", None) from None

    @property
    def _name(self) -> str:
        return f"The bot `{shlex.join(self._command)}`"

    def _failure(self, what: str, row: int | None) -> AgentError:
        process, self._process = self._process, None
        if process is not None:
            process.close(politely=False)
        self.close()
        return AgentError(f"{self._name} {what}.{_last_words(process)}", row)

    def _local_command(self) -> list[str]:
        """On a machine without the files that the command names, it runs on copies of them."""
        command = list(self._command)
        for index, file in self._files.items():
            if file.content is not None and not file.is_intact():
                self._copies = self._copies or tempfile.TemporaryDirectory(prefix="hearts-bot-")
                copy = Path(self._copies.name, file.path.name)
                copy.write_bytes(file.content)
                copy.chmod(file.mode)
                command[index] = str(copy)
        return command


def _last_words(process: LineProcess | None) -> str:
    if process is None:
        return ""
    if tail := process.error_tail:
        return f" Its standard error ended with:\n{tail}"
    return " Its standard error was empty."
