"""Times F3D from making its engine to the saved picture: f3d_picture.py MODEL WIDTH HEIGHT PICTURE.png OUT.json"""

import json
import sys
import time
from importlib import import_module, metadata
from pathlib import Path


def main(model: str, width: str, height: str, picture: str, out: str) -> None:
    # By name, since it is installed only where the comparison runs.
    engines = import_module("f3d").Engine
    start = time.perf_counter()
    engines.autoload_plugins()
    engine = engines.create_egl() if sys.platform == "linux" else engines.create(True)
    engine.window.size = (int(width), int(height))
    engine.scene.add(model)
    engine.window.render_to_image().save(picture)
    elapsed = time.perf_counter() - start
    Path(out).write_text(json.dumps({"version": metadata.version("f3d"), "ms": elapsed * 1000}))


if __name__ == "__main__":
    main(*sys.argv[1:])
