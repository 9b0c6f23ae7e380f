"""The web server's guards, and running it. It serves one person, on this machine."""

import logging
import os
import socket
import threading
import webbrowser
from typing import Any

from flask import Flask, Response, abort, jsonify, request, send_from_directory
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from hearts_app.web.live import StaleMoveError
from hearts_app.web.lobby import UnknownGameError
from hearts_app.web.wording import in_page_words
from hearts_env import HeartsError, RulesError

HOST = "127.0.0.1"
LOCAL_NAMES = (HOST, "localhost")
MAX_REQUEST_BYTES = 2**14

# The system's own table can be wrong, as it often is on Windows, and browsers then refuse scripts.
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_CODES: dict[type, int] = {StaleMoveError: 409, UnknownGameError: 404}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guarded_app() -> Flask:
    """An app that serves the page, and answers only requests that the page itself could make."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.json.sort_keys = False  # type: ignore[attr-defined]

    @app.before_request
    def refuse_strangers() -> None:
        host = request.headers.get("Host", "")
        name, _, port = host.partition(":")
        # Checking the name defeats DNS rebinding. Any port will do, so that a tunnel works.
        if name not in LOCAL_NAMES or not (port.isdecimal() or not port):
            abort(403, "This server answers only to localhost.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "This server answers only its own page.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if response.mimetype == _TYPES["svg"]:  # Each change of the address asks for the icon.
            response.headers["Cache-Control"] = "max-age=3600"
        return response

    @app.errorhandler(HTTPException)
    def explain_refusal(error: HTTPException) -> tuple[Response, int]:
        return jsonify(error=error.description), error.code or 500

    @app.errorhandler(500)
    def explain_fault(_: HTTPException) -> tuple[Response, int]:
        return jsonify(error="That failed. The terminal that runs hearts shows why."), 500

    @app.errorhandler(HeartsError)
    def explain_bad_input(error: HeartsError) -> tuple[Response, int]:
        message = in_page_words(error) if isinstance(error, RulesError) else str(error)
        return jsonify(error=message), _CODES.get(type(error), 400)

    @app.get("/")
    @app.get("/static/<name>")
    def page(name: str = "index.html") -> Response:
        return send_from_directory("static", name, mimetype=_TYPES.get(name.rpartition(".")[2]))

    return app


def body() -> dict[str, Any]:
    """The request's JSON object. A foreign page cannot send JSON without asking first."""
    try:
        found = request.get_json()
    except RecursionError:
        found = None
    if not isinstance(found, dict):
        abort(400, "Send a JSON object.")
    return found


def serve(app: Flask, port: int, browser: bool) -> None:
    """Serve until Ctrl-C. Port 0 takes any that is free."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise HeartsError(
            f"Cannot listen on port {port}: {cause}. Choose another with --port."
        ) from None
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with listener:
        server = make_server(HOST, port, app, threaded=True, fd=listener.fileno())
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        print(f"The table is at {address} until Ctrl-C.", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
