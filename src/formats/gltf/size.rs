//! How large a glTF file says that it is. The reader and the writer hold a file to the same limits through this.

use std::sync::atomic::AtomicUsize;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::accessor::check_zeros;
use super::extensions::{DRACO, INSTANCING};
use super::json::{Json, as_index};
use crate::formats::{Error, Located, limits};

#[derive(Clone, Copy, Default)]
struct MeshSize {
    triangles: usize,
    points_and_lines: usize,
    vertices: usize,
    /// Of memory, while it is read.
    bytes: usize,
}

/// The `count` of the accessor that `index` names.
pub(super) fn count_of(json: &Value, index: &Value) -> Option<usize> {
    as_index(&json["accessors"][as_index(index)?]["count"])
}

/// Goes by counts alone, before anything is decoded. Returns about how many bytes the nodes, meshes and instances take.
pub(super) fn check(json: &Value) -> Result<usize, Error> {
    limits::NODES.check(json.list("nodes").len())?;
    let [all_instances, triangles, points_and_lines, vertices, placed_triangles, placed_points_and_lines] =
        [0; 6].map(AtomicUsize::new);
    let (mut sizes, mut bytes) =
        (FxHashMap::default(), json.list("nodes").len() * size_of::<crate::scene::Node>() * 3 / 2);
    for (index, node) in json.list("nodes").iter().enumerate() {
        let attributes = node.extension(INSTANCING)["attributes"].as_object().into_iter().flatten();
        let instances = attributes.filter_map(|(_, accessor)| count_of(json, accessor)).min();
        limits::INSTANCES
            .spend(&all_instances, instances.unwrap_or(0))
            .at(|| format!("nodes[{index}]: {INSTANCING}"))?;
        let Some(mesh) = as_index(node.member("mesh")) else { continue };
        // Morph weights of its own give a node a mesh of its own, and so does a skin.
        let variant = (mesh, Some(node.member("weights")).filter(|own| !own.is_null()).map(Value::to_string));
        let (is_new, is_skinned) = (!sizes.contains_key(&variant), !node.member("skin").is_null());
        let size = *sizes.entry(variant).or_insert_with(|| mesh_size(json, mesh));
        let spend = || {
            let (copies, instances) = (usize::from(is_new) + usize::from(is_skinned), instances.unwrap_or(1));
            limits::TRIANGLES.spend(&triangles, size.triangles.saturating_mul(copies))?;
            limits::POINTS_AND_LINES.spend(&points_and_lines, size.points_and_lines.saturating_mul(copies))?;
            limits::VERTICES.spend(&vertices, size.vertices.saturating_mul(copies))?;
            limits::PLACED_TRIANGLES.spend(&placed_triangles, size.triangles.saturating_mul(instances))?;
            limits::PLACED_POINTS_AND_LINES
                .spend(&placed_points_and_lines, size.points_and_lines.saturating_mul(instances))
        };
        spend().at(|| format!("meshes[{mesh}], by the counts of its accessors"))?;
        // A pose is made while the last is still drawn.
        let posing = if is_skinned { size.bytes.saturating_mul(2) } else { 0 };
        bytes = bytes.saturating_add(posing).saturating_add(if is_new { size.bytes } else { 0 });
    }
    Ok(bytes.saturating_add(all_instances.into_inner() * size_of::<glam::DAffine3>()))
}

fn mesh_size(json: &Value, mesh: usize) -> MeshSize {
    let (mut size, primitives) = (MeshSize::default(), json["meshes"][mesh].list("primitives"));
    for primitive in primitives {
        let attributes = &primitive["attributes"];
        let own = count_of(json, &attributes["POSITION"]).unwrap_or(0);
        let corners = count_of(json, &primitive["indices"]).unwrap_or(own);
        let (triangles, points_and_lines) = match as_index(&primitive["mode"]).unwrap_or(4) {
            1 => (0, corners / 2),
            0 | 2 | 3 => (0, corners),
            4 => (corners / 3, 0),
            _ => (corners.saturating_sub(2), 0),
        };
        // Of a long list of vertices that it shares, a primitive takes those that it uses.
        let vertices = if corners * 2 < own { corners } else { own };
        let widths = [("NORMAL", 12), ("TEXCOORD_0", 8), ("TEXCOORD_1", 8), ("COLOR_0", 8), ("JOINTS_0", 32)];
        let further: usize =
            widths.iter().filter(|(name, _)| !attributes[name].is_null()).map(|(_, bytes)| bytes).sum();
        size.triangles = size.triangles.saturating_add(triangles);
        size.points_and_lines = size.points_and_lines.saturating_add(points_and_lines);
        size.vertices = size.vertices.saturating_add(vertices);
        size.bytes = size.bytes.saturating_add(vertices * (17 + further) + triangles * 12 + points_and_lines * 12);
    }
    // Lists that several primitives add to grow by doubling.
    size.bytes = size.bytes.saturating_mul(if primitives.len() > 1 { 2 } else { 1 });
    size
}

/// The reader's further limits, which it checks as it goes. For a file that is about to be written.
pub(super) fn check_written(json: &Value) -> Result<(), Error> {
    check(json)?;
    let nodes = json.list("nodes");
    let children =
        |node: usize| nodes[node].list("children").iter().filter_map(as_index).filter(|&child| child < nodes.len());
    let mut is_root = vec![true; nodes.len()];
    for child in (0..nodes.len()).flat_map(children) {
        is_root[child] = false;
    }
    let (mut level, mut depth): (Vec<_>, _) = ((0..nodes.len()).filter(|&node| is_root[node]).collect(), 0);
    while !level.is_empty() {
        depth += 1;
        limits::DEPTH.check(depth)?;
        level = level.into_iter().flat_map(children).collect();
    }
    let buffer_bytes = json.list("buffers").iter().filter_map(|buffer| as_index(&buffer["byteLength"])).sum();
    let meshes = nodes.iter().filter_map(|node| as_index(&node["mesh"])).collect::<std::collections::BTreeSet<_>>();
    let primitives = meshes.into_iter().flat_map(|mesh| json["meshes"][mesh].list("primitives"));
    for positions in primitives
        .filter(|primitive| primitive.extension(DRACO).is_null())
        .map(|primitive| &primitive["attributes"]["POSITION"])
    {
        if let Some(index) = as_index(positions).filter(|&index| json["accessors"][index]["bufferView"].is_null()) {
            check_zeros(count_of(json, positions).unwrap_or(0), buffer_bytes).at(|| format!("accessors[{index}]"))?;
        }
    }
    Ok(())
}
