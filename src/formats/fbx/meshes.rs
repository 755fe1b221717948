//! A mesh with the file's own polygons and vertex numbers.

use std::sync::Arc;

use glam::{DAffine3, Vec2, Vec3};

use super::{matrix, morphs, named, vector};
use crate::formats::meshes::splitting::Splitting;
use crate::formats::{Error, Located, Reading, TOO_FEW_CORNERS, limits};
use crate::scene::{
    Color, Item, Mesh, MeshData, MeshEntry, Points, WHITE, color_from_linear, linear_from_srgb, memory,
};

pub(super) struct Converted {
    pub mesh: Arc<Mesh>,
    pub entry: Item<MeshEntry>,
    pub slot_count: usize,
    /// Nodes by their numbers in ufbx, each with its bind matrix.
    pub joints: Vec<(usize, DAffine3)>,
    /// Some of a skinned mesh's vertices have no weights. They follow one more joint: the mesh's own node.
    pub has_loose_vertices: bool,
}

/// `None` for one that has no vertices, or that no node shows.
pub(super) fn convert_all(fbx: &ufbx::Scene, reading: &Reading) -> Result<Vec<Option<Converted>>, Error> {
    let total = |count: fn(&ufbx::Mesh) -> usize| fbx.meshes.iter().map(|mesh| count(mesh)).sum::<usize>();
    limits::TRIANGLES.check(total(|mesh| mesh.num_triangles))?;
    limits::VERTICES.check(total(|mesh| mesh.num_vertices))?;
    limits::CORNERS.check(fbx.metadata.max_face_triangles)?;
    memory::ensure(total(|mesh| mesh.num_indices * 40 + mesh.num_vertices * 100))?;
    // A save puts an offset into the node, where animations and skins would undo it.
    let may_offset = fbx.anim_curves.is_empty();
    let convert = |(index, mesh): (usize, &ufbx::Ref<ufbx::Mesh>)| {
        reading.progress.advance(0.8 + 0.2 * index as f64 / fbx.meshes.len() as f64)?;
        let is_shown = mesh.num_vertices > 0 && !mesh.element.instances.is_empty();
        let converted = is_shown.then(|| convert(mesh, may_offset && mesh.all_deformers.is_empty(), reading));
        converted.transpose().at(|| format!("the mesh \"{}\"", mesh.element.name))
    };
    fbx.meshes.iter().enumerate().map(convert).collect()
}

/// What a corner gives its vertex: a normal, two pairs of texture coordinates and a colour.
type Look = ([u32; 3], [[u32; 2]; 2], Color);

#[inline]
fn look_at(mesh: &ufbx::Mesh, corner: usize) -> Look {
    fn value<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
        values.get(*indices.get(corner)? as usize).copied()
    }
    let normal = value(&mesh.vertex_normal.values, &mesh.vertex_normal.indices, corner)
        .map_or(Vec3::ZERO, |own| vector(own).as_vec3());
    let uv = |set: usize| {
        let uv = mesh.uv_sets.get(set).and_then(|set| value(&set.vertex_uv.values, &set.vertex_uv.indices, corner));
        uv.map_or([0.0; 2], |uv| [uv.x as f32, (1.0 - uv.y) as f32]).map(f32::to_bits)
    };
    let color = value(&mesh.vertex_color.values, &mesh.vertex_color.indices, corner).map_or(WHITE, |own| {
        color_from_linear(glam::dvec3(own.x, own.y, own.z).as_vec3().map(linear_from_srgb).extend(own.w as f32))
    });
    (normal.to_array().map(f32::to_bits), [uv(0), uv(1)], color)
}

fn convert(mesh: &ufbx::Mesh, may_offset: bool, reading: &Reading) -> Result<Converted, Error> {
    let positions = mesh.vertices.iter().map(|&position| vector(position));
    let mut data = if may_offset {
        MeshData::from_positions(positions)
    } else {
        MeshData { positions: positions.map(|position| position.as_vec3()).collect(), ..MeshData::default() }
    };
    let (joints, has_loose_vertices) =
        mesh.skin_deformers.first().map(|skin| add_weights(skin, &mut data)).transpose()?.unwrap_or_default();
    let mut splitting = Splitting::new(data.positions.len());
    let mut corners = Vec::with_capacity(mesh.num_indices);
    for (corner, &vertex) in mesh.vertex_indices.iter().enumerate() {
        if vertex as usize >= data.positions.len() {
            return Err(Error::new(format!(
                "index {vertex} is out of range: there are {} vertices",
                data.positions.len()
            )));
        }
        corners.push(splitting.vertex(vertex, look_at(mesh, corner)));
    }
    data.gather_vertices(&splitting.sources);
    if mesh.vertex_normal.exists {
        data.normals = splitting.values(Vec3::ZERO, |look| Vec3::from_array(look.0.map(f32::from_bits)));
    }
    for set in 0..mesh.uv_sets.len().min(2) {
        data.uvs[set] = splitting.values(Vec2::ZERO, |look| Vec2::from_array(look.1[set].map(f32::from_bits)));
    }
    if mesh.vertex_color.exists {
        data.colors = splitting.values(WHITE, |look| look.2);
    }
    let slot_count =
        mesh.element.instances.iter().map(|node| node.materials.len()).fold(mesh.materials.len().max(1), usize::max);
    for (index, face) in mesh.faces.iter().enumerate() {
        let slot = mesh.face_material.get(index).copied().filter(|&slot| (slot as usize) < slot_count);
        data.triangle_slots.start(data.triangles.len(), slot.unwrap_or(0));
        match corners
            .get(face.index_begin as usize..)
            .and_then(|rest| rest.get(..face.num_indices as usize))
            .unwrap_or_default()
        {
            polygon @ [_, _, _, ..] => data.push_polygon(polygon),
            few => {
                reading.warnings.add(TOO_FEW_CORNERS);
                data.push_polygon(&[few.first().copied().unwrap_or(0); 3]);
            }
        }
    }
    if mesh.faces.is_empty() {
        data.points = Points::all(data.positions.len());
    }
    let morphs::Morphs { targets, weights, properties } = morphs::morphs_of(mesh)?;
    let mut entry = MeshEntry::default();
    if !targets.is_empty() {
        (data.first_numbers, data.origin) = (vec![0; slot_count], Some(reading.origin(mesh.element.typed_id as usize)));
        entry.targets = vec![targets; slot_count];
    }
    let mut finished = reading.finish_mesh(data);
    if weights.iter().any(|&weight| weight != 0.0) {
        finished = entry.morphed(&finished, &weights)?;
    }
    let entry = Item::new(named(&mesh.element, properties), entry);
    Ok(Converted { mesh: Arc::new(finished), entry, slot_count, joints, has_loose_vertices })
}

/// Returns the joints, and whether any vertex has none.
fn add_weights(skin: &ufbx::SkinDeformer, data: &mut MeshData) -> Result<(Vec<(usize, DAffine3)>, bool), Error> {
    if skin.clusters.len() >= usize::from(u16::MAX) {
        return Err(Error::new(format!(
            "its skin has {} joints, which is more than glTF can number",
            skin.clusters.len()
        )));
    }
    let mut joints: Vec<(usize, DAffine3)> = Vec::new();
    let mut place_of = |cluster: &ufbx::Ref<ufbx::SkinCluster>| {
        let node = cluster.bone_node.as_ref()?.element.typed_id as usize;
        let place = joints.iter().position(|&(known, _)| known == node).unwrap_or(joints.len());
        joints.extend((place == joints.len()).then(|| (node, matrix(&cluster.geometry_to_bone))));
        Some(place as u16)
    };
    let places: Vec<_> = skin.clusters.iter().map(&mut place_of).collect();
    let (count, mut has_loose_vertices, mut own) = (data.positions.len(), false, Vec::<(u16, f64)>::new());
    for vertex in (0..count).filter(|_| !joints.is_empty()) {
        let range = skin
            .vertices
            .get(vertex)
            .map_or(0..0, |own| own.weight_begin as usize..(own.weight_begin + own.num_weights) as usize);
        own.clear();
        for weight in
            skin.weights.get(range).unwrap_or_default().iter().filter(|own| own.weight > 1e-20 && own.weight < 1e20)
        {
            let Some(&Some(joint)) = places.get(weight.cluster_index as usize) else { continue };
            match own.iter_mut().find(|(known, _)| *known == joint) {
                Some((_, sum)) => *sum += weight.weight,
                None => own.push((joint, weight.weight)),
            }
        }
        if own.is_empty() {
            own.push((joints.len() as u16, 1.0));
            has_loose_vertices = true;
        }
        let total: f64 = own.iter().map(|(_, weight)| weight).sum();
        for (index, &(joint, weight)) in own.iter().enumerate() {
            if index / 4 == data.influences.len() {
                memory::ensure(count * 32)?;
                data.influences.push(vec![[(0, 0.0); 4]; count]);
            }
            data.influences[index / 4][vertex][index % 4] = (joint, (weight / total) as f32);
        }
    }
    Ok((joints, has_loose_vertices))
}
