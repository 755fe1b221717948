"""The results as a Markdown table."""

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path

HEADER = "| work | unit | raypick | peer | its figure | raypick ÷ peer |\n| --- | --- | ---: | --- | ---: | ---: |"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


@dataclass(frozen=True)
class Row:
    work: str
    unit: str
    ours: float
    peer: str
    theirs: float | None

    def __str__(self) -> str:
        theirs = "not installed" if self.theirs is None else figure(self.theirs)
        return f"| {self.work} | {self.unit} | {figure(self.ours)} | {self.peer} | {theirs} | {self.ratio()} |"

    def ratio(self) -> str:
        if not self.theirs:
            return ""
        ratio = self.ours / self.theirs
        return figure(ratio) + (f" (1/{figure(1 / ratio)})" if 0 < ratio <= 0.5 else "")


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"^model name\s*: (.*)", cpuinfo.read_text(), re.MULTILINE) if cpuinfo.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return f"{cores} cores of {model[1] if model else platform.machine()}, {platform.system()}"
