// Reads a JSON list of [source, compressed] glTF files from standard input, decodes both with glTF-Transform, and prints
// for each pair null if they have the same triangles within the tolerances of docs/materials.md, and else what differs.
import fs from "node:fs";
import { Logger, NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import { MeshoptDecoder } from "meshoptimizer";

// For each component. A position's is a share of its mesh's longest side, and texture coordinates may be
// off by that share of their span. All else must be exact.
const TOLERANCES = {
  POSITION: 1 / 32000,
  TEXCOORD: 1 / 8000,
  NORMAL: 0.02,
  TANGENT: 0.02,
  COLOR: 1 / 2000,
  WEIGHTS: 0.01,
};
const TRIANGLES = 4;

await MeshoptDecoder.ready;
const io = new NodeIO()
  .setLogger(new Logger(Logger.Verbosity.SILENT))
  .setStrictResources(false)
  .registerExtensions(ALL_EXTENSIONS)
  .registerDependencies({ "draco3d.decoder": await draco.createDecoderModule(), "meshopt.decoder": MeshoptDecoder });

// Each attribute's elements, with those of the morph targets under names such as "POSITION_of_0".
function listsOf(primitive) {
  const lists = new Map();
  [primitive, ...primitive.listTargets()].forEach((set, target) => {
    for (const name of set.listSemantics()) {
      const accessor = set.getAttribute(name);
      let elements = Array.from({ length: accessor.getCount() }, (_, index) => accessor.getElement(index, []));
      if (name === "NORMAL" && target === 0) {
        elements = elements.map((normal) => (Math.hypot(...normal) ? normal.map((x) => x / Math.hypot(...normal)) : [0, 1, 0]));
      }
      lists.set(target ? `${name}_of_${target - 1}` : name, elements);
    }
  });
  return lists;
}

// A point, or a corner of a line or a strip, counts as a triangle of its own, and those keep their order.
function trianglesOf(primitive) {
  const count = primitive.getAttribute("POSITION")?.getCount() ?? 0;
  const corners = Array.from(primitive.getIndices()?.getArray() ?? Array(count).keys());
  if (primitive.getMode() !== TRIANGLES) return corners.map((corner) => [corner, corner, corner]);
  return Array.from({ length: Math.floor(corners.length / 3) }, (_, index) => corners.slice(3 * index, 3 * index + 3));
}

function longestSide(mesh) {
  const lists = mesh.listPrimitives().flatMap((primitive) => primitive.getAttribute("POSITION") ?? []);
  const side = (axis) =>
    Math.max(...lists.map((list) => list.getMaxNormalized([])[axis])) -
    Math.min(...lists.map((list) => list.getMinNormalized([])[axis]));
  return Math.max(side(0), side(1), side(2), 1e-30);
}

function spanOf(pairs) {
  const end = (pick, lane) => pairs.reduce((end, pair) => pick(end, pair[lane]), pairs[0]?.[lane] ?? 0);
  return Math.max(...[0, 1].map((lane) => end(Math.max, lane) - end(Math.min, lane)));
}

function difference(source, compressed, side) {
  const [old, now] = [listsOf(source), listsOf(compressed)];
  if ([...old.keys()].sort().join() !== [...now.keys()].sort().join()) return "the attributes differ";
  const limits = [...old.keys()].map((name) => {
    const kind = name.split("_")[0];
    const span = kind === "POSITION" ? side : kind === "TEXCOORD" ? spanOf(old.get(name)) : 0;
    const limit = Math.max(span * TOLERANCES.POSITION, kind === "POSITION" ? 0 : (TOLERANCES[kind] ?? 0));
    return [old.get(name), now.get(name), limit];
  });
  // The second term is what f32 can't tell apart.
  const isSame = (a, b) =>
    limits.every(([was, is, limit]) => was[a].every((x, lane) => Math.abs(x - is[b][lane]) <= limit + 3e-7 * Math.abs(x)));
  const [before, after] = [trianglesOf(source), trianglesOf(compressed)];
  if (source.getMode() !== TRIANGLES) {
    return before.length === after.length && before.every(([a], index) => isSame(a, after[index][0])) ? null : "a vertex differs";
  }
  const middle = (lists, corners) => [0, 1, 2].map((axis) => corners.reduce((sum, c) => sum + lists.get("POSITION")[c][axis], 0) / 3);
  const cellOf = (point, shift) => point.map((x, axis) => Math.floor((x / side) * 1000 + shift[axis])).join();
  const shifts = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [1, 2, 4].map((bit) => (bits & bit ? 0.2 : -0.2)));
  // Tiny triangles may match several, so each side is looked up in the other, and then they are counted.
  const firstWithoutMatch = (lists, triangles, otherLists, others, isSameCorner) => {
    const cells = new Map();
    for (const corners of others) {
      const cell = cellOf(middle(otherLists, corners), [0, 0, 0]);
      if (!cells.has(cell)) cells.set(cell, []);
      cells.get(cell).push(corners);
    }
    return triangles.find((corners) => {
      const matches = (other) => [0, 1, 2].some((turn) => corners.every((own, at) => isSameCorner(own, other[(at + turn) % 3])));
      const point = middle(lists, corners);
      return !shifts.some((shift) => cells.get(cellOf(point, shift))?.some(matches));
    });
  };
  // Draco drops a triangle that has two corners in one place.
  const needed = before.filter((corners) => new Set(corners.map((corner) => old.get("POSITION")[corner].join())).size === 3);
  const missing = firstWithoutMatch(old, needed, now, after, isSame);
  const added = firstWithoutMatch(now, after, old, before, (a, b) => isSame(b, a));
  if (missing || added) return `the triangle ${missing ?? added} is ${missing ? "missing" : "new"}`;
  return [needed.length, before.length].includes(after.length) ? null : `${before.length} triangles became ${after.length}`;
}

async function compare(files) {
  const meshesIn = async (file) => (await io.read(file)).getRoot().listMeshes();
  // A source that only raypick opens can't be compared.
  const sources = await meshesIn(files[0]).catch(() => null);
  if (!sources) return "skipped";
  const meshes = await meshesIn(files[1]);
  if (meshes.length !== sources.length) return "the meshes differ in number";
  for (const [index, source] of sources.entries()) {
    const primitives = meshes[index].listPrimitives();
    for (const [place, primitive] of source.listPrimitives().entries()) {
      const cause = difference(primitive, primitives[place], longestSide(source));
      if (cause) return `meshes[${index}].primitives[${place}]: ${cause}`;
    }
  }
  return null;
}

const results = [];
for (const files of JSON.parse(fs.readFileSync(0, "utf8"))) {
  results.push(await compare(files).catch((error) => `glTF-Transform can't read it: ${error}`));
}
console.log(JSON.stringify(results));
