"""Times lib3mf's reading of a file: lib3mf_read.py MODEL OUT.json"""

import json
import sys
import time
from importlib import import_module, metadata
from pathlib import Path


def main(path: str, out: str) -> None:
    # By name, since it is installed only where the comparison runs.
    model = import_module("lib3mf").get_wrapper().CreateModel()
    start = time.perf_counter()
    model.QueryReader("3mf").ReadFromFile(path)
    elapsed = time.perf_counter() - start
    meshes = model.GetMeshObjects()
    triangles = meshes.GetCurrentMeshObject().GetTriangleCount() if meshes.MoveNext() else 0
    Path(out).write_text(json.dumps({"version": metadata.version("lib3mf"), "ms": elapsed * 1000, "triangles": triangles}))


if __name__ == "__main__":
    main(*sys.argv[1:])
