"""`albilich audit`: check a paper's proofs."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec.structs import replace

from albilich.cli import start
from albilich.cli.options import (
    FILE,
    MACHINE,
    MODELS,
    STORED,
    Config,
    json_option,
    options,
    outside_option,
    ref_option,
    run_option,
    ui_option,
)
from albilich.cli.output import say, say_json
from albilich.engine.problem import read_problem
from albilich.engine.run import Run
from albilich.errors import AlbilichError
from albilich.planning.settings import parse_settings
from albilich.reports.passages import count

if TYPE_CHECKING:
    from albilich.audit.layout import Layout
    from albilich.manuscript.records import Manuscript

PARALLEL = 8
LISTED = 12


def _read(paper: str, config: Config) -> tuple["Manuscript", Path]:
    """The paper, and where its run goes by default."""
    from albilich.literature.leads import arxiv_id
    from albilich.manuscript.read import from_document, read_manuscript

    if Path(paper).exists() or not arxiv_id(paper):
        return read_manuscript(Path(paper)), Path(paper).with_suffix(".albilich")
    if not parse_settings(config.stored).online:
        raise AlbilichError(f"There is no file {paper}. To fetch it from arXiv, add --online.")
    from albilich.literature.online import Online

    document = Online().fetch_source(paper)
    return from_document(document), Path(f"{document.id}.albilich")


def _corrected(manuscript: "Manuscript", only: str | None, problem: Path | None, near: Path) -> "Layout":
    from albilich.audit.corrections import SUFFIX, read_corrections
    from albilich.audit.layout import Layout, Submission
    from albilich.audit.paper import MAX_STATEMENT

    text = read_problem(problem) if problem else ""
    if len(text) > MAX_STATEMENT:
        raise AlbilichError(f"{problem} has over {MAX_STATEMENT:,} characters. State the problem alone.")
    layout = Layout(Submission(manuscript, only, text))
    if not layout.sentences:
        raise AlbilichError(f"{manuscript.title} has no text to audit.")
    corrections = read_corrections(near.with_suffix(SUFFIX), layout)
    layout.submission = replace(layout.submission, corrections=corrections)
    return layout


def _submitted(layout: "Layout", path: Path, config: Config) -> Run:
    from albilich.audit.submitting import audit_problem

    if not Run.exists(path):
        config.values.setdefault("parallel", PARALLEL)
        config.values["reviews_only"] = True
        start.create(audit_problem(layout.manuscript, layout.submission.problem), path, config).close()
    run = Run.open(path, machine=config.machine())
    run.audit(layout.submission)
    return run


def prepare(paper: Path, path: Path, config: Config) -> Run:
    """The audit of a whole file, with no model started."""
    manuscript, near = _read(str(paper), config)
    return _submitted(_corrected(manuscript, None, None, near), path, config)


def _print_preview(found: dict[str, Any]) -> None:
    for key, claim in found["claims"].items():
        needs = f" <- {', '.join(claim['premises'])}" if claim["premises"] else ""
        needs += "" if claim["proofs"] else " (no proof)"
        say(f"{claim['file']}:{claim['line']}: {claim['name']} [{key}]{needs}")
    for use in found["circular_uses"]:
        say(f"CIRCULAR: {use['key']} uses {use['uses']} at {use['file']}:{use['line']}")
    for reference in found["dangling"][:LISTED]:
        say(f"DANGLING: {reference['label']} at {reference['file']}:{reference['line']}")
    if len(found["dangling"]) > LISTED:
        say(f"DANGLING: {len(found['dangling']) - LISTED} more, which --json lists")
    for name in found["missing"]:
        say(f"MISSING: {name}")
    for warning in found["warnings"]:
        say(f"Warning: {warning}")
    cost = found["estimate"]
    dollars = "" if cost["cost"] is None else f", or ${cost['cost']:.2f}"
    results, left = count(len(found["claims"]), "result"), found["sentences"]
    say(f"{results}. A reader must class {left['unclassed']} of {count(left['all'], 'sentence')}.")
    say(f"Roughly {cost['tasks']} tasks, {cost['tokens']:,} tokens{dollars}.")


@click.command()
@click.argument("paper")
@run_option
@click.option(
    "--dry-run", is_flag=True, help="Show the graph, faulty references and the cost. Calls no model."
)
@click.option("--only", metavar="LABEL", help="Audit this result and what it needs.")
@click.option("--problem", type=FILE, help="What the text is meant to prove or to answer.")
@ref_option
@click.option("--repair", is_flag=True, help="Have models propose mended proofs.")
@outside_option
@options(*MODELS, *STORED, *MACHINE)
@ui_option
@json_option
def audit(
    paper: str,
    run_file: Path | None,
    dry_run: bool,
    only: str | None,
    problem: Path | None,
    refs: tuple[str, ...],
    repair: bool,
    outside: bool,
    ui: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Referee PAPER: .tex, .md, .txt, .pdf, or an arXiv id with --online.

    After an edit, only what changed is reviewed. Exit codes are those of `solve`,
    with 0 if everything was checked and stands, and 8 if not.
    """
    from albilich.audit.preview import preview
    from albilich.cli import session

    config = Config(flags, Path(paper))
    manuscript, default = _read(paper, config)
    layout, path = _corrected(manuscript, only, problem, default), run_file or default
    start.require_paths(refs)
    found = preview(layout, parse_settings(config.stored).reviews, config.values.get("model"))
    if dry_run:
        say_json(found) if as_json else _print_preview(found)
        return
    backends = None if outside else session.choose_backends(config)
    with _submitted(layout, path, config) as run:
        start.reconfigure(run, config, repair=repair)
        start.add_references(run, refs)
        say(f"A whole audit is roughly {found['estimate']['tokens']:,} tokens.", err=True)
        if backends:
            sys.exit(session.solve(run, backends, config, ui=ui, as_json=as_json))
        if as_json:
            say_json(run.status() | {"run": str(path)})
        else:
            say(f"{path} is ready for `albilich task next`.")
