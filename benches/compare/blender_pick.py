"""Imports a model into Blender and casts one ray. Run by a Python that has bpy.

    blender_pick.py MODEL OX,OY,OZ,DX,DY,DZ RESULT.json

The result goes to a file because Blender logs to standard output.
"""

import json
import sys
import time
from pathlib import Path

import bpy


def import_model(path: Path) -> None:
    """The glTF and FBX importers always turn Y up into Z up, so the others are told to do the same."""
    if path.suffix == ".glb":
        bpy.ops.import_scene.gltf(filepath=str(path))
    elif path.suffix == ".fbx":
        bpy.ops.wm.fbx_import(filepath=str(path))
    else:
        importer = getattr(bpy.ops.wm, f"{path.suffix[1:]}_import")
        importer(filepath=str(path), forward_axis="NEGATIVE_Z", up_axis="Y")


def main(model: Path, ray: str, result: Path) -> None:
    ox, oy, oz, dx, dy, dz = map(float, ray.split(","))
    origin, direction = (ox, -oz, oy), (dx, -dz, dy)
    bpy.ops.wm.read_factory_settings(use_empty=True)

    start = time.perf_counter()
    import_model(model)
    hit, *_ = bpy.context.scene.ray_cast(bpy.context.evaluated_depsgraph_get(), origin, direction)
    elapsed = time.perf_counter() - start

    result.write_text(json.dumps({"version": bpy.app.version_string, "ms": elapsed * 1000, "hit": hit}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
