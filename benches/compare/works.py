"""What is compared with what, and how the runs are taken."""

import itertools
import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from programs import F3D, Blender, Embree, Figures, Lib3mf, MeshLab, Raypick
from screen import virtual_screen
from table import Row

BLOBS = ["blob.glb", "blob.obj", "blob.stl", "blob.ply"]
PACKETS = [1, 4, 8, 16]
UNITS = {"ms": "ms", "build_ms": "ms", "ray_us": "µs a ray", "mb": "MB", "hits": "rays hit", "lost": "rays lost"}
# Each shape at two sizes, of which the second is ten times the first.
GROWING = [
    ("coincident-10000.glb", "coincident-100000.glb"),
    ("joints-1000.glb", "joints-10000.glb"),
    ("comb-10000.obj", "comb-100000.obj"),
    ("shared-1000.glb", "shared-10000.glb"),
    ("textures-2.glb", "textures-20.glb"),
    ("crowd-10.glb", "crowd-100.glb"),
]
FEWER_COPIES = ("coincident-100.glb", "coincident-1000.glb")
AWKWARD = ["ground-10.glb", "ground-100000.glb", "scattered-100000.glb", "coincident-1000.glb", "rays-1.csv", "rays-100.csv"]

Trial = Callable[[], Figures]


@dataclass
class Bench:
    inputs: Path
    large_inputs: Path
    scratch: Path
    runs: int
    ours: Raypick
    embree: Embree | None
    blender: Blender | None
    f3d: F3D | None
    meshlab: MeshLab | None
    lib3mf: Lib3mf | None
    earlier: Path | None

    def medians(self, work: str, trials: list[Trial]) -> list[Figures]:
        """They take turns, and turns at going first, so that a change of load hits all."""
        print(f"{work} ...", file=sys.stderr)
        sides: list[tuple[Trial, list[Figures]]] = [(trial, []) for trial in trials]
        for number in range(self.runs):
            for trial, runs in reversed(sides) if number % 2 else sides:
                runs.append(trial())
        return [{key: statistics.median(run[key] for run in runs) for key in runs[0]} for _, runs in sides]

    def compare(self, work: str, keys: list[str], ours: Trial, theirs: Trial | None, peer: str) -> Iterator[Row]:
        """A row for each key."""
        own, *others = self.medians(work, [ours, theirs] if theirs else [ours])
        for key in keys:
            yield Row(work, UNITS[key], own[key], peer, others[0][key] if others else None)

    def beside_embree(self, work: str, keys: list[str], rays: Path, widths: list[int], *, one_thread: bool) -> Iterator[Row]:
        """With the width of packet that does best by the first key."""
        ours = partial(self.ours.cast, self.inputs / "blob.glb", rays, one_thread=one_thread)
        # The same triangles, in the format that is simplest to read in C.
        theirs = [partial(self.embree.cast, self.inputs / "blob.ply", rays, width) for width in widths if self.embree]
        own, *others = self.medians(work, [ours, *theirs])
        best, width = min(zip(others, widths), key=lambda pair: pair[0][keys[0]], default=({}, 1))
        for key in keys:
            yield Row(work, UNITS[key], own[key], "Embree" if width == 1 else f"Embree, packets of {width}", best.get(key))

    def beside_blender(self, name: str) -> Iterator[Row]:
        model = self.inputs / name
        theirs = partial(self.blender.first_pick, model) if self.blender else None
        ours = partial(self.ours.first_pick, model)
        return self.compare(f"first pick, `{name}`", ["ms", "mb"], ours, theirs, "Blender")

    def few_rays(self) -> Path:
        """Enough that raypick builds its trees, and few enough to take no time."""
        path = self.scratch / "few.csv"
        with (self.inputs / "rays.csv").open() as rays:
            path.write_text("".join(itertools.islice(rays, 1000)))
        return path


def cast(bench: Bench) -> Iterator[Row]:
    rays, seams = bench.inputs / "rays.csv", bench.inputs / "seams.csv"
    yield from bench.beside_embree("nearest hit, `rays.csv`, one thread", ["ray_us", "hits"], rays, PACKETS, one_thread=True)
    yield from bench.beside_embree("nearest hit, `seams.csv`", ["lost"], seams, PACKETS, one_thread=False)


def build(bench: Bench) -> Iterator[Row]:
    return bench.beside_embree("tree of `blob`, all cores", ["build_ms"], bench.few_rays(), [1], one_thread=False)


def pick(bench: Bench) -> Iterator[Row]:
    for name in [*BLOBS, "blob.fbx"]:
        yield from bench.beside_blender(name)
    model = bench.inputs / "blob.3mf"
    theirs = partial(bench.lib3mf.read, model) if bench.lib3mf else None
    yield from bench.compare("first pick, `blob.3mf`", ["ms", "mb"], partial(bench.ours.first_pick, model), theirs, "lib3mf")


def city(bench: Bench) -> Iterator[Row]:
    return bench.beside_blender("city.glb")


def picture(bench: Bench) -> Iterator[Row]:
    for name in BLOBS:
        model = bench.inputs / name
        theirs = partial(bench.f3d.first_picture, model) if bench.f3d else None
        ours = partial(bench.ours.first_picture, model)
        yield from bench.compare(f"first picture, `{name}`", ["ms", "mb"], ours, theirs, "F3D")


def check(bench: Bench) -> Iterator[Row]:
    model = bench.inputs / "blob.ply"
    theirs = partial(bench.meshlab.check, model) if bench.meshlab else None
    return bench.compare("whole check, `blob.ply`", ["ms", "mb"], partial(bench.ours.check, model), theirs, "MeshLab")


def poses(bench: Bench) -> Iterator[Row]:
    model = bench.inputs / "dancer-100000.glb"
    log = bench.ours.log_poses(model)
    theirs = partial(bench.blender.replay, model, log) if bench.blender else None
    ours = partial(bench.ours.whole, "replay", model, log)
    return bench.compare("a ray in each of 60 poses, `dancer 100000`", ["ms"], ours, theirs, "Blender")


def awkward(bench: Bench) -> Iterator[Row]:
    def rays_at(model: str, side: int, *flags: str) -> Trial:
        return partial(bench.ours.cast, bench.inputs / model, bench.inputs / f"rays-{side}.csv", *flags, one_thread=True)

    wide, narrow = rays_at("ground-100000.glb", 1), rays_at("ground-10.glb", 1)
    yield from bench.compare("a ray, `ground 100000`", ["ray_us", "hits"], wide, narrow, "raypick, `ground 10`")
    in_mode = partial(rays_at, "scattered-100000.glb", 100, "--mode")
    for mode in "sphere", "volume":
        work = f"{mode.title()} mode, `scattered 100000`"
        yield from bench.compare(work, ["ray_us", "ms"], in_mode(mode), in_mode("box"), "raypick, Box mode")
    listing = partial(bench.ours.whole, "pick", bench.inputs / "coincident-1000.glb", "--rays", bench.inputs / "rays-1.csv")
    for form in "--csv", "--json":
        work = f"`--all {form}`, `coincident 1000`"
        yield from bench.compare(work, ["ms", "mb"], partial(listing, "--all", form), partial(listing, form), "raypick, nearest")


def growth(bench: Bench) -> Iterator[Row]:
    commands: dict[str, list[str | Path]] = {
        "pick": ["--ray", "0.25,0.05,5,0,0,-1", "--all"],
        "check": [],
        "render": ["-o", bench.scratch / "shape.png"],
        "convert": [bench.scratch / "shape.glb"],
    }
    for sizes, (command, flags) in itertools.product(GROWING, commands.items()):
        if command == "render" and sizes[0].startswith("coincident"):
            # Each copy covers much of the picture, which takes a driver in software minutes for so many.
            sizes = FEWER_COPIES
        small, large = (partial(bench.ours.whole, command, bench.inputs / name, *flags) for name in sizes)
        work = f"`{command}`, `{Path(sizes[1]).stem.replace('-', ' ')}`"
        yield from bench.compare(work, ["ms"], large, small, "raypick, a tenth")


def start(bench: Bench) -> Iterator[Row]:
    with virtual_screen() as screen:

        def opening(binary: Path) -> Trial:
            return lambda: {"ms": screen.ms_until_scene(binary, bench.scratch)}

        theirs = opening(bench.earlier) if bench.earlier else None
        yield from bench.compare("start to the demo on screen", ["ms"], opening(bench.ours.binary), theirs, "raypick, earlier")


def scale(bench: Bench) -> Iterator[Row]:
    def tenfold(work: str, keys: list[str], trial: Callable[[Path], Figures], name: str) -> Iterator[Row]:
        large, small = partial(trial, bench.large_inputs / name), partial(trial, bench.inputs / name)
        return bench.compare(f"ten times the triangles: {work}", keys, large, small, "raypick, a tenth")

    tree = partial(bench.ours.cast, rays=bench.few_rays(), one_thread=False)
    yield from tenfold("tree", ["build_ms"], tree, "blob.glb")
    for work, trial in ("first pick", bench.ours.first_pick), ("first picture", bench.ours.first_picture):
        for name in BLOBS:
            yield from tenfold(f"{work}, `{name}`", ["ms", "mb"], trial, name)


# Each piece of work, and the inputs that it reads.
WORKS: dict[str, tuple[Callable[[Bench], Iterator[Row]], list[str]]] = {
    "cast": (cast, ["blob.glb", "blob.ply", "rays.csv", "seams.csv"]),
    "build": (build, ["blob.glb", "blob.ply", "rays.csv"]),
    "pick": (pick, [*BLOBS, "blob.fbx", "blob.3mf"]),
    "city": (city, ["city.glb"]),
    "picture": (picture, BLOBS),
    "check": (check, ["blob.ply"]),
    "poses": (poses, ["dancer-100000.glb"]),
    "awkward": (awkward, AWKWARD),
    "growth": (growth, [name for sizes in (*GROWING, FEWER_COPIES) for name in sizes]),
    "start": (start, []),
    "scale": (scale, [*BLOBS, "rays.csv"]),
}
