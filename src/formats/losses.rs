//! What a save in a given format would leave out.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::Format;
use crate::scene::{AlphaMode, Compression, Item, MapKind, Material, Mesh, Model, Node, Owner, Property, Scene};

/// Something that a scene may have and a format may not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    /// The one of this number among what the opened files hold and no save writes.
    Unkept(usize),
    /// Likewise, of what only the opened file's format holds.
    Native(usize),
    Attributes,
    Hierarchy,
    SeparateNodes,
    Hiding,
    Materials,
    Textures,
    FinishTextures,
    TextureTint,
    MaterialRules,
    Finish,
    FurtherMaterialProperties,
    VertexColors,
    TintingVertexColors,
    Normals,
    BareUvs,
    Surfaces,
    Polygons,
    PointsAndLines,
    PointsBesideOthers,
    SplitVertices,
    CamerasAndLights,
    Animation,
    OwnData,
    OtherScenes,
    Extras,
    Copyright,
    Variants,
    Packing,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loss {
    pub feature: Feature,
    pub message: String,
}

/// The shown nodes, and the materials that they use.
struct Content<'a> {
    scene: &'a Scene,
    nodes: Vec<&'a Node>,
    materials: Vec<&'a Item<Material>>,
}

impl Content<'_> {
    fn models(&self) -> impl Iterator<Item = &Model> {
        self.nodes.iter().filter_map(|node| node.model.as_ref())
    }

    fn any_node(&self, test: fn(&Node) -> bool) -> bool {
        self.nodes.iter().any(|node| test(node))
    }

    fn any_mesh(&self, test: fn(&Mesh) -> bool) -> bool {
        self.models().any(|model| test(&model.mesh))
    }

    fn any_material(&self, test: impl Fn(&Item<Material>) -> bool) -> bool {
        self.materials.iter().any(|material| test(material))
    }
}

/// Each with its words, the feature that it is a detail of, and how to tell that a scene has it. A detail is not
/// mentioned where the whole is lost.
type Check = (Feature, &'static str, Option<Feature>, fn(&Content) -> bool);

const CHECKS: &[Check] = {
    use Feature::*;
    &[
        (MaterialRules, "one-sided materials and alpha cutoffs", Some(Materials), |all| {
            all.any_material(|material| {
                !material.two_sided || matches!(material.alpha_mode, AlphaMode::Mask(cutoff) if cutoff != 0.5)
            })
        }),
        (Finish, "more of a material than its colour and its colour texture", Some(Materials), |all| {
            all.any_material(|material| {
                let plain = Material::plain(glam::Vec3::ONE);
                (material.metallic, material.roughness, material.emissive)
                    != (plain.metallic, plain.roughness, plain.emissive)
                    || material.each_map().any(|(kind, _)| kind != MapKind::BaseColor)
            })
        }),
        (FurtherMaterialProperties, "glTF's material extensions", Some(Materials), |all| {
            let is_further = |name: &String| !Property::EmissiveStrength.keys().contains(&name.as_str());
            all.any_material(|material| {
                material.properties.json()["extensions"].as_object().is_some_and(|all| all.keys().any(is_further))
            })
        }),
        (TintingVertexColors, "that vertex colours tint a texture", Some(Textures), |all| {
            let is_textured =
                |&id| all.scene.material(id).is_some_and(|material| material.map(MapKind::BaseColor).is_some());
            all.models().any(|model| {
                model.mesh.is_gltf && !model.mesh.colors.is_empty() && model.materials.iter().any(is_textured)
            })
        }),
        (Hierarchy, "the hierarchy", None, |all| all.any_node(|node| node.parent.is_some() || node.model.is_none())),
        (SeparateNodes, "separate nodes and their names", None, |all| all.models().count() > 1),
        (Hiding, "hiding and locking (hidden nodes are written like the others)", None, |all| {
            all.any_node(|node| node.hidden || node.locked)
        }),
        (Textures, "textures", None, |all| all.any_material(|material| material.maps.iter().any(Option::is_some))),
        (FinishTextures, "roughness, metallic and occlusion textures", Some(Textures), |all| {
            // An OBJ file's own materials stay in their libraries, with all the textures that those name.
            let own_source = all.scene.home.obj.as_ref().map(|obj| obj.source.id);
            all.any_material(|material| {
                let is_own = material.provenance.origin().is_some_and(|origin| Some(origin.source) == own_source);
                !is_own
                    && [MapKind::MetallicRoughness, MapKind::Occlusion].iter().any(|&kind| material.map(kind).is_some())
            })
        }),
        (TextureTint, "a texture's tint", Some(Textures), |all| {
            all.any_material(|material| material.base_color != glam::Vec4::ONE)
        }),
        (Materials, "materials", None, |all| !all.materials.is_empty()),
        (VertexColors, "vertex colours", None, |all| all.any_mesh(|mesh| !mesh.colors.is_empty())),
        (Normals, "normals", None, |all| all.any_mesh(|mesh| !mesh.normals.is_empty())),
        (BareUvs, "texture coordinates without a texture", None, |all| {
            all.any_mesh(|mesh| !mesh.uvs[0].is_empty()) && !all.any_material(|own| own.each_map().next().is_some())
        }),
        (Surfaces, "polygons and lines (their vertices become points)", None, |all| {
            all.any_mesh(|mesh| !mesh.is_cloud())
        }),
        (Polygons, "polygons of more than three sides (they become triangles)", Some(Surfaces), |all| {
            all.any_mesh(|mesh| !mesh.corner_ends.is_empty())
        }),
        (PointsAndLines, "points and lines", None, |all| all.any_mesh(|mesh| mesh.point_and_line_count() > 0)),
        (PointsBesideOthers, "points beside polygons or lines", Some(PointsAndLines), |all| {
            all.any_mesh(|mesh| !mesh.points.is_empty())
                && all.any_mesh(|mesh| !mesh.triangles.is_empty() || !mesh.lines.is_empty())
        }),
        (
            SplitVertices,
            "the vertices' numbers, since the faces' colours and texture coordinates move onto vertices",
            Some(Surfaces),
            |all| all.any_mesh(has_split_vertices),
        ),
        (CamerasAndLights, "cameras and lights", None, |all| {
            all.any_node(|node| node.camera.is_some() || node.light.is_some())
        }),
        (Animation, "animations and skins", None, |all| {
            all.scene.live_animations().next().is_some() || all.any_node(|node| node.skin.is_some())
        }),
        (OwnData, "markers, which can be exported as a table", None, |all| {
            all.any_node(|node| node.markers.iter().any(|marker| marker.measurement.is_none()))
        }),
        (OwnData, "measurements, which can be exported as a table", None, |all| {
            all.any_node(|node| node.markers.iter().any(|marker| marker.measurement.is_some()))
        }),
        (OwnData, "hit volumes and hand-set spheres", None, |all| {
            all.any_node(|node| node.sphere.is_some() || !node.volumes.is_empty())
        }),
        (OwnData, "stored views", None, |all| !all.scene.views.is_empty()),
        (Variants, "material variants", Some(Materials), |all| all.scene.variant_ids().next().is_some()),
        (Packing, "compressed meshes or embedded files", None, |all| {
            all.scene.packing.embeds || all.scene.packing.compression.is_some_and(|chosen| chosen != Compression::None)
        }),
        (Copyright, "the copyright notice", None, |all| all.scene.properties.stated(Property::Copyright).is_some()),
        (OtherScenes, "the scenes that are not shown", None, |all| all.scene.scenes.len() > 1),
        (Extras, "glTF's extras, extensions and morph targets, if there are any", None, |all| {
            all.any_mesh(|mesh| mesh.is_gltf) || has_extras(all)
        }),
    ]
};

pub(crate) fn losses(scene: &Scene, path: &Path) -> Vec<Loss> {
    let Some(format) = Format::of_path(path) else { return Vec::new() };
    let not_saved = |feature, what: &str| Loss { feature, message: format!("not saved: {what}") };
    let unkept = scene.unkept.iter().enumerate().map(|(index, what)| not_saved(Feature::Unkept(index), what));
    let native = scene.home.native.iter().enumerate().filter(|_| scene.home.format != Some(format.name));
    let mut losses: Vec<_> =
        unkept.chain(native.map(|(index, what)| not_saved(Feature::Native(index), what))).collect();
    let holds = |feature| (format.holds)(feature, scene);
    if CHECKS.iter().all(|check| holds(check.0)) {
        return losses;
    }
    let nodes: Vec<_> = scene.subtrees(scene.roots()).map(|(_, node)| node).collect();
    let models = nodes.iter().filter_map(|node| node.model.as_ref());
    let used: BTreeSet<_> = models.clone().flat_map(|model| model.materials.iter().copied()).collect();
    let columns: BTreeSet<_> =
        models.flat_map(|model| model.mesh.attributes.fields()).map(|field| field.name()).collect();
    if !columns.is_empty() && !holds(Feature::Attributes) {
        losses.push(not_saved(
            Feature::Attributes,
            &format!("the vertex properties {}", Vec::from_iter(columns).join(", ")),
        ));
    }
    let content = Content { scene, nodes, materials: used.iter().filter_map(|&id| scene.material(id)).collect() };
    for &(feature, words, whole, is_there) in CHECKS {
        if !holds(feature) && whole.is_none_or(holds) && is_there(&content) {
            losses.push(Loss { feature, message: format!("{} can't hold {words}", format.title) });
        }
    }
    losses
}

fn has_split_vertices(mesh: &Mesh) -> bool {
    let mut seen = rustc_hash::FxHashSet::default();
    !mesh.numbers.iter().all(|number| seen.insert(number))
}

/// Whether an edit has set something that only glTF has a place for.
fn has_extras(Content { scene, materials, .. }: &Content) -> bool {
    let has_any = |owner| {
        (0..scene.count(owner)).any(|index| scene.properties(owner, index).is_some_and(|all| !all.json().is_null()))
    };
    [Owner::Scene, Owner::Node, Owner::Mesh].into_iter().any(has_any)
        || !scene.properties.json()["extras"].is_null()
        || materials
            .iter()
            .any(|material| material.properties.json().get("extras").is_some_and(|extras| *extras != Value::Null))
}
