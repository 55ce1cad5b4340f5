"""Runs of format 2, from scripted workers and a replay. Every later version opens them: never remake them."""

import gzip
import json
from pathlib import Path

import pytest
from bench import Bench, claim
from store.test_format_1 import rows

from albilich import Run
from albilich.kernel import objects as o
from albilich.kernel.numbering import Numbering

FOLDER = Path(__file__).with_name("format-2")
FROZEN = json.loads((FOLDER / "status.json").read_text())


@pytest.mark.parametrize("name", FROZEN)
def test_it_opens_whole_with_its_events_unchanged(name, tmp_path):
    (path := tmp_path / "run.albilich").write_bytes(gzip.decompress((FOLDER / f"{name}.gz").read_bytes()))
    before = rows(path)
    with Run.open(path) as run:
        status, frozen = json.loads(json.dumps(run.status())), FROZEN[name]
        claims = {id: {key: now[key] for key in frozen["claims"][id]} for id, now in status["claims"].items()}
        assert {key: status[key] for key in frozen} | {"claims": claims} == frozen
        assert run.check()["outcome"] == frozen["outcome"]
        assert before[-1][3].encode() in run.report("md")
        assert rows(path) == before
        run.steer("budget", text="tasks=777")
        assert (run.directions()[0].action, run.directions()[0].text) == ("budget", "max_tasks=777")


def test_a_name_that_was_free_in_format_2_stays_free(tmp_path):
    class Novelty(o.Object, frozen=True):
        pass

    bench = Bench(tmp_path / "run.albilich")
    bench.add(claims=[*map(claim, ["novelty-1", "novelty-3", "amendment-1", "question-2"])])
    number = Numbering(bench.state)
    assert [number(Novelty), number(Novelty)] == ["novelty-2", "novelty-4"]
