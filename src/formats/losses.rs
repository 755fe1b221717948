//! What a save in a given format would leave out.

use std::collections::BTreeSet;

use crate::scene::{AlphaMode, Format, MapKind, Material, Model, Node, Scene};

pub(crate) fn losses(scene: &Scene, path: &std::path::Path) -> Vec<String> {
    let Some(format) = Format::of_path(path) else { return Vec::new() };
    let native = scene.home.native.iter().filter(|_| scene.format != Some(format));
    let mut lines: Vec<_> = scene.unkept.iter().chain(native).map(|what| format!("not saved: {what}")).collect();
    let nodes: Vec<_> = scene.subtrees(scene.roots()).map(|(_, node)| node).collect();
    let columns = nodes.iter().filter_map(|node| node.mesh()).flat_map(|mesh| &mesh.fields.columns);
    let columns: BTreeSet<_> = columns.map(|column| column.name.as_str()).collect();
    if format != Format::Ply && !columns.is_empty() {
        lines.push(format!("not saved: the PLY vertex properties {}", Vec::from_iter(columns).join(", ")));
    }
    if matches!(format, Format::Gltf | Format::Glb) {
        return lines;
    }
    let any = |test: fn(&Node) -> bool| nodes.iter().any(|node| test(node));
    let any_mesh =
        |test: fn(&crate::scene::Mesh) -> bool| nodes.iter().filter_map(|node| node.mesh()).any(|mesh| test(mesh));
    let models = nodes.iter().filter_map(|node| node.model.as_ref());
    let used: BTreeSet<_> = models.clone().flat_map(|model| model.materials.iter().copied()).collect();
    let materials: Vec<&Material> = used.iter().filter_map(|&id| scene.material(id)).collect();
    let has_map =
        |kinds: &[MapKind]| materials.iter().any(|material| kinds.iter().any(|&kind| material.map(kind).is_some()));
    let (obj, stl, ply) = (format == Format::Obj, format == Format::Stl, format == Format::Ply);
    let one_texture = ply && super::ply::sole_texture(scene).is_some();
    let keeps_nodes = obj || (stl && scene.format == Some(Format::Stl));
    let tints_texture = |model: &Model| {
        let is_textured = |&id| scene.material(id).is_some_and(|material| material.map(MapKind::BaseColor).is_some());
        model.mesh.is_gltf && !model.mesh.colors.is_empty() && model.materials.iter().any(is_textured)
    };
    // The OBJ file's own materials stay in their libraries, with all the textures that those name.
    let own_source = scene.home.obj.as_ref().map(|obj| obj.source.id);
    let is_own = |material: &Material| material.origin.is_some_and(|origin| Some(origin.source) == own_source);
    let needs_more_maps = |material: &&Material| {
        !is_own(material)
            && [MapKind::MetallicRoughness, MapKind::Occlusion].iter().any(|&kind| material.map(kind).is_some())
    };
    let has_own_rules = |material: &&Material| {
        let has_cutoff = matches!(material.alpha_mode, AlphaMode::Mask(cutoff) if cutoff != 0.5);
        !material.two_sided || has_cutoff
    };
    let lost = [
        (obj && materials.iter().any(has_own_rules), "one-sided materials and alpha cutoffs"),
        ((obj || one_texture) && models.clone().any(tints_texture), "that vertex colours tint a texture"),
        (any(|node| node.parent.is_some() || node.model.is_none()), "the hierarchy"),
        (!keeps_nodes && models.clone().count() > 1, "separate nodes and their names"),
        (any(|node| node.hidden || node.locked), "hiding and locking (hidden nodes are written like the others)"),
        (!obj && !one_texture && has_map(&MapKind::ALL), "textures"),
        (one_texture && materials.iter().any(|material| material.base_color != glam::Vec4::ONE), "a texture's tint"),
        (!obj && !one_texture && !materials.is_empty(), "materials"),
        (stl && any_mesh(|mesh| !mesh.colors.is_empty()), "vertex colours"),
        (
            stl && any_mesh(|mesh| !mesh.corner_ends.is_empty()),
            "polygons of more than three sides (they become triangles)",
        ),
        (stl && any_mesh(|mesh| mesh.point_and_line_count() > 0), "points and lines"),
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
        (any_mesh(|mesh| mesh.is_gltf), "glTF's extras, extensions and morph targets, if there are any"),
    ];
    if obj && materials.iter().any(needs_more_maps) {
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
