"""How raypick and each peer do each piece of work. Every call is one run, and gives named figures."""

import csv
import json
import os
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from process import Failed, Finished, run

HERE = Path(__file__).resolve().parent
# Straight down onto the blob, and onto the city's first house.
RAY = "0.1,5,0.2,0,-1,0"
WIDTH, HEIGHT = 1280, 800
POSES = 60

Figures = dict[str, float]


def printed(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def cast_figures(stats: Figures, hits: float) -> Figures:
    rays = stats["rays"]
    return {"build_ms": stats["build_ms"], "ray_us": stats["cast_ms"] * 1000 / rays, "hits": hits, "lost": rays - hits}


def cost(finished: Finished) -> Figures:
    return {"ms": finished.wall_ms, "mb": finished.peak_mb}


def require_picture(picture: Path) -> None:
    if not picture.exists() or picture.read_bytes()[16:24] != struct.pack(">II", WIDTH, HEIGHT):
        raise Failed(f"{picture.name} is not a PNG of {WIDTH}x{HEIGHT}")
    picture.unlink()


def require_closed_shell(program: str, found: Figures) -> None:
    if (found["shells"], found["boundary_edges"]) != (1, 0):
        raise Failed(f"{program} did not find one closed shell: {found}")


@dataclass
class Raypick:
    binary: Path
    scratch: Path

    @property
    def name(self) -> str:
        return printed(self.binary, "--version").strip()

    def cast(self, model: Path, rays: Path, *flags: str, one_thread: bool) -> Figures:
        # To rayon, zero means every core.
        threads = {"RAYON_NUM_THREADS": "1" if one_thread else "0"}
        finished, hits = self._pick([model, "--rays", rays, "--stats", *flags], threads)
        return cast_figures(json.loads(finished.errors.splitlines()[-1]), hits) | cost(finished)

    def first_pick(self, model: Path) -> Figures:
        finished, hits = self._pick([model, "--ray", RAY], {})
        if hits != 1:
            raise Failed(f"raypick's ray missed {model}")
        return cost(finished)

    def whole(self, *arguments: str | Path) -> Figures:
        return cost(run([self.binary, *arguments]))

    def log_poses(self, dancer: Path) -> Path:
        """One hit in each of many poses."""
        log, pick = self.scratch / "poses.jsonl", ["pick", dancer, "--ray", "0.4,0.6,5,0,0,-1", "--json"]
        times = (str(2 * step / POSES) for step in range(POSES))
        log.write_text("".join(printed(self.binary, *pick, "--animation", "bow", "--time", time) for time in times))
        return log

    def first_picture(self, model: Path) -> Figures:
        picture = self.scratch / "raypick.png"
        finished = run([self.binary, "render", model, "-o", picture, "--size", f"{WIDTH}x{HEIGHT}"])
        require_picture(picture)
        return cost(finished)

    def check(self, model: Path) -> Figures:
        path = self.scratch / "check.json"
        finished = run([self.binary, "check", model, "--json"], path)
        (mesh,) = json.loads(path.read_text())["meshes"]
        require_closed_shell("raypick", mesh)
        return cost(finished)

    def _pick(self, arguments: list[str | Path], env: dict[str, str]) -> tuple[Finished, int]:
        table = self.scratch / "hits.csv"
        finished = run([self.binary, "pick", *arguments, "--csv"], table, env)
        with table.open(newline="") as rows:
            return finished, sum(row["node"] != "" for row in csv.DictReader(rows))


class Embree:
    def __init__(self, prefix: Path, scratch: Path) -> None:
        self.name = "Embree"
        self.program, self.result = scratch / "embree_cast", scratch / "embree.json"
        search = [f"-I{prefix / 'include'}"]
        for folder in prefix / "lib", prefix / "lib64":
            search += [f"-L{folder}", f"-Wl,-rpath,{folder}"]
        run([os.environ.get("CC", "cc"), "-O2", HERE / "embree_cast.c", "-o", self.program, *search, "-lembree4"])

    def cast(self, model: Path, rays: Path, width: int = 1) -> Figures:
        """`width` rays make a packet."""
        run([self.program, model, rays, str(width)], self.result)
        stats = json.loads(self.result.read_text())
        self.name = f"Embree {stats['version']}"
        return cast_figures(stats, stats["hits"])


@dataclass
class PythonPeer:
    """One that is driven by a script of this folder, which times it from within."""

    python: Path
    scratch: Path
    title: ClassVar[str]
    version: str = ""

    @property
    def name(self) -> str:
        return f"{self.title} {self.version}".strip()

    def _script(self, script: str, *arguments: str | Path) -> tuple[dict[str, Any], Figures]:
        path = self.scratch / "result.json"
        finished = run([self.python, HERE / script, *arguments, path])
        result = json.loads(path.read_text())
        self.version = result["version"]
        return result, {"ms": result["ms"], "mb": finished.peak_mb}


class Blender(PythonPeer):
    title = "Blender"

    def first_pick(self, model: Path) -> Figures:
        result, figures = self._script("blender_pick.py", model, RAY)
        if not result["hit"]:
            raise Failed(f"Blender's ray missed {model}")
        return figures

    def replay(self, model: Path, log: Path) -> Figures:
        result, figures = self._script("blender_poses.py", model, log)
        if result["agreeing"] != POSES:
            raise Failed(f"Blender found only {result['agreeing']} of the {POSES} logged hits")
        return figures


class Lib3mf(PythonPeer):
    title = "lib3mf"

    def read(self, model: Path) -> Figures:
        result, figures = self._script("lib3mf_read.py", model)
        if not result["triangles"]:
            raise Failed(f"lib3mf found no triangles in {model}")
        return figures


class MeshLab(PythonPeer):
    title = "PyMeshLab"

    def check(self, model: Path) -> Figures:
        result, figures = self._script("meshlab_check.py", model)
        require_closed_shell(self.name, result)
        return figures


class F3D(PythonPeer):
    title = "F3D"

    def first_picture(self, model: Path) -> Figures:
        picture = self.scratch / "f3d.png"
        _, figures = self._script("f3d_picture.py", model, str(WIDTH), str(HEIGHT), picture)
        require_picture(picture)
        return figures
