"""The dashboard's addresses."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from albilich.engine.run import Run
from albilich.errors import AlbilichError, in_plain_words
from albilich.literature.documents import read_text
from albilich.reports.html import stylesheet
from albilich.web import actions, dialogs
from albilich.web.audience import Audience
from albilich.web.folder import MAX_UPLOAD, Folder, Offer
from albilich.web.guard import guarded
from albilich.web.scene import View
from albilich.web.starter import Starter
from albilich.web.viewer import Viewer

T = TypeVar("T")
MAX_BODY = 1_000_000
STATIC = Path(__file__).with_name("static")


def _typed(fields: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        given = fields if isinstance(fields, dict) else {}
        raise AlbilichError(f"The request was not understood. {in_plain_words(error, given)}") from error


def _query(request: Request, kind: type[T]) -> T:
    return _typed(dict(request.query_params), kind)


def _order(body: bytes) -> actions.Order:
    try:
        return _typed(msgspec.json.decode(body), actions.Order)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise AlbilichError("The request was not understood. It is not JSON in UTF-8.") from error


def _get(path: str, answer: Callable[[Request], Any]) -> Route:
    return Route(path, lambda request: JSONResponse(answer(request)))


def _post(path: str, answer: Callable[[Request, bytes], Any], limit: int = MAX_BODY) -> Route:
    async def endpoint(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise AlbilichError(f"That is too large: the page takes up to {limit // 1_000_000} MB.")
        return JSONResponse(await run_in_threadpool(answer, request, bytes(body)))

    return Route(path, endpoint, methods=["POST"])


def _download(name: str, content: bytes) -> Response:
    saved = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, errors='replace')}"}
    return Response(content, media_type="application/octet-stream", headers=saved)


def _files(page: str) -> list[BaseRoute]:
    return [
        Route("/", lambda _: FileResponse(STATIC / page)),
        Route("/shared.css", lambda _: Response(stylesheet(), media_type="text/css")),
        Mount("/", StaticFiles(directory=STATIC)),
    ]


def _of_a_run(viewer: Callable[[Request], Viewer], audience: Audience) -> list[BaseRoute]:
    def pulse(request: Request) -> str:
        asked, at = request.query_params, time.monotonic()
        now = viewer(request).pulse(asked.get("id", ""))
        if "page" in asked:
            audience.hear(asked["page"], at if asked.get("seen") == now else 0)
        return now

    def report(request: Request) -> Response:
        run, format = viewer(request).run, request.path_params["format"]
        return _download(f"{run.path.stem}.report.{format}", run.report(format))

    def file(request: Request) -> Response:
        job, name = (request.query_params.get(key, "") for key in ("job", "name"))
        return _download(Path(name).name, viewer(request).run.job_file(job, name))

    return [
        _get("/pulse", pulse),
        _get("/view", lambda request: viewer(request).show(_query(request, View))),
        _get("/dialog", lambda request: dialogs.dialog(viewer(request), _query(request, actions.Order))),
        _post("/preview", lambda request, body: dialogs.preview(viewer(request), _order(body))),
        _post("/decode", lambda _, body: read_text(body, "The file")),
        _post("/steer", lambda request, body: actions.carry_out(viewer(request), _order(body))),
        Route("/report.{format}", report),
        Route("/file", file),
        *_files("index.html"),
    ]


def _of_a_folder(folder: Folder, audience: Audience) -> list[BaseRoute]:
    runs = _of_a_run(lambda request: folder.viewer(request.path_params["name"]), audience)
    return [
        _get("/list", lambda _: folder.show()),
        _post("/preview", lambda request, body: folder.preview(_query(request, Offer), body), MAX_UPLOAD),
        _post("/new", lambda request, body: folder.create(_query(request, Offer), body), MAX_UPLOAD),
        Mount("/runs/{name}", routes=runs),
        *_files("folder.html"),
    ]


def _complain(_: Request, error: Exception) -> Response:
    words = f"The system refused: {error.strerror}." if isinstance(error, OSError) else str(error)
    return PlainTextResponse(words.encode(errors="replace"), 400)


def application(subject: Run | Path, token: str, audience: Audience, starter: Starter | None) -> ASGIApp:
    if isinstance(subject, Path):
        assert starter, "a folder's runs are opened by its starter"
        routes = _of_a_folder(Folder(subject, starter), audience)
    else:
        viewer = Viewer(subject, starter)
        routes = _of_a_run(lambda _: viewer, audience)
    handlers = dict.fromkeys((AlbilichError, OSError), _complain)
    return guarded(Starlette(routes=[Mount(f"/{token}", routes=routes)], exception_handlers=handlers), token)
