"""Times MeshLab's topological measures and its self-intersection filter on a model: meshlab_check.py MODEL OUT.json"""

import json
import sys
import time
from importlib import import_module, metadata
from pathlib import Path


def main(model: str, out: str) -> None:
    # By name, since it has no types and is installed only where the comparison runs.
    meshes = import_module("pymeshlab").MeshSet()
    meshes.load_new_mesh(model)
    start = time.perf_counter()
    measures = meshes.get_topological_measures()
    meshes.compute_selection_by_self_intersections_per_face()
    elapsed = time.perf_counter() - start
    result = {
        "version": metadata.version("pymeshlab"),
        "ms": elapsed * 1000,
        "shells": measures["connected_components_number"],
        "boundary_edges": measures["boundary_edges"],
    }
    Path(out).write_text(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
