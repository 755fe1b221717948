#!/usr/bin/env python3
"""Runs raypick beside Embree, Blender, F3D and MeshLab, and prints a Markdown table. See README.md in this folder."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import table
from process import Failed, run, virtual_display
from programs import F3D, HERE, Blender, Embree, MeshLab, Raypick
from works import BLOBS, WORKS, Bench

ROOT = HERE.parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).absolute()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add, env = parser.add_argument, os.environ.get
    add("--inputs", type=Path, metavar="FOLDER", help="where the inputs are; missing ones are made")
    add("--large", action="store_true", help="also measure ten times the triangles")
    add("--large-inputs", type=Path, metavar="FOLDER", help="the same as --inputs, for --large")
    add("--millions", type=float, default=1, metavar="M", help="triangles of a blob that is made (default: 1)")
    add("--only", metavar="WORK,...", help=f"some of: {', '.join(WORKS)}")
    add("--runs", type=int, default=5, metavar="N", help="runs that each median is taken from (default: 5)")
    add("--binary", type=Path, metavar="PATH", help="the raypick to measure (default: build the release)")
    add("--embree", type=Path, default=env("EMBREE_PREFIX"), metavar="PREFIX", help="Embree 4's include/ and lib/")
    add("--blender", type=Path, default=env("BLENDER_PYTHON"), metavar="PYTHON", help="a Python that has bpy")
    add("--f3d", type=Path, default=env("F3D") or shutil.which("f3d"), metavar="PATH", help="default: f3d on PATH")
    add("--meshlab", type=Path, default=env("MESHLAB_PYTHON"), metavar="PYTHON", help="a Python that has pymeshlab")
    args = parser.parse_args()

    args.works = args.only.split(",") if args.only else [work for work in WORKS if work != "scale"]
    if args.large and "scale" not in args.works:
        args.works.append("scale")
    if unknown := [work for work in args.works if work not in WORKS]:
        parser.error(f"--only takes {', '.join(WORKS)}, not {unknown[0]!r}")
    if args.runs < 1 or not args.millions > 0:
        parser.error("--runs and --millions must be above zero")
    args.inputs = args.inputs or TARGET / "compare" / f"{args.millions:g}M"
    args.large_inputs = args.large_inputs or TARGET / "compare" / f"{10 * args.millions:g}M"
    return args


def provide_inputs(folder: Path, millions: float, names: list[str]) -> None:
    if missing := [name for name in names if not (folder / name).exists()]:
        print(f"making {', '.join(missing)} in {folder} ...", file=sys.stderr)
        # In a process of its own, or its memory would count towards every program's peak.
        run([sys.executable, HERE / "make_inputs.py", folder, str(millions), *missing])
    # Into the page cache, so that whoever goes first doesn't pay for the disk.
    for name in names:
        with (folder / name).open("rb") as file:
            while file.read(1 << 20):
                pass


def build_release() -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked", "--manifest-path", ROOT / "Cargo.toml"], check=True)
    return TARGET / "release" / "raypick"


def start_f3d(binary: Path, scratch: Path, cleanup: ExitStack) -> F3D:
    # A real display comes first: under Xvfb F3D would draw in software while raypick had the GPU.
    if sys.platform != "linux" or os.environ.get("DISPLAY"):
        return F3D(binary, {}, scratch)
    if not shutil.which("Xvfb"):
        raise Failed("F3D needs a display: set DISPLAY, or install Xvfb")
    return F3D(binary, {"DISPLAY": cleanup.enter_context(virtual_display())}, scratch)


def compare(args: argparse.Namespace, cleanup: ExitStack) -> None:
    works = set(args.works)
    scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="raypick-compare-")))
    ours = Raypick((args.binary or build_release()).absolute(), scratch)
    embree = Embree(args.embree.absolute(), scratch) if args.embree and works & {"cast", "build"} else None
    blender = Blender(args.blender, scratch) if args.blender and works & {"pick", "city"} else None
    f3d = start_f3d(args.f3d, scratch, cleanup) if args.f3d and "picture" in works else None
    meshlab = MeshLab(args.meshlab, scratch) if args.meshlab and "check" in works else None
    provide_inputs(args.inputs, args.millions, sorted({name for work in works for name in WORKS[work][1]}))
    if "scale" in works:
        provide_inputs(args.large_inputs, 10 * args.millions, BLOBS)

    bench = Bench(args.inputs, args.large_inputs, scratch, args.runs, ours, embree, blender, f3d, meshlab)
    rows: list[table.Row] = []
    try:
        for work in args.works:
            for row in WORKS[work][0](bench):
                rows.append(row)
    finally:
        # What was measured before a failure or Ctrl+C is still printed.
        if rows:
            names = ", ".join(program.name for program in (ours, embree, blender, f3d, meshlab) if program)
            print(table.HEADER, *rows, "", f"{names}. {table.machine()}. Median of {args.runs}.", sep="\n")


if __name__ == "__main__":
    try:
        with ExitStack() as stack:
            compare(parse_arguments(), stack)
    except (Failed, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
