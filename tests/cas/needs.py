"""What is absent is skipped, unless ALBILICH_TEST_REQUIRE names it."""

import os
import time
from functools import cache

import pytest

from albilich.cas.runner import Cas


def absent(name, reason):
    if name in os.environ.get("ALBILICH_TEST_REQUIRE", "").replace(" ", "").split(","):
        pytest.fail(f"{name} is required: {reason}")
    pytest.skip(reason)


@cache
def _why_off(sandbox):
    return Cas(sandbox=sandbox).why_off()


def need_sandbox(name):
    if reason := _why_off(name):
        absent(name, reason)


def need_backend(name):
    if name not in Cas().backends():
        absent(name, f"{name} is not installed")
    if reason := _why_off("auto"):
        absent(name, reason)


def eventually(condition):
    deadline = time.monotonic() + 20
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value
