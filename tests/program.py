"""Running the real command line."""

import json
import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "albilich"]


def albilich(*arguments, cwd=None, stdin="", env=None, code=0):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], cwd=cwd, input=stdin, env=os.environ | (env or {}),
        capture_output=True, encoding="utf-8", check=False, timeout=300,
    )  # fmt: skip
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def as_json(*arguments, **options):
    return json.loads(albilich(*arguments, "--json", **options).stdout)
