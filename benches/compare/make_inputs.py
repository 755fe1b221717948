"""Writes the benchmark's inputs. Needs numpy.

    make_inputs.py FOLDER MILLIONS_OF_TRIANGLES NAME...

README.md describes each file. The same arguments give the same files.
"""

import json
import math
import struct
import sys
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

RAYS = 200_000
HOUSES, HOUSE_SHAPES, HOUSES_A_STREET, HOUSE_SPACING = 100_000, 50, 317, 3


@dataclass(frozen=True)
class Mesh:
    positions: NDArray[np.float32]
    triangles: NDArray[np.uint32]


def bumpy_ball(parallels: int, lobes: int) -> Mesh:
    """A closed surface of 4 * parallels * (parallels + 1) outward triangles, with a radius near 1."""
    meridians = 2 * (parallels + 1)
    count = parallels * meridians
    row, column = np.divmod(np.arange(count), meridians)
    polar, azimuth = (row + 1) * math.pi / (parallels + 1), column * math.tau / meridians
    hills, ripples = np.sin(9 * polar) * np.sin(lobes * azimuth), np.sin(60 * polar) * np.sin(50 * azimuth)
    radius = 1 + 0.08 * hills + 0.01 * ripples
    ring = radius * np.sin(polar)
    surface = np.column_stack([ring * np.cos(azimuth), radius * np.cos(polar), ring * np.sin(azimuth)])
    north, south = count, count + 1

    # Each vertex starts one triangle towards either pole, on the edge to its eastern neighbour.
    own, east = np.arange(count), row * meridians + (column + 1) % meridians
    above = np.where(row == 0, north, own - meridians)
    below = np.where(row == parallels - 1, south, east + meridians)
    triangles = np.column_stack([east, own, above, own, east, below]).reshape(-1, 3)
    return Mesh(np.concatenate([surface, [[0, 1, 0], [0, -1, 0]]]).astype("<f4"), triangles.astype("<u4"))


def write_glb(out: BinaryIO, meshes: list[Mesh], nodes: list[dict[str, Any]], roots: list[int]) -> None:
    binary = bytearray()
    views: list[dict[str, Any]] = []
    accessors: list[dict[str, Any]] = []

    def add(array: NDArray[Any], **accessor: Any) -> int:
        views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": array.nbytes})
        accessors.append({"bufferView": len(views) - 1, **accessor})
        binary.extend(array.tobytes())
        return len(accessors) - 1

    def describe(mesh: Mesh) -> dict[str, Any]:
        low, high = mesh.positions.min(axis=0).tolist(), mesh.positions.max(axis=0).tolist()
        positions = add(mesh.positions, type="VEC3", componentType=5126, count=len(mesh.positions), min=low, max=high)
        indices = add(mesh.triangles, type="SCALAR", componentType=5125, count=mesh.triangles.size)
        return {"primitives": [{"attributes": {"POSITION": positions}, "indices": indices, "material": 0}]}

    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        "meshes": [describe(mesh) for mesh in meshes],
        # Two-sided, so that the rays from inside can hit.
        "materials": [{"doubleSided": True, "pbrMetallicRoughness": {"metallicFactor": 0}}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(binary)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    chunks: dict[bytes, bytes | bytearray] = {b"JSON": text.ljust(math.ceil(len(text) / 4) * 4), b"BIN\0": binary}
    out.write(b"glTF" + struct.pack("<II", 2, 12 + sum(8 + len(chunk) for chunk in chunks.values())))
    for kind, chunk in chunks.items():
        out.writelines([struct.pack("<I", len(chunk)), kind, chunk])


def byte_rows(array: NDArray[Any], before: bytes, after: bytes) -> bytes:
    """Each row's bytes, between two constants."""
    rows = array.reshape(len(array), -1).view(np.uint8)
    lead, tail = (np.tile(np.frombuffer(part, np.uint8), (len(rows), 1)) for part in (before, after))
    return np.hstack([lead, rows, tail]).tobytes()


def write_stl(out: BinaryIO, mesh: Mesh) -> None:
    out.write(struct.pack("<80sI", b"blob", len(mesh.triangles)))
    out.write(byte_rows(mesh.positions[mesh.triangles], before=bytes(12), after=bytes(2)))


def write_ply(out: BinaryIO, mesh: Mesh) -> None:
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(mesh.positions)}"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += [f"element face {len(mesh.triangles)}", "property list uchar int vertex_indices", "end_header\n"]
    out.writelines(["\n".join(header).encode(), mesh.positions.tobytes(), byte_rows(mesh.triangles, b"\3", b"")])


def write_obj(out: BinaryIO, mesh: Mesh) -> None:
    np.savetxt(out, mesh.positions, fmt="v %.9g %.9g %.9g")
    np.savetxt(out, mesh.triangles + 1, fmt="f %d %d %d")


def write_3mf(out: BinaryIO, mesh: Mesh) -> None:
    packages, models = "http://schemas.openxmlformats.org/package/2006", "http://schemas.microsoft.com/3dmanufacturing"
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{packages}/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            '<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>',
        )
        archive.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{packages}/relationships">'
            f'<Relationship Target="/3D/3dmodel.model" Id="model" Type="{models}/2013/01/3dmodel"/></Relationships>',
        )
        with archive.open("3D/3dmodel.model", "w") as model:
            model.write(f'<model unit="millimeter" xmlns="{models}/core/2015/02"><resources>'.encode())
            model.write(b'<object id="1" name="blob" type="model"><mesh><vertices>\n')
            np.savetxt(model, mesh.positions, fmt='<vertex x="%.9g" y="%.9g" z="%.9g"/>')
            model.write(b"</vertices><triangles>\n")
            np.savetxt(model, mesh.triangles, fmt='<triangle v1="%d" v2="%d" v3="%d"/>')
            model.write(b'</triangles></mesh></object></resources><build><item objectid="1"/></build></model>')


def write_fbx(out: BinaryIO, mesh: Mesh) -> None:
    """Binary, version 7.4, in metres, with its arrays deflated as exporters do."""

    def value(own: Any) -> bytes:
        if isinstance(own, np.ndarray):
            packed = zlib.compress(own.tobytes(), 1)
            return struct.pack("<cIII", own.dtype.char.encode(), own.size, 1, len(packed)) + packed
        if isinstance(own, str):
            return struct.pack("<cI", b"S", len(own)) + own.encode()
        if isinstance(own, float):
            return struct.pack("<cd", b"D", own)
        return struct.pack("<cq", b"L", own) if own > 2**31 else struct.pack("<ci", b"I", own)

    def record(name: str, values: list[Any], *children: tuple[Any, ...]) -> None:
        start, listed = out.tell(), b"".join(map(value, values))
        out.write(struct.pack("<IIIB", 0, len(values), len(listed), len(name)) + name.encode() + listed)
        for child in children:
            record(*child)
        out.write(bytes(13 if children else 0))
        end = out.tell()
        out.seek(start)
        out.write(struct.pack("<I", end))
        out.seek(end)

    # A polygon's last corner is marked by its complement.
    corners = mesh.triangles.astype("<i4") ^ np.array([0, 0, -1], "<i4")
    geometry, model = 2**32, 2**32 + 1
    lists = ("Vertices", [mesh.positions.astype("<f8")]), ("PolygonVertexIndex", [corners])
    out.write(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400))
    record("GlobalSettings", [], ("Properties70", [], ("P", ["UnitScaleFactor", "double", "Number", "", 100.0])))
    record(
        "Objects",
        [],
        ("Geometry", [geometry, "blob\0\1Geometry", "Mesh"], *lists),
        ("Model", [model, "blob\0\1Model", "Mesh"], ("Version", [232])),
    )
    record("Connections", [], ("C", ["OO", model, 0]), ("C", ["OO", geometry, model]))
    out.write(bytes(13))


def write_inward_rays(out: BinaryIO) -> None:
    random = np.random.default_rng(7)
    height, azimuth = random.uniform(-1, 1, RAYS), random.uniform(0, math.tau, RAYS)
    ring = np.sqrt(1 - height**2)
    origins = 3 * np.column_stack([ring * np.cos(azimuth), height, ring * np.sin(azimuth)])
    aims = random.uniform(-0.8, 0.8, (RAYS, 3))
    np.savetxt(out, np.column_stack([origins, aims - origins]), fmt="%.9g", delimiter=",")


def write_seam_rays(out: BinaryIO, mesh: Mesh) -> None:
    random = np.random.default_rng(8)
    edges = mesh.positions[mesh.triangles[random.integers(len(mesh.triangles), size=RAYS), :2]].astype(np.float64)
    aims = np.where(np.arange(RAYS)[:, None] % 2 == 0, edges[:, 0], edges.mean(axis=1))
    # Origins that f32 holds exactly, so that a peer which works in f32 starts from the same point.
    origins = random.uniform(-0.05, 0.05, (RAYS, 3)).astype(np.float32).astype(np.float64)
    np.savetxt(out, np.column_stack([origins, aims - origins]), fmt="%.17g", delimiter=",")


def write_city(out: BinaryIO) -> None:
    houses: list[dict[str, Any]] = []
    streets: list[dict[str, Any]] = []
    for house in range(HOUSES):
        street, plot = divmod(house, HOUSES_A_STREET)
        if plot == 0:
            streets.append({"name": f"street {street}", "translation": [0, 0, street * HOUSE_SPACING], "children": []})
        streets[street]["children"].append(house)
        place = [plot * HOUSE_SPACING, 0, 0]
        houses.append({"name": f"house {house}", "mesh": house % HOUSE_SHAPES, "translation": place})
    shapes = [bumpy_ball(11, lobes) for lobes in range(1, HOUSE_SHAPES + 1)]
    write_glb(out, shapes, houses + streets, [HOUSES + street for street in range(len(streets))])


def main(folder: Path, millions: float, names: list[str]) -> None:
    @cache
    def blob() -> Mesh:
        return bumpy_ball(max(2, round(math.sqrt(millions * 1e6 / 4))), lobes=7)

    writers: dict[str, Callable[[BinaryIO], None]] = {
        "blob.glb": lambda out: write_glb(out, [blob()], [{"name": "blob", "mesh": 0}], [0]),
        "blob.obj": lambda out: write_obj(out, blob()),
        "blob.stl": lambda out: write_stl(out, blob()),
        "blob.ply": lambda out: write_ply(out, blob()),
        "blob.fbx": lambda out: write_fbx(out, blob()),
        "blob.3mf": lambda out: write_3mf(out, blob()),
        "rays.csv": write_inward_rays,
        "seams.csv": lambda out: write_seam_rays(out, blob()),
        "city.glb": write_city,
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        # Under another name until it is whole, since a file that exists is never made again.
        partial = folder / f"{name}.partial"
        with partial.open("wb") as out:
            writers[name](out)
        partial.replace(folder / name)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), float(sys.argv[2]), sys.argv[3:])
