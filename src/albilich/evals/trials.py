"""An evaluation's folder: `runs/ARM/NAME-REPEAT.albilich`, and nothing that tells an answer or a label."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock
from msgspec import Struct
from msgspec.structs import asdict

from albilich.engine.machine import Machine
from albilich.engine.run import Run
from albilich.errors import AlbilichError
from albilich.evals import proofs
from albilich.evals.suites import Item
from albilich.kernel import objects as o
from albilich.kernel.objects import wording
from albilich.planning.settings import parse_settings, settings_of

BASE = "base"
_STEM = re.compile(r"([0-9a-f]{10})-([1-9]\d*)")
_FREE = ("parallel", "lease_minutes", "cas_jobs", "cas_cores", "blocked", "library")


class Trial(Struct, frozen=True):
    """One run: an item, under one arm, for the n-th time."""

    item: Item
    arm: str
    repeat: int
    path: Path


def planned(folder: Path, items: Sequence[Item], arms: Sequence[str], repeats: int) -> list[Trial]:
    """Pairs are adjacent, so that an interrupted evaluation still has pairs. The order tells no label."""
    return [
        Trial(item, arm, repeat, folder / "runs" / arm / f"{item.name}-{repeat}.albilich")
        for repeat in range(1, repeats + 1)
        for item in sorted(items, key=lambda item: item.name)
        for arm in arms
    ]


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("runs/*/*.albilich") if _STEM.fullmatch(path.stem))


def present(folder: Path, items: Sequence[Item]) -> list[Trial]:
    """The runs that are there, in the suite's order."""
    places = {item.name: place for place, item in reversed(list(enumerate(items)))}
    trials = []
    for path in _files(folder):
        name, repeat = path.stem.split("-")
        if name not in places:
            raise AlbilichError(
                f"{path} is not a run of this suite or sample. "
                "Give the suite, --sample, --seed and --exclude that made it, or another --out."
            )
        trials.append(Trial(items[places[name]], path.parent.name, int(repeat), path))
    return sorted(trials, key=lambda t: (t.arm != BASE, t.arm, places[t.item.name], t.repeat))


def require_runs(folder: Path) -> list[Path]:
    if not (files := _files(folder)):
        raise AlbilichError(f"{folder} holds no runs of an evaluation.")
    return files


def problems_in(folder: Path) -> set[str]:
    found = set()
    for path in require_runs(folder):
        with Run.open(path) as run, run.reading() as state:
            found.add(wording(state.the(o.Root, o.ROOT).text))
    return found


def _settings(item: Item, given: Mapping[str, Any]) -> dict[str, Any]:
    parsed, settings = parse_settings(given), dict(given)
    if item.proof is not None:
        settings["reviews_only"] = True
    if parsed.online:  # offline, the list would only tell a worker where the answer is
        settings["blocked"] = (*parsed.blocked, *item.sources)
    return settings


def _require_alike(run: Run, settings: Mapping[str, Any]) -> None:
    """A budget may be raised. Any other change would mix two conditions in one arm."""
    with run.reading() as state:
        old, new = settings_of(state), parse_settings(state.settings | dict(settings))
    for name in settings:
        if getattr(old, name) != getattr(new, name) and not (name.startswith("max_") or name in _FREE):
            raise AlbilichError(
                f"{run.path} began with {name}={getattr(old, name)}, and an arm keeps its settings. "
                "Give those that it began with, add an --arm for the change, or use another --out."
            )


def prepare(trial: Trial, given: Mapping[str, Any], machine: Machine) -> None:
    """Make the run, unless it is there."""
    settings = _settings(trial.item, given)
    trial.path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(trial.path.parents[1] / ".lock"):
        if Run.exists(trial.path):
            with Run.open(trial.path) as run:
                _require_alike(run, settings)
                run.configure(**settings)
            return
        if elder := next(trial.path.parent.glob("*.albilich"), None):
            with Run.open(elder) as run:
                _require_alike(run, asdict(parse_settings(settings)))
        # Under another name until it is whole, so that no worker finds a run without its proof.
        draft = trial.path.with_suffix(".draft")
        draft.unlink(missing_ok=True)
        with Run.create(draft, trial.item.question, machine=machine, **settings) as run:
            if trial.item.proof is not None:
                proofs.enter(run, trial.item)
        draft.replace(trial.path)
