"""Writes the inputs of awkward shapes.

    make_shapes.py FOLDER SHAPE-SIZE.ENDING...

README.md describes each shape. The same arguments give the same files.
"""

import json
import math
import random
import struct
import sys
import zlib
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

DANCERS_A_ROW, SPACING, RAYS, TEXTURE_SIDE = 10, 1.5, 10_000, 4096
COMPONENT_TYPES = {"f": 5126, "I": 5125, "H": 5123}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
TRIANGLE: list[float] = [0, 0, 0, 1, 0, 0, 0, 1, 0]


@dataclass
class Glb:
    tables: dict[str, list[Any]] = field(default_factory=dict)
    binary: bytearray = field(default_factory=bytearray)

    def add(self, table: str, **item: Any) -> int:
        self.tables.setdefault(table, []).append(item)
        return len(self.tables[table]) - 1

    def view(self, content: bytes) -> int:
        view = self.add("bufferViews", buffer=0, byteOffset=len(self.binary), byteLength=len(content))
        self.binary += content.ljust(math.ceil(len(content) / 4) * 4, b"\0")
        return view

    def accessor(self, code: str, kind: str, numbers: list[Any]) -> int:
        stored, width = array(code, numbers), WIDTHS[kind]
        view, count = self.view(stored.tobytes()), len(stored) // width
        limits = {pick.__name__: [pick(stored[lane::width]) for lane in range(width)] for pick in (min, max)}
        return self.add("accessors", bufferView=view, componentType=COMPONENT_TYPES[code], type=kind, count=count, **limits)

    def primitive(self, positions: list[float], corners: list[int], **others: int) -> dict[str, Any]:
        attributes = {"POSITION": self.accessor("f", "VEC3", positions), **others}
        return {"attributes": attributes, "indices": self.accessor("I", "SCALAR", corners)}

    def place(self, primitives: list[dict[str, Any]], **node: Any) -> "Glb":
        self.add("nodes", mesh=self.add("meshes", primitives=primitives), **node)
        return self

    def to_bytes(self) -> bytes:
        below = {child for node in self.tables["nodes"] for child in node.get("children", ())}
        self.add("scenes", nodes=sorted(set(range(len(self.tables["nodes"]))) - below))
        self.add("buffers", byteLength=len(self.binary))
        text = json.dumps({"asset": {"version": "2.0"}, "scene": 0, **self.tables}).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def rippled_square(triangles: int) -> tuple[list[float], list[int]]:
    cells = round(math.sqrt(triangles / 2))
    positions: list[float] = []
    corners: list[int] = []
    for row in range(cells + 1):
        for column in range(cells + 1):
            here = row * (cells + 1) + column
            positions += [column / cells, row / cells, 0.02 * math.sin(20 * column / cells)]
            if row < cells and column < cells:
                corners += [here, here + 1, here + cells + 2, here, here + cells + 2, here + cells + 1]
    return positions, corners


def skins(count: int, triangles: int, joints: int, *, moving: bool) -> bytes:
    """Each row of a skin's square hangs between two joints of its own chain."""
    glb, (positions, corners) = Glb(), rippled_square(triangles)
    places: list[int] = []
    weights: list[float] = []
    for height in positions[1::3]:
        below, share = divmod(height * (joints - 1), 1)
        places += [int(below), int(below) + 1 if share else 0, 0, 0]
        weights += [1 - share, share, 0, 0]
    bound = {"JOINTS_0": glb.accessor("H", "VEC4", places), "WEIGHTS_0": glb.accessor("f", "VEC4", weights)}
    sheet = glb.add("meshes", primitives=[glb.primitive(positions, corners, **bound)])
    channels: list[dict[str, Any]] = []
    for dancer in range(count):
        chain = [glb.add("nodes") for _ in range(joints)]
        for joint, child in pairwise(chain):
            glb.tables["nodes"][joint]["children"] = [child]
        row, column = divmod(dancer, DANCERS_A_ROW)
        glb.tables["nodes"][chain[0]]["translation"] = [column * SPACING, row * SPACING, 0]
        glb.add("nodes", name=f"dancer {dancer}", mesh=sheet, skin=glb.add("skins", joints=chain))
        channels += [{"sampler": 0, "target": {"node": joint, "path": "rotation"}} for joint in chain]
    if moving:
        turns = [number for half in (0, 0.005, 0) for number in (math.sin(half), 0, 0, math.cos(half))]
        sampler = {"input": glb.accessor("f", "SCALAR", [0, 1, 2]), "output": glb.accessor("f", "VEC4", turns)}
        glb.add("animations", name="bow", samplers=[sampler], channels=channels)
    return glb.to_bytes()


def ground(reach: int) -> bytes:
    glb = Glb()
    floor = glb.primitive([-reach, -reach, -1, reach, -reach, -1, 0, reach, -1], [0, 1, 2])
    return glb.place([glb.primitive(*rippled_square(1_000_000)), floor]).to_bytes()


def scattered(rows: int) -> bytes:
    glb, chance = Glb({"extensionsUsed": ["EXT_mesh_gpu_instancing"]}), random.Random(1)
    places = [chance.uniform(0, side) for _ in range(rows) for side in (100, 100, -100)]
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": glb.accessor("f", "VEC3", places)}}}
    return glb.place([glb.primitive(*rippled_square(2))], extensions=instancing).to_bytes()


def coincident(copies: int) -> bytes:
    glb = Glb()
    return glb.place([glb.primitive(TRIANGLE, [0, 1, 2] * copies)]).to_bytes()


def shared(primitives: int) -> bytes:
    glb, (positions, corners) = Glb(), rippled_square(100 * primitives)
    attributes = {"POSITION": glb.accessor("f", "VEC3", positions)}
    runs = (glb.accessor("I", "SCALAR", corners[first : first + 300]) for first in range(0, len(corners), 300))
    return glb.place([{"attributes": attributes, "indices": run} for run in runs]).to_bytes()


def grey_png(level: int) -> bytes:
    header = b"IHDR" + struct.pack(">II5B", TEXTURE_SIDE, TEXTURE_SIDE, 8, 2, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(bytes([0] + [level] * 3 * TEXTURE_SIDE) * TEXTURE_SIDE, 1)
    framed = (struct.pack(f">I{len(own)}sI", len(own) - 4, own, zlib.crc32(own)) for own in (header, pixels, b"IEND"))
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def textures(count: int) -> bytes:
    glb = Glb()
    triangle = glb.primitive(TRIANGLE, [0, 1, 2], TEXCOORD_0=glb.accessor("f", "VEC2", [0, 0, 1, 0, 0, 1]))
    for index in range(count):
        image = glb.add("images", bufferView=glb.view(grey_png(index % 256)), mimeType="image/png")
        surface = {"baseColorTexture": {"index": glb.add("textures", source=image)}}
        material = glb.add("materials", pbrMetallicRoughness=surface)
        glb.place([{**triangle, "material": material}], translation=[index, 0, 0])
    return glb.to_bytes()


def comb(corners: int) -> bytes:
    last = corners - 3
    teeth = [f"v {1 - step / last:.9g} {0.1 if step & 2 else 1} 0" for step in range(last + 1)]
    face = " ".join(["f", *(str(corner + 1) for corner in range(corners))])
    return "\n".join([*teeth, "v 0 0 0", "v 1 0 0", face, ""]).encode()


def rays(side: int) -> bytes:
    chance = random.Random(2)
    return "".join(f"{chance.uniform(0, side):.7g},{chance.uniform(0, side):.7g},5,0,0,-1\n" for _ in range(RAYS)).encode()


SHAPES: dict[str, Callable[[int], bytes]] = {
    "dancer": lambda triangles: skins(1, triangles, 50, moving=True),
    "crowd": lambda count: skins(count, 5_000, 50, moving=True),
    "joints": lambda joints: skins(1, 100_000, joints, moving=False),
    **{shape.__name__: shape for shape in (ground, scattered, coincident, shared, textures, comb, rays)},
}

if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:]:
        shape, size = Path(name).stem.split("-")
        (folder / name).write_bytes(SHAPES[shape](int(size)))
