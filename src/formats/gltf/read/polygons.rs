//! Gives a mesh back the polygons that raypick saved it with.

use crate::formats::gltf::own_data::MeshPolygons;
use crate::scene::MeshData;

/// Leaves the mesh alone and returns `None` if the triangles are no longer those that were described: another tool
/// may have changed them and kept the extras. `first_vertices` has each primitive's first vertex.
pub(super) fn restore(data: &mut MeshData, stored: &MeshPolygons, first_vertices: &[u32]) -> Option<()> {
    if stored.polygons.is_empty() {
        return Some(());
    }
    let mut remaining: Vec<&[[u32; 3]]> = vec![&[]; first_vertices.len()];
    for (slot, run) in data.triangle_slots.runs(data.triangles.len()) {
        *remaining.get_mut(slot as usize)? = &data.triangles[run];
    }
    let (mut restored, mut corners) = (MeshData::default(), Vec::new());
    for &[primitive, size, count] in &stored.polygons {
        let (remaining, first_vertex) = (remaining.get_mut(primitive as usize)?, first_vertices[primitive as usize]);
        restored.triangle_slots.start(restored.triangles.len(), primitive);
        for _ in 0..count {
            let triangles = remaining.split_off(..=(size as usize).checked_sub(3)?)?;
            corners.clear();
            if let Some(outline) = stored.outlines.get(&(restored.polygon_count() as u32)) {
                corners.extend(outline.iter().map(|corner| corner.saturating_add(first_vertex)));
                let mut sorted = corners.clone();
                sorted.sort_unstable();
                let fits = sorted.len() == size as usize && (*sorted.last()? as usize) < data.positions.len();
                (fits && triangles.as_flattened().iter().all(|corner| sorted.binary_search(corner).is_ok()))
                    .then_some(())?;
            } else {
                corners.extend(triangles[0][..2].iter().copied().chain(triangles.iter().map(|triangle| triangle[2])));
                crate::geom::is_fan(&corners, triangles).then_some(())?;
            }
            restored.push_triangulated(&corners, triangles.iter().copied());
        }
    }
    remaining.iter().all(|rest| rest.is_empty()).then_some(())?;
    let MeshData { triangles, corners, corner_ends, triangle_slots, .. } = restored;
    (data.triangles, data.corners, data.corner_ends, data.triangle_slots) =
        (triangles, corners, corner_ends, triangle_slots);
    Some(())
}
