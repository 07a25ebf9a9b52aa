"""The routes, and the guards that keep other sites away from them."""

import io
import logging
import mimetypes
import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from flask import Flask, Response, abort, request, send_file
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

import teenpatti_env as tp
from teenpatti_env.checks import whole_number
from teenpatti_env.history.reading import decode
from teenpatti_env.history.recorded import MAX_BYTES
from teenpatti_env.rendering.replay import Replay
from teenpatti_env.text.phrases import seat_names
from teenpatti_env.writing import naming

from ...analysis.rivals import named_rivals
from .coaching import Coaching
from .explorer import explorer_routes
from .frames import MAX_FRAMES, Json, frame, names_and_agents, rules_json, table_json
from .host import Host, Stale
from .lobby import Lobby
from .warming import warm_up

LOOPBACK = "127.0.0.1"

_MAX_REQUEST_BYTES = 4096  # but for a history
_HISTORIES_KEPT = 8
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise


def serve(host: Host, port: int, ready: Callable[[str], None]) -> None:
    """Call `ready` with the table's address, and serve it until Ctrl-C."""
    lock = threading.Lock()
    server = listening(application(host, lock), port)
    host.warming = True
    # The main thread warms up, since Ctrl-C can stop no other in the middle of compiling.
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with suppress(KeyboardInterrupt):
        ready(f"http://{LOOPBACK}:{server.port}/")
        warm_up()
        host.warming = False
        while True:
            time.sleep(3600)
    with lock:
        host.save()


def listening(app: Flask, port: int) -> BaseWSGIServer:
    logging.getLogger("werkzeug").setLevel(logging.CRITICAL)  # it would print every request
    whole_number("port", port, 0, 65_535)
    # Bound here: werkzeug would end the process if the port were taken.
    with naming(f"port {port}"), socket.create_server((LOOPBACK, port)) as bound:
        return make_server(LOOPBACK, port, app, threaded=True, fd=bound.fileno())


def application(host: Host, lock: threading.Lock) -> Flask:
    """`lock` is held while the match is read or changed."""
    app = Flask(__name__)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    _guard(app)
    _match_routes(app, host, lock)
    _history_routes(app, host.lobby)
    explorer_routes(app, host.lobby)
    return app


def _match_routes(app: Flask, host: Host, lock: threading.Lock) -> None:
    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/menu")
    def menu() -> Json:
        return host.lobby.menu() | {"chosen": host.chosen}

    @app.post("/api/rules")
    def rules() -> Json:
        return rules_json(host.lobby.changed(request.get_json()))

    @app.post("/api/possible/<int:players>")
    def possible(players: int) -> Json:
        chosen = host.lobby.changed(request.get_json(), players=players)
        return host.lobby.possible(replace(chosen, suits_break_ties=False))  # it bars no variant

    @app.get("/api/state")
    def state() -> Json:
        with lock:
            unchanged = request.args.get("known", type=int) == host.version
            return {"version": host.version, "warming": host.warming} if unchanged else host.state()

    @app.post("/api/state")
    def act() -> tuple[Json, int]:
        if not isinstance(wish := request.get_json(), dict):
            raise ValueError("the request must be a JSON object")
        with lock:
            try:
                host.act(wish)
            except Stale:
                return host.state(), 409
            return host.state(), 200

    @app.get("/api/hint")
    def hint() -> Json:
        with lock:
            work = host.hint(request.args.get("version", type=int))
        return work()

    @app.get("/api/review/<int:hand>")
    def review(hand: int) -> Json:
        with lock:
            work = host.review(hand)
        return work()

    @app.get("/api/history")
    def download() -> Response:
        with lock:
            text = io.BytesIO(host.history().text().encode())
        return send_file(text, "application/toml", as_attachment=True, download_name="match.toml")


def _history_routes(app: Flask, lobby: Lobby) -> None:
    histories: dict[str, tp.History] = {}

    @app.post("/api/histories")
    def upload() -> Json:
        request.max_content_length = MAX_BYTES + 1  # a stream is cut there, and then too long
        history = tp.History.parse(decode(request.get_data()))
        history.replay()
        histories[key := secrets.token_hex(8)] = history
        for old in list(histories)[:-_HISTORIES_KEPT]:
            histories.pop(old, None)
        return {"key": key}

    def opened(key: str) -> tp.History:
        return histories.get(key) or abort(404, "that history is no longer open: open it again")

    @app.get("/api/histories/<key>/<int:hand>")
    def replay(key: str, hand: int) -> Json:
        history, seat = opened(key), request.args.get("seat", type=int)
        views = Replay(history, seat, hand, hand)
        if len(views) > MAX_FRAMES:
            raise ValueError(f"hand {hand} has over {MAX_FRAMES:,} moves: use teenpatti replay")
        names, agents = names_and_agents(seat_names(history.rules, history.names), lobby.against)
        return {
            "table": table_json(history.rules, names, seat, agents),
            "hands": len(history.hands),
            "frames": [frame(view, names) for view in views if view.hand == hand],
        }

    @lru_cache(_HISTORIES_KEPT)
    def coaching(key: str, seat: int) -> Coaching:
        return lobby.coaching(
            opened(key).rules, seat, named_rivals(opened(key), seat, lobby.against)
        )

    @app.get("/api/histories/<key>/<int:hand>/review")
    def review_of_history(key: str, hand: int) -> Json:
        return coaching(key, request.args.get("seat", 0, type=int)).review(opened(key), hand)


def _guard(app: Flask) -> None:
    # A site that points its own name at the loopback address is known by its Host header.
    app.config.update(TRUSTED_HOSTS=[LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=_MAX_REQUEST_BYTES)

    @app.before_request
    def refuse_other_sites() -> None:
        foreign = request.origin not in (None, f"http://{request.host}")
        # Images and scripts are fetched with no Origin. A link to the page itself does no harm.
        embedded = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if foreign or (embedded and request.path != "/"):
            abort(403, "this table answers only its own page")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Json, Any]:
        too_big = f"that is too large to be a hand history, which is at most {MAX_BYTES >> 20} MiB"
        return {"error": too_big if error.code == 413 else error.description}, error.code

    @app.errorhandler(ValueError)
    @app.errorhandler(RecursionError)
    def mistake(error: Exception) -> tuple[Json, int]:
        return {"error": str(error)}, 400
