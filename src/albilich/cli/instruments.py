"""The commands that serve or search a run, or the instruments without one."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import click

from albilich.backends.base import Backend
from albilich.backends.choose import open_backend
from albilich.cli.options import (
    FILE,
    MACHINE,
    Config,
    json_option,
    open_run,
    options,
    ref_option,
)
from albilich.cli.output import say, say_json
from albilich.cli.servers import port_option
from albilich.cli.start import add_references, create
from albilich.engine.run import Run
from albilich.errors import AlbilichError
from albilich.store.log import is_database


@contextmanager
def _scratch(config: Config) -> Iterator[Run]:
    """A run to hold the jobs and documents of a command that names none."""
    with (
        tempfile.TemporaryDirectory() as folder,
        create("None.", Path(folder, "scratch.albilich"), config) as run,
    ):
        yield run


def _guide(config: Config, model: str | None) -> Backend | None:
    """Only one that is named for this server: a model that was set for `solve` is not a client's to spend."""
    return (
        open_backend(model, effort=config.values.get("effort"), base_url=config.values.get("base_url"))
        if model
        else None
    )


@click.command()
@click.argument("path", metavar="[RUN]", type=FILE, required=False)
@click.option(
    "--http", is_flag=True, help="Serve streamable HTTP on loopback, with a token, in place of stdio."
)
@port_option
@click.option("--task", is_flag=True, help="Serve only the task whose token is in ALBILICH_TASK_TOKEN.")
@click.option("--read-only", is_flag=True, help="Serve only what reads RUN. Its file is never written.")
@click.option("--model", metavar="TEXT", help="PROVIDER:MODEL, to answer `ask`. [outside workers do]")
@options("effort", "base_url", "online", "blocked", *MACHINE)
@ref_option
def mcp(
    path: Path | None, http: bool, port: int, task: bool, read_only: bool, refs: tuple[str, ...], **flags: Any
) -> None:
    """Serve computer algebra and the literature over MCP. With RUN, also status, steering and tasks."""
    import socket

    from albilich.engine.assignment import TOKEN_VARIABLE
    from albilich.mcp import offers, server

    config = Config(flags, path)
    if task and not (path and os.environ.get(TOKEN_VARIABLE)):
        raise AlbilichError(f"--task needs a run, and the task's token in {TOKEN_VARIABLE}.")
    if read_only and (task or refs or not path):
        raise AlbilichError("--read-only needs a run, and does not go with --task or --ref.")
    with Run.open(path, machine=config.machine(), read_only=read_only) if path else _scratch(config) as run:
        if read_only:
            app = server.server(partial(offers.for_reading, run))
        elif task:
            app = server.server(offers.of_task(run, os.environ[TOKEN_VARIABLE]).copy)
        else:
            run.configure(**{x: flags[x] for x in ("online", "blocked") if flags[x] not in (None, ())})
            add_references(run, refs)
            served = (
                partial(offers.with_run, run, _guide(config, flags["model"]))
                if path
                else partial(offers.without_run, run)
            )
            app = server.server(served)
        if not http:
            server.serve_stdio(app)
            return
        chosen = os.environ.get("ALBILICH_MCP_TOKEN")
        token = chosen or secrets.token_urlsafe(24)
        with socket.create_server(("127.0.0.1", port)) as listener, suppress(KeyboardInterrupt):
            say(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp")
            say(f"Authorization: Bearer {'$ALBILICH_MCP_TOKEN' if chosen else token}")
            server.serve_http(app, listener, token)


def _withdrawn(found: dict[str, Any]) -> str:
    return f"\n    WITHDRAWN: {found['withdrawn']}" if "withdrawn" in found else ""


def _heading(hit: dict[str, Any]) -> str:
    forms = {"name": "{name}", "label": "label {label}", "line": "{file}:{line}", "page": "page {page}"}
    place = (form.format(**hit) for field, form in forms.items() if field in hit)
    return ", ".join([*place, f"in {hit['title']} ({hit['document']})"]) + _withdrawn(hit)


def _print_results(results: dict[str, Any]) -> None:
    for hit in results.get("search_library", {}).get("hits", ()):
        say(f"{_heading(hit)}\n    {hit['snippet']}\n")
    if "search_library" in results and not results["search_library"]["hits"]:
        say("library: no match")
    for tool in ("search_theorems", "search_papers"):
        for lead in results.get(tool, {}).get("leads", ()):
            facts = (lead.get(field) for field in ("name", "authors", "year", "arxiv", "doi"))
            text = lead.get("statement") or lead.get("summary", "")
            say(f"{lead['title']} ({', '.join(filter(None, facts))}){_withdrawn(lead)}\n    {text}\n")
        for service, how in results.get(tool, {}).get("services", {}).items():
            say(f"{service}: {how}", err=True)


def _names_a_run(word: str) -> bool:
    with suppress(OSError):  # a query may be too long for a file's name
        return word.endswith(".albilich") or is_database(Path(word))
    return False


def _search_run(path: Path, words: str, limit: int, as_json: bool) -> None:
    hits = open_run(path).search(words, limit)
    if as_json:
        say_json({"hits": hits})
    else:
        lines = (f"{hit['id']} ({hit['status']})\n    {hit['snippet']}".rstrip() for hit in hits)
        say("\n".join(lines) or "No match.")


@click.command()
@click.argument("given", metavar="[RUN] WORDS...", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=20, help="The most hits in a run. [20]")
@ref_option
@options("online", "blocked")
@json_option
def search(given: tuple[str, ...], limit: int, refs: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Search a RUN or, without one, your papers and (with --online) the outside services.

    A hit in a paper or a service is a lead, not evidence.
    """
    if _names_a_run(given[0]):
        if refs:
            raise AlbilichError("Search either a run or the papers of --ref.")
        _search_run(Path(given[0]), " ".join(given[1:]), limit, as_json)
        return
    query = " ".join(given)
    with _scratch(Config(flags)) as run:
        online = run.status()["settings"]["online"]
        if not (refs or online):
            raise AlbilichError("There is nothing to search. Give a run, --ref PATH or --online.")
        add_references(run, refs)
        tools = ["search_library"] if refs else []
        tools += ["search_theorems", "search_papers"] if online else []
        results = {tool: run.use(tool, {"query": query}) for tool in tools}
    if as_json:
        say_json(results)
    else:
        _print_results(results)
