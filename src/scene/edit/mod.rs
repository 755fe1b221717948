//! Changes to a scene. [`Scene::apply`] is the only way to make one.

mod animations;
mod arguments;
mod extras;
mod line;
mod list;
mod materials;
mod meshes;
mod nodes;
mod properties;
mod repair;
mod sameness;
mod tidying;
mod volumes;
mod weighing;

pub(crate) use arguments::polygon_ranges;
use glam::{DMat3, DVec3};
pub(crate) use line::{Journal, Line};
pub use list::Edit;
pub use nodes::clip::{Clip, ImageFile};
pub(crate) use nodes::clip::{ClipRecord, Start};
pub use nodes::key_offsets::KeyOffset;
pub use nodes::placement::Motion;
pub use repair::Defect;

use super::{Finding, MaterialId, Node, NodeId, Owner, Scene};

/// Why an edit was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct EditError(String);

impl EditError {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }

    pub(crate) fn no_node(number: impl std::fmt::Display) -> Self {
        Self(format!("there is no node {number}"))
    }
}

/// What edits made, and what they gave reason to mention.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The new nodes, without those that came as their children.
    pub nodes: Vec<NodeId>,
    /// The materials that [`Edit::AddMaterial`] made.
    pub materials: Vec<MaterialId>,
    /// Warnings.
    pub findings: Vec<Finding>,
}

impl Outcome {
    pub(crate) fn extend(&mut self, other: Self) {
        self.nodes.extend(other.nodes);
        self.materials.extend(other.materials);
        self.findings.extend(other.findings);
    }
}

impl Scene {
    /// An edit that fails may leave the scene half changed, so callers work on a clone and keep it only on success.
    pub fn apply(&mut self, edit: &Edit) -> Result<Outcome, EditError> {
        let (scene, mut outcome) = (&mut self.0, Outcome::default());
        scene.check_ids(edit)?;
        let Outcome { nodes: made, materials, findings } = &mut outcome;
        match *edit {
            Edit::Translate(node, offset) => scene.place(&[node], Motion::by(offset), findings)?,
            Edit::Rotate(node, degrees) => {
                let pivot = scene.world_from_local(node).translation;
                scene.place(&[node], Motion::about(pivot, rotation_from_degrees(degrees)), findings)?;
            }
            Edit::Scale(node, factors) => scene.scale_in_place(node, factors, findings)?,
            Edit::MoveNodes(ref nodes, motion) => scene.place(nodes, motion, findings)?,
            Edit::Rename(node, ref name) => scene.node_mut(node)?.name.clone_from(name),
            Edit::Set(ref pointer, ref value) => scene.set(pointer, Some(value), findings)?,
            Edit::Unset(ref pointer) => scene.set(pointer, None, findings)?,

            Edit::Delete(node) => scene.delete(&[node])?,
            Edit::DeleteNodes(ref nodes) => scene.delete(nodes)?,
            Edit::Hide(node) => scene.set_hidden(&[node], true, findings)?,
            Edit::Show(node) => scene.set_hidden(&[node], false, findings)?,
            Edit::SetHidden(ref nodes, hidden) => scene.set_hidden(nodes, hidden, findings)?,
            Edit::SetLocked(ref nodes, locked) => scene.set_locked(nodes, locked, findings)?,
            Edit::Duplicate(node, ref name) => *made = scene.duplicate(&[node], |_| name.clone())?,
            Edit::DuplicateNodes(ref nodes) => *made = scene.duplicate_with_fresh_names(nodes)?,
            Edit::Parent(node, parent) => scene.reparent(&[node], parent, findings)?,
            Edit::ParentNodes(ref nodes, parent) => scene.reparent(nodes, parent, findings)?,
            Edit::Group(ref nodes, origin) => made.push(scene.group(nodes, origin, findings)?),
            Edit::Add(shape, ref name) => made.push(scene.add_shape(shape, name)),
            Edit::AddEmpty(ref name) => made.push(scene.add_node(Node::named(name))),
            Edit::AddCamera(ref name, ref camera) => made.push(scene.add_camera(name, camera)?),
            Edit::Paste(ref clip) => *made = scene.paste(&clip.scene, &clip.nodes, findings)?,
            Edit::UseScene(index) => scene.shown = scene.find_item(Owner::Scene, &index.to_string())?,

            Edit::DeletePolygons(node, ref polygons) => scene.delete_parts(node, polygons, &[], &[])?,
            Edit::DeleteParts(node, ref polygons, ref edges, ref vertices) => {
                scene.delete_parts(node, polygons, edges, vertices)?
            }
            Edit::Crop(node, ref planes) => scene.crop(node, planes)?,
            Edit::KeepVertices(node, ref vertices) => scene.keep_numbered(node, vertices, true)?,
            Edit::FlipPolygons(node, ref polygons) => scene.flip_polygons(node, polygons)?,
            Edit::MoveVertices(node, ref vertices, motion) => scene.move_vertices(node, vertices, motion, None)?,
            Edit::MovePosedVertices(node, ref vertices, motion, pose) => {
                scene.move_vertices(node, vertices, motion, Some(pose))?
            }
            Edit::ExtrudePolygons(node, ref polygons, distance) => scene.extrude_polygons(node, polygons, distance)?,
            Edit::CopyPolygons(node, ref polygons, ref name) => made.push(scene.copy_polygons(node, polygons, name)?),
            Edit::SeparatePolygons(node, ref polygons) => made.push(scene.separate_polygons(node, polygons)?),

            Edit::AddMaterial(ref name, like) => materials.push(scene.new_material(name, like)),
            Edit::AssignMaterial(ref nodes, material) => scene.assign_material(nodes, material, findings)?,
            Edit::PaintPolygons(node, ref polygons, material) => {
                scene.paint_polygons(node, polygons, material, None)?
            }

            Edit::DeleteAnimation(animation) => scene.delete_animation(animation),
            Edit::ImportAnimations(ref clip) => scene.import_animations(&clip.scene, &clip.nodes, findings)?,
            Edit::OffsetKeys(ref nodes, ref offsets) => scene.offset_keys(nodes, offsets)?,

            Edit::AddVolume(node, volume) => scene.add_volume(node, volume)?,
            Edit::FitVolumes(node, kind, count) => scene.fit_volumes(node, (kind, count), findings)?,
            Edit::SetLens(node, ref camera) => scene.set_lens(node, camera, findings)?,

            Edit::SetOrigin(node, point) => scene.set_origin(node, point, findings)?,
            Edit::ApplyTransform(node) => scene.apply_transform(node, findings)?,
            Edit::Array(ref nodes, count, step) => *made = scene.array(nodes, (count, step), findings)?,
            Edit::Mirror(node, direction) => scene.mirror(node, direction, findings)?,
            Edit::Place(ref part, ref name, motion) => {
                made.push(scene.add_part(part, scene.fresh_name(name), motion.matrix(), findings)?)
            }
            Edit::Replace(ref part, ref name, ref nodes) => *made = scene.replace(part, name, nodes, findings)?,
            Edit::Join(ref nodes) => scene.join(nodes, findings)?,
            Edit::SplitByShells(node) => *made = scene.split_by_shells(node, findings)?,
            Edit::SplitByMaterials(node) => *made = scene.split_by_materials(node, findings)?,
            Edit::Convert(factor, degrees) => scene.convert(factor, rotation_from_degrees(degrees), findings)?,
            Edit::Reorder(ref nodes, parent, next) => scene.reorder(nodes, (parent, next), findings)?,
            Edit::AddLight(ref name, ref light) => made.push(scene.add_light(name, light)?),
            Edit::Unshare(node) => scene.unshare(node)?,
            Edit::AssignSlot(node, slot, material, variant) => {
                scene.assign_slot((node, slot), material, variant, findings)?
            }
            Edit::PaintVariant(node, ref polygons, material, variant) => {
                scene.paint_polygons(node, polygons, material, Some(variant))?
            }
            Edit::DeleteMaterial(material) => scene.delete_material(material, findings)?,
            Edit::AddVariant(ref name, like) => scene.add_variant(name, like)?,
            Edit::DeleteVariant(variant) => scene.delete_variant(variant)?,
            Edit::SetTexture(ref slot, ref file) => scene.set_texture(slot, file, findings)?,
            Edit::UseImage(ref slot, image) => scene.use_image(slot, image, findings)?,
            Edit::SetSampler(ref slot, ref sampler) => scene.set_sampler(slot, sampler, findings)?,
            Edit::DeleteImage(image) => scene.delete_image(image, findings)?,
            Edit::MergeDuplicates => scene.merge_duplicates(findings)?,
            Edit::Prune => scene.prune(findings),
            Edit::MaxTexture(pixels) => scene.scale_images(pixels, findings)?,
            Edit::EncodeImages(encoding, quality) => scene.encode_images(encoding, quality, findings)?,
            Edit::Compress(compression) => scene.packing.compression = Some(compression),
            Edit::Embed => scene.packing.embeds = true,

            Edit::Repair(ref nodes) => scene.repair(nodes, findings)?,
            Edit::RepairPolygons(node, defect, ref polygons) => {
                scene.repair_polygons(node, (defect, polygons), findings)?
            }
            Edit::Weld(node, distance) => scene.weld(node, distance, findings)?,
            Edit::RecomputeNormals(node, degrees) => scene.recompute_normals(node, degrees)?,
            Edit::RemoveSmallShells(node, size) => scene.remove_small_shells(node, size, findings)?,
            Edit::NormalizeWeights(node) => scene.normalize_weights(node)?,
        }
        Ok(outcome)
    }
}

fn rotation_from_degrees(degrees: DVec3) -> DMat3 {
    let about = |axis: usize| crate::geom::turn(DVec3::AXES[axis], degrees[axis]);
    about(2) * about(1) * about(0)
}
