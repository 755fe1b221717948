#!/usr/bin/env python3
"""Runs raypick beside Embree, Blender, F3D, lib3mf and MeshLab, and prints a Markdown table. See README.md here."""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import table
from process import Failed, run
from programs import F3D, HERE, Blender, Embree, Lib3mf, MeshLab, Raypick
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
    add("--earlier", type=Path, metavar="PATH", help="another raypick, whose start is timed beside this one's")
    add("--embree", type=Path, default=env("EMBREE_PREFIX"), metavar="PREFIX", help="Embree 4's include/ and lib/")
    add("--blender", type=Path, default=env("BLENDER_PYTHON"), metavar="PYTHON", help="a Python that has bpy")
    add("--f3d", type=Path, default=env("F3D_PYTHON"), metavar="PYTHON", help="a Python that has f3d")
    add("--lib3mf", type=Path, default=env("LIB3MF_PYTHON"), metavar="PYTHON", help="a Python that has lib3mf")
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
        if shapes := [name for name in missing if "-" in name]:
            run([sys.executable, HERE / "make_shapes.py", folder, *shapes])
        if others := [name for name in missing if name not in shapes]:
            run([sys.executable, HERE / "make_inputs.py", folder, str(millions), *others])
    # Into the page cache, so that whoever goes first doesn't pay for the disk.
    for name in names:
        with (folder / name).open("rb") as file:
            while file.read(1 << 20):
                pass


def build_release() -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked", "--manifest-path", ROOT / "Cargo.toml"], check=True)
    return TARGET / "release" / "raypick"


def compare(args: argparse.Namespace, cleanup: ExitStack) -> None:
    works = set(args.works)
    scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="raypick-compare-")))
    ours = Raypick((args.binary or build_release()).absolute(), scratch)
    embree = Embree(args.embree.absolute(), scratch) if args.embree and works & {"cast", "build"} else None
    blender = Blender(args.blender, scratch) if args.blender and works & {"pick", "city", "poses"} else None
    f3d = F3D(args.f3d, scratch) if args.f3d and "picture" in works else None
    lib3mf = Lib3mf(args.lib3mf, scratch) if args.lib3mf and "pick" in works else None
    meshlab = MeshLab(args.meshlab, scratch) if args.meshlab and "check" in works else None
    provide_inputs(args.inputs, args.millions, sorted({name for work in works for name in WORKS[work][1]}))
    if "scale" in works:
        provide_inputs(args.large_inputs, 10 * args.millions, BLOBS)

    peers = embree, blender, f3d, meshlab, lib3mf
    bench = Bench(args.inputs, args.large_inputs, scratch, args.runs, ours, *peers, args.earlier)
    rows: list[table.Row] = []
    try:
        for work in args.works:
            for row in WORKS[work][0](bench):
                rows.append(row)
    finally:
        # What was measured before a failure or Ctrl+C is still printed.
        if rows:
            names = ", ".join(program.name for program in (ours, *peers) if program)
            print(table.HEADER, *rows, "", f"{names}. {table.machine()}. Median of {args.runs}.", sep="\n")


if __name__ == "__main__":
    try:
        with ExitStack() as stack:
            compare(parse_arguments(), stack)
    except (Failed, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
