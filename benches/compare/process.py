"""Runs a program, and measures it from outside."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


class Failed(Exception):
    """A program failed, or didn't do the work that it was timed for."""


@dataclass(frozen=True)
class Finished:
    wall_ms: float
    peak_mb: float
    errors: str


def run(command: Sequence[str | Path], output: Path | None = None, env: Mapping[str, str] | None = None) -> Finished:
    """Standard output goes to `output`, and `env` adds to the environment.

    Linux starts a child's peak memory at its parent's, so this process must never hold much.
    """
    with open(output or os.devnull, "wb") as out, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=out, stderr=errors, env={**os.environ, **(env or {})}
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall_ms = (time.perf_counter() - start) * 1000
        child.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        text = errors.read().decode(errors="replace")
    if child.returncode != 0:
        raise Failed(f"{shlex.join(map(str, command))} ended with status {child.returncode}\n{text[-2000:]}".strip())
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Finished(wall_ms, peak_bytes / 1e6, text)
