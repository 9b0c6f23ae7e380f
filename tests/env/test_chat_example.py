"""The example agent for chat-completions endpoints, against a mock on this machine."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hearts_arena import Tournament
from hearts_env import AgentError, Tables, make_agent
from helpers import ROOT


def completion(text):
    return 200, {"choices": [{"message": {"role": "assistant", "content": text}}]}


def first_legal(request):
    return completion(f"Answer: {re.findall(r'Legal moves: (..)', str(request['messages']))[-1]}")


@pytest.fixture
def endpoint(monkeypatch):
    """Its `answer` gives a status and a body for each request, and `spec` is its agent."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append(request | {"path": self.path, "headers": self.headers})
            status, body = server.answer(request)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("CHAT_API_KEY", "made-up")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer = [], first_legal
        url = f"http://127.0.0.1:{server.server_port}/v1"
        server.spec = f"{ROOT}/examples/chat_agent.py:ChatAgent:url={url},model=small:1b"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def test_the_rows_of_a_batch_are_asked_at_once(endpoint, rng):
    together = threading.Barrier(4, timeout=60)
    endpoint.answer = lambda request: (together.wait(), first_legal(request))[1]
    view = Tables("standard", 8, seed=0, backend="numpy").view()
    view = view[view.in_phase("pass")][:4]
    actions = make_agent(f"{endpoint.spec},parallel=4").act(view, rng)
    assert actions.tolist() == view.action_mask().argmax(1).tolist()
    sent = endpoint.requests[0]
    assert (sent["path"], sent["model"]) == ("/v1/chat/completions", "small:1b")
    assert sent["headers"]["Authorization"] == "Bearer made-up"


@pytest.mark.parametrize(
    ("answer", "tries", "message"),
    [
        ((401, {"error": "Wrong key"}), 1, "answered 401.*Wrong key"),
        ((429, {}), 4, "answered 429"),
        ((200, {"choices": []}), 1, "gave no chat completion"),
        (completion(None), 3, "no legal move"),
    ],
)
def test_only_a_busy_server_is_tried_again(endpoint, rng, monkeypatch, answer, tries, message):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    endpoint.answer = lambda request: answer
    view = Tables("standard", seed=0, episode="match", backend="numpy").view()
    with pytest.raises(AgentError, match=message):
        make_agent(endpoint.spec).act(view, rng)
    assert len(endpoint.requests) == tries


@pytest.mark.slow
def test_a_tournament_plays_on_counts_the_illegal_replies_and_is_rated(endpoint, hearts):
    def leads_badly(request):
        leads = "Choose one card to lead" in request["messages"][0]["content"]
        refused.extend([request] * leads)
        return completion("I fold.") if leads else first_legal(request)

    refused, endpoint.answer = [], leads_badly
    agents = {"chat": endpoint.spec, "duck": "duck"}
    settings = {"deals": 2, "format": "solo", "on_illegal": "substitute", "records": True}
    results = Tournament(agents, **settings).run("out", workers=1)
    assert 3 * results.to_dict()["agents"][0]["illegal"] == len(refused) > 0
    rating = json.loads(hearts("rate", "out/records.jsonl", "--agent", "chat", "--json")[1])
    assert (rating["known"], rating["unknown"]) == (["duck"], ["chat"])
    assert rating["raw"]["margin"] == pytest.approx(results.to_dict()["pairs"][0]["margin"])
