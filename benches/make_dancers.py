"""Writes the window benchmark's animated inputs.

    make_dancers.py FOLDER

dancer.glb is one skinned sheet of 100,000 triangles, and crowd.glb is 100 sheets of 5,000. Each sheet has its own chain
of 50 joints, and an animation turns them all.
"""

import json
import math
import struct
import sys
from array import array
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

JOINTS, DANCERS_A_ROW, SPACING = 50, 10, 1.5
COMPONENT_TYPES = {"f": 5126, "I": 5125, "H": 5123}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}


@dataclass
class Glb:
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    binary: bytearray = field(default_factory=bytearray)

    def add(self, table: str, **item: Any) -> int:
        self.tables.setdefault(table, []).append(item)
        return len(self.tables[table]) - 1

    def accessor(self, code: str, kind: str, numbers: list[Any]) -> int:
        stored, width = array(code, numbers), WIDTHS[kind]
        view = self.add("bufferViews", buffer=0, byteOffset=len(self.binary), byteLength=len(stored) * stored.itemsize)
        self.binary += stored.tobytes()
        limits = {pick.__name__: [pick(stored[lane::width]) for lane in range(width)] for pick in (min, max)}
        count = len(stored) // width
        return self.add("accessors", bufferView=view, componentType=COMPONENT_TYPES[code], type=kind, count=count, **limits)

    def to_bytes(self) -> bytes:
        self.add("buffers", byteLength=len(self.binary))
        text = json.dumps({"asset": {"version": "2.0"}, "scene": 0, **self.tables}).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def add_sheet(glb: Glb, triangles: int) -> int:
    """A rippled unit square, each row of which hangs between two joints."""
    cells = round(math.sqrt(triangles / 2))
    positions: list[float] = []
    joints: list[int] = []
    weights: list[float] = []
    corners: list[int] = []
    for row in range(cells + 1):
        below, share = divmod(row / (cells + 1) * (JOINTS - 1), 1)
        for column in range(cells + 1):
            here = row * (cells + 1) + column
            positions += [column / cells, row / cells, 0.02 * math.sin(20 * column / cells)]
            joints += [int(below), int(below) + 1 if share else 0, 0, 0]
            weights += [1 - share, share, 0, 0]
            if row < cells and column < cells:
                corners += [here, here + 1, here + cells + 2, here, here + cells + 2, here + cells + 1]
    attributes = {
        "POSITION": glb.accessor("f", "VEC3", positions),
        "JOINTS_0": glb.accessor("H", "VEC4", joints),
        "WEIGHTS_0": glb.accessor("f", "VEC4", weights),
    }
    return glb.add("meshes", primitives=[{"attributes": attributes, "indices": glb.accessor("I", "SCALAR", corners)}])


def dancers(count: int, triangles: int) -> bytes:
    glb = Glb()
    sheet = add_sheet(glb, triangles)
    roots: list[int] = []
    channels: list[dict[str, Any]] = []
    for dancer in range(count):
        chain = [glb.add("nodes") for _ in range(JOINTS)]
        for joint, child in pairwise(chain):
            glb.tables["nodes"][joint]["children"] = [child]
        row, column = divmod(dancer, DANCERS_A_ROW)
        glb.tables["nodes"][chain[0]]["translation"] = [column * SPACING, row * SPACING, 0]
        roots += [chain[0], glb.add("nodes", name=f"dancer {dancer}", mesh=sheet, skin=glb.add("skins", joints=chain))]
        channels += [{"sampler": 0, "target": {"node": joint, "path": "rotation"}} for joint in chain]
    turns = [number for half in (0, 0.005, 0) for number in (math.sin(half), 0, 0, math.cos(half))]
    sampler = {"input": glb.accessor("f", "SCALAR", [0, 1, 2]), "output": glb.accessor("f", "VEC4", turns)}
    glb.add("animations", name="bow", samplers=[sampler], channels=channels)
    glb.add("scenes", nodes=roots)
    return glb.to_bytes()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "dancer.glb").write_bytes(dancers(1, 100_000))
    (folder / "crowd.glb").write_bytes(dancers(100, 5_000))
