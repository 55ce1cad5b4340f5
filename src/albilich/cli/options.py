"""Settings: from flags, then the environment, then `albilich.toml`."""

import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
import msgspec

from albilich.engine.machine import Machine
from albilich.engine.run import Run
from albilich.engine.steering import amount
from albilich.errors import AlbilichError
from albilich.literature.documents import read_text
from albilich.planning.settings import Settings

F = TypeVar("F", bound=Callable[..., Any])
FILE = click.Path(path_type=Path, dir_okay=False)


def _help(field: msgspec.structs.FieldInfo) -> str | None:
    text = getattr(getattr(field.type, "__metadata__", [None])[-1], "description", None)
    default = ("on" if field.default else "off") if isinstance(field.default, bool) else field.default
    return text and (text if default in (None, ()) else f"{text} [{default}]")


_FIELDS = msgspec.structs.fields(Settings)
STORED = {field.name: text for field in _FIELDS if (text := _help(field))}
LIMITS = [name for name in STORED if name.startswith("max_") and name != "max_depth"]
MODELS = {
    "model": "PROVIDER:MODEL for every role. `albilich doctor` lists the providers.",
    "effort": "Reasoning effort: minimal, low, medium, high, xhigh or max.",
    "base_url": "The server of a compatible: or ollama: model.",
    "role_model": "ROLE=MODEL, for one role. Several models, parted by commas, take turns.",
    "role_effort": "ROLE=EFFORT, for one role.",
}
MACHINE = {
    "program": "BACKEND=PATH, for a computer algebra system, or `lean`, that is not on PATH.",
    "lean_project": "A built Lake project whose libraries, such as Mathlib, Lean proofs may import.",
    "cluster": "The address of a Dask scheduler, whose workers then run computer algebra and Lean.",
    "sandbox": "auto, bubblewrap, landlock or sandbox-exec.",
}
_SWITCHES = [field.name for field in _FIELDS if isinstance(field.default, bool)]
_TABLES = ("role_model", "role_effort", "program")
_ALL = STORED | MODELS | MACHINE

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
run_argument = click.argument("path", metavar="RUN", type=FILE)
run_option = click.option("--run", "run_file", type=FILE, help="The run's file. [NAME.albilich, beside it]")
ui_option = click.option("--ui/--no-ui", default=True, envvar="ALBILICH_UI", help="Serve the dashboard. [on]")
outside_option = click.option("--outside", is_flag=True, help="Start no model: leave it to `albilich task`.")
ref_option = click.option(
    "--ref", "refs", multiple=True, metavar="PATH", help="A paper or a folder of papers for the library."
)


class _Lines(click.types.StringParamType):
    envvar_list_splitter = "\n"  # a title has spaces


def options(*names: str) -> Callable[[F], F]:
    """Add these settings to a command. One that is not given arrives as None, or empty."""

    def decorate(command: F) -> F:
        for name in reversed(names):
            flag = name.replace("_", "-")
            command = click.option(
                f"--{flag}/--no-{flag}" if name in _SWITCHES else f"--{flag}",
                name,
                default=None,
                type=_Lines() if name == "blocked" else None,
                multiple=name in (*_TABLES, "blocked"),
                envvar=f"ALBILICH_{name.upper()}",
                metavar="N" if name in STORED and name not in ("completion", "blocked") else "TEXT",
                help=_ALL[name],
            )(command)
        return command

    return decorate


def _from_file(near: Path | None) -> dict[str, Any]:
    """The working folder's file, else the one beside the problem or the run."""
    paths = [Path("albilich.toml"), *([near.parent / "albilich.toml"] if near else [])]
    path = next((path for path in paths if path.is_file()), None)
    if path is None:
        return {}
    try:
        table = tomllib.loads(read_text(path.read_bytes(), str(path)))
    except tomllib.TOMLDecodeError as error:
        raise AlbilichError(f"{path} is not valid TOML: {error}.") from error
    values = {name.replace("-", "_"): value for name, value in table.items()}
    for name, value in values.items():
        if name not in _ALL:
            raise AlbilichError(
                f"{path} has the unknown setting {name!r}. The settings are {', '.join(_ALL)}."
            )
        texts = value.values() if isinstance(value, dict) else [value]
        if name not in STORED and (
            isinstance(value, dict) != (name in _TABLES) or {*map(type, texts)} - {str}
        ):
            raise AlbilichError(
                f"In {path}, {name} must be {'a table of texts' if name in _TABLES else 'a text'}."
            )
    return values


def _table(name: str, pairs: tuple[str, ...]) -> dict[str, str]:
    if bad := [pair for pair in pairs if "=" not in pair]:
        raise AlbilichError(f"--{name.replace('_', '-')} takes NAME=VALUE, not {bad[0]!r}.")
    return dict(pair.split("=", 1) for pair in pairs)


class Config:
    def __init__(self, given: dict[str, Any], near: Path | None = None) -> None:
        self.values = values = _from_file(near)
        for name in MACHINE.keys() - given.keys():  # any command may need these, flag or no flag
            text = os.environ.get(f"ALBILICH_{name.upper()}", "")
            given = given | {name: tuple(text.split()) if name in _TABLES else text or None}
        for name, value in given.items():
            if name in _TABLES:
                values[name] = values.get(name, {}) | _table(name, value)
            elif value not in (None, ()):
                values[name] = value

    @classmethod
    def of(cls, values: dict[str, Any]) -> "Config":
        """Those that another process has settled. No file or variable is read."""
        config = cls.__new__(cls)
        config.values = values
        return config

    @property
    def stored(self) -> dict[str, Any]:
        """Those that were set, of the settings that a run keeps."""
        stored = {
            name: amount(str(value)) if name in LIMITS else value
            for name, value in self.values.items()
            if name in Settings.__struct_fields__
        }
        if stored.get("parallel") == "auto":
            stored["parallel"] = None
        return stored

    def machine(self, *, brief: bool = False) -> Machine:
        programs = self.values.get("program", {})
        paths = {
            name: str(Path(p).expanduser().absolute()) if "/" in p else p for name, p in programs.items()
        }
        project = self.values.get("lean_project") and str(
            Path(self.values["lean_project"]).expanduser().absolute()
        )
        return Machine(paths, self.values.get("sandbox", "auto"), project, self.values.get("cluster"), brief)


def open_run(path: Path) -> Run:
    """For a command that does one thing and exits."""
    return Run.open(path, machine=Config({}, path).machine(brief=True))
