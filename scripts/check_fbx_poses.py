"""Compares the poses of FBX files, once raypick has made GLBs of them, with those of Blender's own importer.

Usage: PYTHON_WITH_BPY scripts/check_fbx_poses.py BINARY FILE.fbx...

For five frames of each take, it prints how far any vertex is from the other program's nearest, as a share of the model's
size. It fails above a thousandth.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]
from mathutils import Vector, kdtree  # type: ignore[import-not-found]

TOLERANCE = 1e-3


def play_take(take: str) -> tuple[float, float]:
    """Returns its first and last frame."""
    action = next(own for own in bpy.data.actions if own.name.endswith(take))
    for owner in [*bpy.data.objects, *bpy.data.shape_keys]:
        slots = [slot for slot in action.slots if slot.name_display == owner.name]
        if slots:
            data = owner.animation_data_create()
            data.action, data.action_slot = action, slots[0]
    return action.frame_range[0], action.frame_range[1]


def blender_vertices(frame: int) -> list[Any]:
    bpy.context.scene.frame_set(frame)
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [own.evaluated_get(graph) for own in bpy.data.objects if own.type == "MESH"]
    return [own.matrix_world @ vertex.co for own in meshes for vertex in own.data.vertices]


def raypick_vertices(binary: str, glb: Path, animation: int, time: float) -> list[Any]:
    """With Z up, as Blender has them."""
    posed = glb.with_suffix(".xyz")
    pose = ["--animation", str(animation), "--time", str(time)]
    subprocess.run([binary, "convert", glb, posed, *pose], check=True, capture_output=True)
    rows = [line.split()[:3] for line in posed.read_text().splitlines() if not line.startswith("//")]
    return [Vector((float(x), -float(z), float(y))) for x, y, z in rows]


def farthest(points: list[Any], others: list[Any]) -> float:
    tree = kdtree.KDTree(len(others))
    for index, other in enumerate(others):
        tree.insert(other, index)
    tree.balance()
    return float(max(tree.find(point)[2] for point in points))


def agrees(binary: str, file: Path, folder: Path) -> bool:
    glb = folder / "model.glb"
    subprocess.run([binary, "convert", file, glb], check=True, capture_output=True)
    info = json.loads(subprocess.run([binary, "info", glb, "--json"], check=True, capture_output=True).stdout)
    worst = 0.0
    for animation in info["animations"]:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        # The older importer, which is written in Python, ignores a joint that doesn't inherit its parent's scale.
        bpy.ops.wm.fbx_import(filepath=str(file))
        size = (Vector(info["bounds"]["max"]) - Vector(info["bounds"]["min"])).length
        rate = bpy.context.scene.render.fps / bpy.context.scene.render.fps_base
        first, last = play_take(animation["name"])
        gaps = []
        for frame in sorted({round(first + (last - first) * step / 4) for step in range(5)}):
            theirs = blender_vertices(frame)
            ours = raypick_vertices(binary, glb, animation["animation"], (frame - first) / rate)
            gaps.append(max(farthest(ours, theirs), farthest(theirs, ours)) / size)
        print(f"{file.name}, {animation['name']}: {' '.join(f'{gap:.1e}' for gap in gaps)}")
        worst = max(worst, *gaps)
    return worst <= TOLERANCE


def main() -> int:
    binary, *files = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        results = [agrees(binary, Path(file), Path(folder)) for file in files]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
