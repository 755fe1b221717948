#!/usr/bin/env python3
"""Makes every glTF in a folder smaller with raypick and with glTF-Transform, and prints a Markdown table of the sizes."""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
PEER = Path(os.environ.get("CARGO_TARGET_DIR", HERE.parent.parent / "target")).absolute() / "gltf-transform"
MOST_RATIO = 1.1
# glTF-Transform spells the JSON anew, with shorter transforms, where raypick leaves it alone. That shows in tiny files.
SPELLING_BYTES = 2000

# Each comes after merging and pruning. shrink.mjs has the same.
STEPS = {
    "merge and prune": [],
    "Draco": ["--compress", "draco"],
    "meshopt": ["--compress", "meshopt"],
    "256 pixels": ["--max-texture", "256"],
    "WebP": ["--encode-images", "webp", "80"],
    "JPEG": ["--encode-images", "jpeg", "80"],
}
OF_IMAGES = ("256 pixels", "WebP", "JPEG")


@dataclass(frozen=True)
class Sizes:
    model: str
    source: int
    ours: int
    # None if glTF-Transform failed, or gave another shape.
    theirs: int | None

    @property
    def ratio(self) -> float:
        return self.ours / (self.theirs or math.inf)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def describe(binary: Path, model: Path) -> tuple[float, int, int]:
    """Its area, its number of images, and its bytes with those of its side files."""
    info = json.loads(output_of(binary, "info", model, "--json", "--size"))
    return info["area"], len(info["images"]), info["size"]["bytes"]


def measure(binary: Path, step: str, model: Path) -> Sizes:
    area, _, source = describe(binary, model)
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch, "ours.glb"), Path(scratch, "theirs.glb")
        output_of(binary, "edit", model, "-o", ours, "--embed", "--merge-duplicates", "--prune", *STEPS[step])
        if not math.isclose(describe(binary, ours)[0], area, rel_tol=0.02):
            sys.exit(f"error: {step} changed the area of {model}")
        try:
            output_of("node", PEER / "shrink.mjs", step, model, theirs)
            is_whole = math.isclose(describe(binary, theirs)[0], area, rel_tol=0.02)
        except subprocess.CalledProcessError:
            is_whole = False
        return Sizes(model.name, source, ours.stat().st_size, theirs.stat().st_size if is_whole else None)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the raypick to measure")
    parser.add_argument("models", type=Path, help="a folder, which is searched for .gltf and .glb files")
    parser.add_argument("--each", action="store_true", help="also print a row for each file")
    args = parser.parse_args()
    shutil.copytree(HERE / "gltf-transform", PEER, dirs_exist_ok=True)
    subprocess.run(["npm", "install", "--silent", "--ignore-scripts"], cwd=PEER, check=True)
    binary = args.binary.resolve()
    models = sorted(path for path in args.models.rglob("*") if path.suffix.lower() in (".gltf", ".glb"))
    with_images = [model for model in models if describe(binary, model)[1]]
    print("| step | files | before, kB | raypick, kB | glTF-Transform, kB | ratio | highest ratio |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | --- |")
    notes, is_small = [], True
    for step in STEPS:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            measured = list(pool.map(partial(measure, binary, step), with_images if step in OF_IMAGES else models))
        notes += [f"{step}: glTF-Transform fails on {each.model}" for each in measured if each.theirs is None]
        compared = [each for each in measured if each.theirs]
        for rows in [compared, *([each] for each in compared if args.each)] if compared else []:
            worst = max(rows, key=lambda each: each.ratio)
            source, ours, theirs = (sum(column) for column in zip(*((r.source, r.ours, r.theirs or 0) for r in rows)))
            sizes = " | ".join(f"{size / 1000:,.1f}" for size in (source, ours, theirs))
            print(f"| {step} | {len(rows)} | {sizes} | {ours / theirs:.2f} | {worst.ratio:.2f} (`{worst.model}`) |")
        is_small &= all(each.ratio <= MOST_RATIO or each.ours - (each.theirs or 0) <= SPELLING_BYTES for each in compared)
    print("", *notes, sep="\n")
    return 0 if is_small else 1


if __name__ == "__main__":
    sys.exit(main())
