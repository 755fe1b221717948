"""How raypick and each peer do each piece of work. Every call is one run, and gives named figures."""

import csv
import json
import os
import re
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

from process import Failed, Finished, run

HERE = Path(__file__).resolve().parent
# Straight down onto the blob, and onto the city's first house.
RAY = "0.1,5,0.2,0,-1,0"
WIDTH, HEIGHT = 1280, 800

Figures = dict[str, float]


def printed(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def cast_figures(stats: Figures, hits: float) -> Figures:
    rays = stats["rays"]
    return {"build_ms": stats["build_ms"], "ray_us": stats["cast_ms"] * 1000 / rays, "hits": hits, "lost": rays - hits}


def picture_figures(finished: Finished, picture: Path) -> Figures:
    if not picture.exists() or picture.read_bytes()[16:24] != struct.pack(">II", WIDTH, HEIGHT):
        raise Failed(f"{picture.name} is not a PNG of {WIDTH}x{HEIGHT}\n{finished.errors}".strip())
    picture.unlink()
    return {"ms": finished.wall_ms, "mb": finished.peak_mb}


def check_figures(program: str, found: Figures, ms: float, finished: Finished) -> Figures:
    if (found["shells"], found["boundary_edges"]) != (1, 0):
        raise Failed(f"{program} did not find one closed shell: {found}")
    return {"ms": ms, "mb": finished.peak_mb}


@dataclass
class Raypick:
    binary: Path
    scratch: Path

    @property
    def name(self) -> str:
        return printed(self.binary, "--version").strip()

    def cast(self, model: Path, rays: Path, *, one_thread: bool) -> Figures:
        # To rayon, zero means every core.
        threads = {"RAYON_NUM_THREADS": "1" if one_thread else "0"}
        finished, hits = self._pick([model, "--rays", rays, "--stats"], threads)
        return cast_figures(json.loads(finished.errors.splitlines()[-1]), hits)

    def first_pick(self, model: Path) -> Figures:
        finished, hits = self._pick([model, "--ray", RAY], {})
        if hits != 1:
            raise Failed(f"raypick's ray missed {model}")
        return {"ms": finished.wall_ms, "mb": finished.peak_mb}

    def first_picture(self, model: Path) -> Figures:
        picture = self.scratch / "raypick.png"
        finished = run([self.binary, "render", model, "-o", picture, "--size", f"{WIDTH}x{HEIGHT}"])
        return picture_figures(finished, picture)

    def check(self, model: Path) -> Figures:
        path = self.scratch / "check.json"
        finished = run([self.binary, "check", model, "--json"], path)
        (mesh,) = json.loads(path.read_text())["meshes"]
        return check_figures("raypick", mesh, finished.wall_ms, finished)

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

    def cast(self, model: Path, rays: Path) -> Figures:
        run([self.program, model, rays], self.result)
        stats = json.loads(self.result.read_text())
        self.name = f"Embree {stats['version']}"
        return cast_figures(stats, stats["hits"])


@dataclass
class Blender:
    python: Path
    scratch: Path
    name: str = "Blender"

    def first_pick(self, model: Path) -> Figures:
        path = self.scratch / "blender.json"
        finished = run([self.python, HERE / "blender_pick.py", model, RAY, path])
        result = json.loads(path.read_text())
        if not result["hit"]:
            raise Failed(f"Blender's ray missed {model}")
        self.name = f"Blender {result['version']}"
        return {"ms": result["ms"], "mb": finished.peak_mb}


@dataclass
class MeshLab:
    python: Path
    scratch: Path
    name: str = "MeshLab"

    def check(self, model: Path) -> Figures:
        path = self.scratch / "meshlab.json"
        finished = run([self.python, HERE / "meshlab_check.py", model, path])
        result = json.loads(path.read_text())
        self.name = f"PyMeshLab {result['version']}"
        return check_figures(self.name, result, result["ms"], finished)


class F3D:
    def __init__(self, binary: Path, display: dict[str, str], scratch: Path) -> None:
        self.binary, self.display, self.picture = binary, display, scratch / "f3d.png"
        usage = printed(binary, "--help")
        version = re.search(r"\d+\.\d+\.\d+", printed(binary, "--version"))
        self.name = f"F3D {version[0]}" if version else "F3D"
        # A packaged configuration adds a grid and effects, which raypick doesn't draw either.
        self.no_configuration = "--no-config" if "--no-config" in usage else "--dry-run"

    def first_picture(self, model: Path) -> Figures:
        options = [self.no_configuration, f"--resolution={WIDTH},{HEIGHT}", f"--output={self.picture}"]
        return picture_figures(run([self.binary, model, *options], env=self.display), self.picture)
