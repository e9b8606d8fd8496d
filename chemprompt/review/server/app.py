"""The routes: the page's files, a picture, an upload, and methods that are called by name."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError, validate_call
from pydantic_core import to_jsonable_python
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from chembase.errors import CheckFailed, ChempromptError, InputError
from chembase.files import fingerprint
from chembase.limits import MB, PDF_BYTES, Limit
from chemprompt.review.editing.edits import Edits
from chemprompt.review.locating.printed_files import PrintedFiles
from chemprompt.review.queue import Queue
from chemprompt.review.server.background import Background
from chemprompt.review.server.comparisons import Comparisons
from chemprompt.review.server.guard import Guard
from chemprompt.review.server.items import Items
from chemprompt.review.server.papers import Papers
from chemprompt.review.server.tables import Tables
from optimizers.runs.observer import Observer

_STATIC = Path(__file__).parents[1] / "static"
# Not from `mimetypes`, which on Windows may call a script plain text.
_MEDIA = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_KEPT = {"cache-control": "private, max-age=86400, immutable"}
"""An address holds the token, so no other start of the server has it."""
_CALL_BYTES = Limit(50 * MB, "bytes", "a request")
_POLLED = ("queue", "table")
"""The page asks for these every few seconds, whether or not somebody uses it."""
_COLUMN = {"name", "kind", "description", "allowed", "critical", "scored"}


class ReviewApp:
    """The review screen of one topic."""

    def __init__(
        self,
        queue: Queue,
        files: PrintedFiles,
        runs: Path,
        reviewer: str | None,
        observer: Observer,
    ) -> None:
        self._queue, self._files, self._reviewer = queue, files, reviewer
        self._is_started = False
        self.edits, self._background = Edits(queue), Background(observer)
        comparisons = Comparisons(runs, queue.workspace.profile.topic)
        papers, tables = Papers(queue, files, comparisons.publication), Tables(queue, self.edits)
        items = self._items = Items(queue, self.edits, comparisons, self._background)
        offered: list[Callable[..., Any]] = [
            self.topic,
            *(items.queue, items.item, items.decide, items.draft, items.spot_check),
            *(tables.table, tables.save, tables.doubts, tables.confirm, tables.undo),
            *(papers.files, papers.page, papers.places, papers.search, papers.unused),
            *(comparisons.comparison, comparisons.answer),
        ]
        self._methods = {method.__name__: validate_call(method) for method in offered}
        self._add, self._picture = validate_call(items.add), validate_call(papers.picture)
        self._static = {path.name: path for path in _STATIC.iterdir() if path.suffix in _MEDIA}

    def behind(self, token: str) -> ASGIApp:
        routes = [
            Route("/", self._serve_file),
            Route("/static/{name}", self._serve_file),
            Route("/picture", self._serve_picture),
            Route("/upload", self._receive_paper, methods=["POST"]),
            Route("/call/{name}", self._call, methods=["POST"]),
        ]
        errors = (ChempromptError, ValidationError, ClientDisconnect)
        return Guard(
            Starlette(routes=routes, exception_handlers=dict.fromkeys(errors, _refusal)), token
        )

    def start(self) -> None:
        """Begins the work that needs no request."""
        self._is_started = True
        self._background.start("Starting", self._files.warm_up, "pictures")
        self._items.scan()

    def close(self) -> None:
        self._background.close()

    def topic(self) -> dict[str, Any]:
        workspace = self._queue.workspace
        columns = [
            column.model_dump(include=_COLUMN)
            | {"unit": column.reply_unit, "numeric": column.numeric}
            for column in workspace.profile.columns
        ]
        return {
            "name": workspace.profile.topic,
            "key": fingerprint(str(workspace.folder.resolve()))[:16],
            "columns": columns,
            "reviewer": self._reviewer,
            "canDraft": self._queue.can_draft,
        }

    def _serve_file(self, request: Request) -> Response:
        if not (path := self._static.get(request.path_params.get("name", "index.html"))):
            return Response(status_code=404)
        kept = None if path.suffix == ".html" else _KEPT  # A reload must tell of a new token.
        return Response(path.read_bytes(), media_type=_MEDIA[path.suffix], headers=kept)

    def _serve_picture(self, request: Request) -> Response:
        """The address holds the file's version, so the browser may keep the picture."""
        self._background.note_use()
        asked: dict[str, Any] = {
            name: request.query_params.get(name) for name in ("file", "page", "width")
        }
        asked["source"] = {name: request.query_params.get(name) for name in ("paper", "comparison")}
        return Response(self._picture(**asked), media_type="image/jpeg", headers=_KEPT)

    async def _receive_paper(self, request: Request) -> Response:
        name, reviewer = (request.query_params.get(key, "") for key in ("name", "reviewer"))
        content = await _body(request, PDF_BYTES, name)
        return await run_in_threadpool(lambda: _json(self._add(name, content, reviewer)))

    async def _call(self, request: Request) -> Response:
        if (name := request.path_params["name"]) not in self._methods:
            return Response(status_code=404)
        if name not in _POLLED:
            self._background.note_use()
        try:
            arguments = json.loads(await _body(request, _CALL_BYTES, name))
        except (ValueError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict):
            raise InputError(f"{name} takes a JSON object.")
        answer = await run_in_threadpool(lambda: _json(self._methods[name](**arguments)))
        if self._is_started and self._queue.needs_scan:
            self._items.scan()
        return answer


async def _body(request: Request, limit: Limit, name: str) -> bytes:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        limit.check(len(content), name)
    return bytes(content)


def _json(content: object, status: int = 200) -> Response:
    return Response(json.dumps(to_jsonable_python(content)), status, media_type="application/json")


def _refusal(request: Request, error: Exception) -> Response:
    cause, fix = "The request was cut short.", ""
    if isinstance(error, ValidationError):
        problem = error.errors()[0]
        cause = f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}."
    elif isinstance(error, ChempromptError):
        cause, fix = error.cause, error.fix
    return _json({"error": cause, "fix": fix}, 409 if isinstance(error, CheckFailed) else 400)
