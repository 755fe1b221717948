//! Giving a node another space of its own, while nothing that it holds moves in the world.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use crate::geom::{Aabb, Sphere, is_flat, largest_stretch};
use crate::scene::edit::meshes::remesh::Remesh;
use crate::scene::edit::{EditError, KeyOffset};
use crate::scene::{Baking, Finding, Mesh, MeshData, NodeId, Owner, Property, SceneData, Transform};

/// A mesh that is this many times its size from its origin would show f32's steps.
const FARTHEST_IN_SIZES: f64 = 4096.0;

impl SceneData {
    pub(crate) fn set_origin(
        &mut self,
        id: NodeId,
        point: DVec3,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let world = self.world_from_local(id);
        if is_flat(&world.matrix3) {
            return Err(EditError::new(format!("{} is flattened by a zero scale", self.label(id))));
        }
        let (old, shift) = (self.node_mut(id)?.transform, world.matrix3.inverse() * (point - world.translation));
        if shift == DVec3::ZERO {
            return Ok(());
        }
        let translation = self.world_from_parent(id).inverse().transform_point3(point);
        let new = old.changed_to(DAffine3 { translation, ..old.matrix() });
        self.rebase(id, new, DAffine3::from_translation(-shift), findings)?;
        self.offset_keys(&[id], &[KeyOffset::by(translation - old.matrix().translation)])?;
        let is_keyed = |path: &str| self.animations_of(Owner::Node, id.index(), path).next().is_some();
        if is_keyed("rotation") || is_keyed("scale") {
            let message =
                format!("{} now turns and scales about its new origin when an animation plays", self.label(id));
            findings.push(Finding::side_effect(id, message));
        }
        Ok(())
    }

    pub(crate) fn apply_transform(&mut self, id: NodeId, findings: &mut Vec<Finding>) -> Result<(), EditError> {
        let (label, node) = (self.label(id), self.node_mut(id)?);
        let old = node.transform.matrix();
        match () {
            () if old == DAffine3::IDENTITY => Ok(()),
            () if node.animated => {
                Err(EditError::new(format!("{label} is animated, and its keys would bring the transform back")))
            }
            () if is_flat(&old.matrix3) => Err(EditError::new(format!("{label} is flattened by a zero scale"))),
            () => self.rebase(id, Transform::default(), old, findings),
        }
    }

    /// Why a node's own space has to stay as it is, if it does.
    pub fn why_space_is_fixed(&self, id: NodeId) -> Option<&'static str> {
        let node = self.node(id)?;
        Some(match () {
            () if node.camera.is_some() => "is a camera, which would move",
            () if node.light.is_some() => "is a light, which would move",
            () if node.gpu_instances.is_some() => "has instances, which are placed in its space",
            () if self.is_joint(id) => "is a joint, which a skin depends on",
            () => return None,
        })
    }

    pub(crate) fn is_joint(&self, id: NodeId) -> bool {
        self.skins.iter().any(|skin| skin.joints.contains(&id))
            && self.all_nodes().filter_map(|(_, node)| self.skin(node)).any(|skin| skin.joints.contains(&id))
    }

    fn rebase(
        &mut self,
        id: NodeId,
        transform: Transform,
        new_from_old: DAffine3,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let label = self.label(id);
        if let Some(cause) = self.why_space_is_fixed(id) {
            return Err(EditError::new(format!("{label} {cause}")));
        }
        self.set_transform(id, transform)?;
        let node = self.node_mut(id)?;
        for marker in &mut node.markers {
            marker.point = new_from_old.transform_point3(marker.point);
            if let Some(normal) = marker.measurement.as_mut().and_then(|point| point.normal.as_mut()) {
                *normal = (new_from_old.matrix3.inverse().transpose() * *normal).normalize_or(*normal);
            }
        }
        for volume in &mut node.volumes {
            *volume = if new_from_old.matrix3 == DMat3::IDENTITY {
                volume.moved(new_from_old.translation)
            } else {
                volume.transformed(&new_from_old)
            };
        }
        node.sphere = node.sphere.map(|Sphere { center, radius }| Sphere {
            center: new_from_old.transform_point3(center),
            radius: radius * largest_stretch(&new_from_old.matrix3),
        });
        let node = node.clone();
        self.change_spaces(node.children.iter().map(|&child| (child, new_from_old)).collect(), findings)?;
        let extensions = node.properties.json()["extensions"].as_object().into_iter().flat_map(|all| all.keys());
        for name in extensions.filter(|name| !name.starts_with("KHR_node_")) {
            findings.push(Finding::side_effect(
                id,
                format!("the {name} of {label} may still go by its old origin and axes"),
            ));
        }
        // A skinned mesh is placed by its joints alone.
        if node.model.is_none() || self.working_skin(&node).is_some() {
            return Ok(());
        }
        let model = self.model_to_remake(id)?;
        let mesh = baked(&model.mesh, &new_from_old).ok_or_else(|| {
            EditError::new(format!("that would take the vertices of {label} beyond the largest number"))
        })?;
        if mesh.offset != DVec3::ZERO {
            // A save would put the offset where the keys replace it.
            if node.animated {
                return Err(EditError::new(format!(
                    "{label} is animated, and would be too far from its origin for 32-bit vertices"
                )));
            }
            let message =
                format!("{label} is too far from its origin for 32-bit vertices, so a glTF save gives it a nearer one");
            findings.push(Finding::side_effect(id, message));
        }
        let has_thickness =
            |&slot| self.material(slot).is_some_and(|all| all.properties.number(Property::Thickness) > 0.0);
        if (new_from_old.matrix3.determinant().abs() - 1.0).abs() > 1e-6 && model.materials.iter().any(has_thickness) {
            findings.push(Finding::side_effect(
                id,
                format!("the thickness in the material of {label} is not scaled along"),
            ));
        }
        self.set_mesh(id, &model, mesh)
    }
}

/// An offset for a mesh within these bounds. A glTF save moves the origin by it, so there is one only where it must be.
pub(crate) fn needed_offset(bounds: Aabb) -> DVec3 {
    let is_far =
        bounds.non_empty().is_some_and(|bounds| bounds.magnitude() > bounds.size().max_element() * FARTHEST_IN_SIZES);
    if is_far { MeshData::offset_for(bounds) } else { DVec3::ZERO }
}

/// `None` if a vertex would be beyond the largest number.
fn baked(mesh: &Arc<Mesh>, transform: &DAffine3) -> Option<Mesh> {
    let placed = *transform * DAffine3::from_translation(mesh.offset);
    let offset = needed_offset(mesh.bounds.transformed(&placed));
    let (step, mut remesh) = (Baking::of(DAffine3::from_translation(-offset) * placed), Remesh::new(mesh));
    for polygon in mesh.polygons() {
        // The outside stays out.
        if step.is_mirror() {
            remesh.reverse(polygon, |_, vertex| vertex)
        } else {
            remesh.keep(polygon, mesh.slot_of(polygon))
        }
    }
    let mut data = remesh.data;
    data.offset = offset;
    data.positions = mesh.positions.iter().map(|&position| step.position(position)).collect();
    data.normals = mesh.normals.iter().map(|&normal| step.normal(normal, normal)).collect();
    if let Some(derivation) = &mut data.derivation {
        let before = derivation.clone();
        derivation.baked = Some(Baking::of(step.points * before.baked.map(|baked| baked.points).unwrap_or_default()));
        // What no other edit has touched is worked out from the file's values, which is how a save tells it.
        for (vertex, was) in before.vertices.iter().map(|&was| was as usize).enumerate() {
            if mesh.positions[vertex] == before.loaded_position(was) {
                data.positions[vertex] = derivation.loaded_position(was);
            }
            let side = |normal: &_| [1.0, -1.0].into_iter().find(|&side| *normal == before.loaded_normal(was) * side);
            if let Some(side) = mesh.normals.get(vertex).and_then(side) {
                data.normals[vertex] = derivation.loaded_normal(was) * side;
            }
        }
    }
    data.positions.iter().all(MeshData::is_usable).then(|| Mesh::new(data))
}
