"""Writes the scene of the manual's picture of materials: make_swatches.py OUT.gltf"""

import base64
import json
import math
import struct
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]
AROUND, DOWN, IN_A_ROW = 48, 24, 5


def material(name: str, color: list[float], metallic: float, roughness: float, **extensions: Json) -> Json:
    base = {"baseColorFactor": [*color, 1], "metallicFactor": metallic, "roughnessFactor": roughness}
    named = {f"KHR_materials_{key}": value for key, value in extensions.items()}
    return {"name": name, "pbrMetallicRoughness": base, "extensions": named}


GLASS: Json = {"transmission": {"transmissionFactor": 1}}
AMBER = {"thicknessFactor": 1, "attenuationDistance": 0.8, "attenuationColor": [0.95, 0.55, 0.1]}
SOLID = {"thicknessFactor": 1.2}
WHITE = [1.0, 1.0, 1.0]
SWATCHES = [
    material("Gold", [1, 0.77, 0.34], 1, 0.25),
    material("Brushed", [0.9, 0.9, 0.92], 1, 0.2, anisotropy={"anisotropyStrength": 0.7}),
    material("Lacquer", [0.5, 0.02, 0.02], 0.6, 0.5, clearcoat={"clearcoatFactor": 1}),
    material(
        "Velvet", [0.03, 0.02, 0.2], 0, 1, sheen={"sheenColorFactor": [0.6, 0.5, 1], "sheenRoughnessFactor": 0.5}
    ),
    material("Film", [0.05, 0.05, 0.05], 0, 0.15, iridescence={"iridescenceFactor": 1, "iridescenceIor": 1.9}),
    material("Thin glass", [0.6, 0.85, 1], 0, 0, **GLASS),
    material("Frosted", WHITE, 0, 0.4, **GLASS, volume=SOLID),
    material("Amber", WHITE, 0, 0.05, **GLASS, volume=AMBER),
    material("Flint", WHITE, 0, 0, **GLASS, volume=SOLID, ior={"ior": 1.8}, dispersion={"dispersion": 6}),
    material("Tinted shine", [0.02, 0.02, 0.02], 0, 0.2, specular={"specularColorFactor": [0.5, 8, 4]}),
]
TILES = [material("Light tile", [0.6, 0.6, 0.6], 0, 0.9), material("Dark tile", [0.2, 0.21, 0.23], 0, 0.9)]


def ball() -> list[list[float]]:
    """The corners of a strip of triangles, each a position and its texture coordinates."""
    corners = []
    for row in range(DOWN):
        for step in range(AROUND + 1):
            for v in (row / DOWN, (row + 1) / DOWN):
                tilt, turn = v * math.pi, step / AROUND * math.tau
                across = math.sin(tilt)
                corners.append([across * math.sin(turn), math.cos(tilt), across * math.cos(turn), step / AROUND, v])
    return corners


def scene() -> Json:
    lists = [
        [corner[:3] for corner in ball()],
        [corner[3:] for corner in ball()],
        [[x, 0.0, z] for x in (0.0, 1.0) for z in (0.0, 1.0)],
    ]
    data = [b"".join(struct.pack(f"<{len(row)}f", *row) for row in rows) for rows in lists]
    primitives: list[Json] = [{"POSITION": 0, "NORMAL": 0, "TEXCOORD_0": 1}] * len(SWATCHES) + [{"POSITION": 2}] * 2
    nodes: list[Json] = [
        {"name": own["name"], "mesh": index, "translation": [index % IN_A_ROW * 2.6 - 5.2, 1, index // IN_A_ROW * 3.4]}
        for index, own in enumerate(SWATCHES)
    ]
    nodes += [
        {"mesh": len(SWATCHES) + (x + z) % 2, "translation": [x, 0, z]} for x in range(-11, 11) for z in range(-8, 7)
    ]
    uris = ["data:application/octet-stream;base64," + base64.b64encode(part).decode() for part in data]
    return {
        "asset": {"version": "2.0"},
        "extensionsUsed": sorted({name for own in SWATCHES for name in own["extensions"]}),
        "buffers": [{"byteLength": len(part), "uri": uri} for part, uri in zip(data, uris, strict=True)],
        "bufferViews": [{"buffer": index, "byteLength": len(part)} for index, part in enumerate(data)],
        "accessors": [
            {"bufferView": index, "componentType": 5126, "count": len(rows), "type": f"VEC{len(rows[0])}"}
            for index, rows in enumerate(lists)
        ],
        "materials": SWATCHES + TILES,
        "meshes": [
            {"primitives": [{"attributes": own, "mode": 5, "material": index}]} for index, own in enumerate(primitives)
        ],
        "nodes": nodes,
        "scenes": [{"nodes": list(range(len(nodes)))}],
    }


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(scene()))
