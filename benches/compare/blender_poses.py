"""Times Blender's casting of a hit log's rays, each in its pose: blender_poses.py MODEL LOG.jsonl OUT.json"""

import json
import math
import sys
import time
from importlib import import_module
from pathlib import Path


def z_up(vector: list[float]) -> tuple[float, float, float]:
    return vector[0], -vector[2], vector[1]


def main(model: str, log: str, out: str) -> None:
    # By name, since it is installed only where the comparison runs.
    bpy = import_module("bpy")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    # Without the ball that would stand for each bone, and that a ray could hit.
    bpy.ops.import_scene.gltf(filepath=model, disable_bone_shape=True)
    scene, records = bpy.context.scene, [json.loads(line) for line in Path(log).read_text().splitlines()]
    agreeing, start = 0, time.perf_counter()
    for record in records:
        part, frame = math.modf(record["pose"]["time"] * scene.render.fps)
        scene.frame_set(int(frame), subframe=part)
        origin, direction = z_up(record["ray"]["origin"]), z_up(record["ray"]["direction"])
        hit, point, *_ = scene.ray_cast(bpy.context.evaluated_depsgraph_get(), origin, direction)
        agreeing += hit and math.dist(point, z_up(record["hits"][0]["point"])) < 1e-3
    elapsed = time.perf_counter() - start
    Path(out).write_text(json.dumps({"version": bpy.app.version_string, "ms": elapsed * 1000, "agreeing": agreeing}))


if __name__ == "__main__":
    main(*sys.argv[1:])
