//! What a save in a given format would leave out.

use crate::scene::{Format, MapKind, Material, Node, Scene};

pub(crate) fn losses(scene: &Scene, path: &std::path::Path) -> Vec<String> {
    let Some(format) = Format::of_path(path) else { return Vec::new() };
    let keeps_libraries =
        format == Format::Obj && super::obj::keeps_libraries(scene, super::output::is_at_home(scene, path));
    let unkept = scene.unkept.iter().chain(scene.home.libraries.unkept.iter().filter(|_| !keeps_libraries));
    let mut lines: Vec<_> = unkept.map(|what| format!("not saved: {what}")).collect();
    if matches!(format, Format::Gltf | Format::Glb) {
        return lines;
    }
    let nodes: Vec<_> = scene.subtrees(scene.roots()).map(|(_, node)| node).collect();
    let any = |test: fn(&Node) -> bool| nodes.iter().any(|node| test(node));
    let any_mesh =
        |test: fn(&crate::scene::Mesh) -> bool| nodes.iter().filter_map(|node| node.mesh()).any(|mesh| test(mesh));
    let models = nodes.iter().filter_map(|node| node.model.as_ref());
    let used: std::collections::BTreeSet<_> =
        models.clone().flat_map(|model| model.materials.iter().copied()).collect();
    let materials: Vec<&Material> = used.iter().filter_map(|&id| scene.material(id)).collect();
    let has_map =
        |kinds: &[MapKind]| materials.iter().any(|material| kinds.iter().any(|&kind| material.map(kind).is_some()));
    let (obj, stl, ply) = (format == Format::Obj, format == Format::Stl, format == Format::Ply);
    let one_texture = ply && super::ply::sole_texture(scene).is_some();
    let keeps_nodes = obj || (stl && scene.format == Some(Format::Stl));
    let lost = [
        (any(|node| node.parent.is_some() || node.model.is_none()), "the hierarchy"),
        (!keeps_nodes && models.count() > 1, "separate nodes and their names"),
        (any(|node| node.hidden || node.locked), "hiding and locking (hidden nodes are written like the others)"),
        (!obj && !one_texture && has_map(&MapKind::ALL), "textures"),
        (one_texture && materials.iter().any(|material| material.base_color != glam::Vec4::ONE), "a texture's tint"),
        (!obj && !one_texture && !materials.is_empty(), "materials"),
        (stl && any_mesh(|mesh| !mesh.colors.is_empty()), "vertex colours"),
        (
            stl && any_mesh(|mesh| !mesh.corner_ends.is_empty()),
            "polygons of more than three sides (they become triangles)",
        ),
        (stl && any_mesh(|mesh| mesh.loose_count() > 0), "points and lines"),
        (
            ply && any_mesh(|mesh| !mesh.points.is_empty())
                && any_mesh(|mesh| !mesh.triangles.is_empty() || !mesh.lines.is_empty()),
            "points beside polygons or lines",
        ),
        (any(|node| node.camera.is_some() || node.light.is_some()), "cameras and lights"),
        (any(|node| node.animated || node.skin.is_some()), "animations and skins"),
        (
            any(|node| !node.markers.is_empty() || node.sphere.is_some()) || !scene.views.is_empty(),
            "markers, hand-set spheres and stored views",
        ),
        (scene.root_sets.len() > 1, "the scenes that are not shown"),
        (any_mesh(|mesh| mesh.is_gltf()), "glTF's extras, extensions and morph targets, if there are any"),
    ];
    if obj && !keeps_libraries && has_map(&[MapKind::MetallicRoughness, MapKind::Occlusion]) {
        lines.push("not saved: roughness, metallic and occlusion textures".into());
    }
    if ply && scene.format == Some(Format::Ply) && any_mesh(has_split_vertices) {
        lines.push(
            "not saved: the vertices' numbers, since the faces' colours and texture coordinates move onto vertices"
                .into(),
        );
    }
    let name = format.extension().to_uppercase();
    lines.extend(lost.into_iter().filter(|(applies, _)| *applies).map(|(_, what)| format!("{name} can't hold {what}")));
    lines
}

fn has_split_vertices(mesh: &crate::scene::Mesh) -> bool {
    let mut seen = rustc_hash::FxHashSet::default();
    !mesh.numbers.iter().all(|number| seen.insert(number))
}
