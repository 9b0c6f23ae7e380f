"""A language model behind any chat-completions endpoint, as an agent.

    hearts tournament examples/chat_agent.py:ChatAgent:url=http://localhost:8080/v1,model=NAME \\
        heuristic --format solo --deals 25 --on-illegal substitute --records --out results/chat

If the endpoint needs a key, put it in the environment as CHAT_API_KEY.
"""

import json
import os
import time
from http import HTTPStatus
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from hearts_env import AgentError, Message, TextAgent

# The seconds to wait before each new try, when the server is busy or out of reach.
PAUSES = (1, 4, 16)
MAX_BYTES = 2**24


class ChatAgent(TextAgent):
    """`url` is what comes before /chat/completions. `timeout` is the seconds for one request."""

    def __init__(
        self,
        url: str,
        model: str,
        temperature: float = 0.0,
        max_tokens: int = 1024,
        timeout: float = 300.0,
        retries: int = 2,
        parallel: int = 8,
        wording: int = 1,
    ) -> None:
        super().__init__(retries, parallel, wording)
        if not str(url).startswith(("http://", "https://")):
            raise AgentError("url must start with http:// or https://.")
        self.url = url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self.settings = {"model": str(model), "temperature": temperature, "max_tokens": max_tokens}
        self.timeout = float(timeout)

    def reply(self, messages: list[Message], seed: int) -> str:
        answer = self._post(json.dumps(self.settings | {"messages": messages, "seed": seed}))
        try:
            return str(json.loads(answer)["choices"][0]["message"]["content"] or "")
        except (ValueError, LookupError, TypeError):
            raise AgentError(f"{self.url} gave no chat completion: {answer[:200]!r}") from None

    def _post(self, body: str) -> bytes:
        request = Request(self.url, body.encode(), {"Content-Type": "application/json"})
        if key := os.environ.get("CHAT_API_KEY", "").strip():
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        for pause in (0, *PAUSES):
            time.sleep(pause)
            try:
                with urlopen(request, timeout=self.timeout) as response:
                    return response.read(MAX_BYTES)
            except HTTPError as error:
                with error:
                    fault = f"answered {error.code}: {error.read(200)!r}"
                if error.code < 500 and error.code != HTTPStatus.TOO_MANY_REQUESTS:
                    break
            except (OSError, HTTPException) as error:
                fault = f"does not answer: {getattr(error, 'reason', error)}"
        raise AgentError(f"{self.url} {fault}. Check the server, url, model and CHAT_API_KEY.")
