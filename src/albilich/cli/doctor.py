"""`doctor`: what this machine has, and how to get the rest."""

import platform
import sqlite3
import sys
from typing import TYPE_CHECKING, Any

import click
import msgspec

from albilich.cas.runner import Finding
from albilich.cli.options import MACHINE, Config, json_option, options
from albilich.cli.output import say, say_json
from albilich.engine.machine import Machine

if TYPE_CHECKING:
    from albilich.engine.trial import Trial


def _backend(found: Finding) -> str:
    if found.path is None:
        other = f"\n{'':14}without root: {found.install_without_root}"
        return (
            f"missing. Install: {found.install}{other if found.install != found.install_without_root else ''}"
        )
    return (
        f"{found.path} does not work: {found.problem}"
        if found.problem
        else f"{found.version or ''} {found.path}" + f"\n{'':14}{found.packages}" * bool(found.packages)
    )


def _try_out(config: Config, model: str, machine: Machine) -> "Trial":
    from albilich.cli.session import choose_backends
    from albilich.engine.trial import try_out

    config.values |= {"model": model, "role_model": {}, "role_effort": {}}
    backend = choose_backends(config)["researcher"]
    say(f"Sending one tiny request to {backend.name}. Pays: {backend.account}", err=True)
    return try_out(backend, machine)


def _outcome(trial: "Trial") -> str:
    cost = "no known price" if trial.usage.cost is None else f"${trial.usage.cost:.4f}"
    spent = f" Counted: {trial.usage.tokens:,} tokens, {cost}." if trial.usage.tokens else ""
    context = f", and has a context of {trial.context:,} tokens" if trial.context else ""
    return (f"DOES NOT WORK. {trial.problem}" if trial.problem else f"It called a tool{context}.") + spent


@click.command()
# Not one of `options`: a model in the environment or a file must not make this command spend.
@click.option("--model", metavar="TEXT", help="Make one tiny, paid request to this PROVIDER:MODEL.")
@options("effort", "base_url", *MACHINE)
@click.option("--online", is_flag=True, help="Also send one fixed query to each literature service.")
@json_option
def doctor(model: str | None, online: bool, as_json: bool, **flags: Any) -> None:
    """Check the models, the sandbox and the computer algebra systems. Only --model spends anything."""
    from importlib.metadata import version

    from albilich.backends.choose import choices
    from albilich.literature import embedding
    from albilich.literature.online import Online

    config = Config(flags)
    machine = config.machine(brief=True)
    here = msgspec.structs.replace(machine, cluster=None)
    trial = None if model is None else _try_out(config, model, here)
    survey = here.cas().survey()
    remote = list(machine.cas().backends()) if machine.cluster else None
    lean = machine.lean()
    lean_line = lean.why_off() or lean.habits()
    search_line = embedding.why_off() or str(embedding.folder())
    services = Online().probe() if online else {}
    versions = {
        "albilich": version("albilich"),
        "python": platform.python_version(),
        "sqlite": sqlite3.sqlite_version,
    }
    model = config.values.get("model")
    if as_json:
        found = {
            "versions": versions,
            "model": model,
            "trial": trial,
            "providers": choices(),
            "cas": survey,
            "lean": lean_line,
            "search_model": search_line,
            "cluster": remote,
            "services": services,
        }
        say_json(msgspec.to_builtins(found))
    else:
        say(", ".join(f"{name} {number}" for name, number in versions.items()))
        say(f"\nModel: {model or 'none is set'}")
        if trial:
            say(f"  {_outcome(trial)}")
        for choice in choices():
            say(f"  {choice.example:32}{'found' if choice.ready else 'needs'} {choice.needs}")
        say(f"\nSandbox: {survey.sandbox or survey.why_off}")
        for backend in survey.backends:
            say(f"  {backend.name:12}{_backend(backend)}")
        if remote is not None:
            say(f"\nCluster at {machine.cluster}: {', '.join(remote) or 'no worker with a sandbox'}")
        say(f"\nLean (optional): {lean_line}")
        say(f"\nSearch model (optional): {search_line}")
        say("\nLiterature services:" + ("" if online else " not tried (--online tries them)"))
        for service, how in services.items():
            say(f"  {service:16}{how}")
    sys.exit(bool(trial and trial.problem) or any(how != "ok" for how in services.values()))
