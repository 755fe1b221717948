//! The edits that panels and commands make, in terms of the selection.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::document::Draft;
use super::{Editor, Selection};
use crate::geom::{Ray, Sphere};
use crate::pick::{self, Backfaces, Rules};
use crate::scene::{Edit, EditError, Lens, Material, MaterialId, Node, NodeId, SceneCamera, Shape, Transform};

pub(crate) enum Change {
    Rename(NodeId, String),
    SetTransform(NodeId, Transform),
    SetHidden(NodeId, bool),
    SetLocked(NodeId, bool),
    /// In the node's own space. `None` goes back to the smallest.
    SetSphere(NodeId, Option<Sphere>),
    Reparent(Vec<NodeId>, Option<NodeId>),
    SetMaterial(MaterialId, Box<Material>),
    /// To the selected polygons or nodes.
    AssignMaterial(MaterialId),
    AssignNewMaterial(Box<Material>),
    Add(Shape),
    /// In world units.
    Extrude(f64),
    RenameMarker(NodeId, usize, String),
    RemoveMarker(NodeId, usize),
    StoreView(String),
    ForgetView(usize),
}

impl Change {
    fn label(&self) -> &'static str {
        match self {
            Self::Rename(..) => "Rename",
            Self::SetTransform(..) => "Transform",
            Self::SetHidden(_, hidden) => ["Show", "Hide"][usize::from(*hidden)],
            Self::SetLocked(_, locked) => ["Unlock", "Lock"][usize::from(*locked)],
            Self::SetSphere(..) => "Bounding sphere",
            Self::Reparent(..) => "Reparent",
            Self::SetMaterial(..) => "Edit material",
            Self::AssignMaterial(_) => "Assign material",
            Self::AssignNewMaterial(_) => "New material",
            Self::Add(_) => "Add",
            Self::Extrude(_) => "Extrude",
            Self::RenameMarker(..) => "Rename marker",
            Self::RemoveMarker(..) => "Unpin",
            Self::StoreView(_) => "Store view",
            Self::ForgetView(_) => "Forget view",
        }
    }
}

impl Editor {
    pub(super) fn preview_change(&mut self, change: &Change) {
        let (stored_view, place_for_shape) = (self.rig.stored(String::new()), self.place_for_shape());
        self.preview(change.label(), |draft| {
            let scene = &mut draft.scene;
            match *change {
                Change::Rename(node, ref name) => _ = scene.apply(&Edit::Rename(node, name.clone()))?,
                Change::SetTransform(node, transform) => {
                    scene.set_transform(node, transform)?;
                    draft.warnings = scene.animation_warning(&[node]);
                    let is_skinned = scene.carriers(&[node]) != [node];
                    draft.warnings.extend(is_skinned.then(|| {
                        "A skinned mesh follows its joints, not its own transform: use the gizmo to move it".into()
                    }));
                }
                Change::SetHidden(node, hidden) => scene.node_mut(node)?.hidden = hidden,
                Change::SetLocked(node, locked) => {
                    scene.node_mut(node)?.locked = locked;
                    draft.deselect_locked();
                }
                Change::SetSphere(_, Some(sphere))
                    if !(sphere.center.is_finite() && (0.0..f64::MAX).contains(&sphere.radius)) =>
                {
                    return Err(EditError::new("it needs a finite centre, and a radius of zero or more"));
                }
                Change::SetSphere(node, sphere) => scene.node_mut(node)?.sphere = sphere,
                Change::Reparent(ref nodes, parent) => draft.warnings = scene.reparent(nodes, parent)?,
                Change::SetMaterial(id, ref material) => {
                    Arc::make_mut(&mut scene.materials)
                        .get_mut(id.index())
                        .into_iter()
                        .for_each(|slot| *slot = Arc::new(Material::clone(material)));
                }
                Change::AssignMaterial(id) => assign_material(draft, id)?,
                Change::AssignNewMaterial(ref material) => {
                    let id = scene.add_material(Material::clone(material));
                    assign_material(draft, id)?;
                }
                Change::Add(shape) => {
                    let node = scene.add_shape(shape, shape.name());
                    scene.set_transform(node, place_for_shape)?;
                    draft.select(vec![node]);
                }
                Change::Extrude(distance) => {
                    for (node, polygons) in draft.selection.polygons() {
                        let mesh =
                            scene.node(node).and_then(|node| node.mesh()).ok_or_else(|| EditError::no_node(node))?;
                        let direction: DVec3 =
                            polygons.iter().map(|&polygon| mesh.area_vector(polygon, &DAffine3::IDENTITY)).sum();
                        let stretch =
                            scene.world_from_local(node).transform_vector3(direction.normalize_or(DVec3::Y)).length();
                        scene.extrude_polygons(node, polygons, distance / stretch)?;
                    }
                }
                Change::RenameMarker(node, index, ref name) => {
                    if let Some(marker) = scene.node_mut(node)?.markers.get_mut(index) {
                        marker.name.clone_from(name);
                    }
                }
                Change::RemoveMarker(node, index) => remove_at(&mut scene.node_mut(node)?.markers, index),
                Change::StoreView(ref name) => {
                    let views = Arc::make_mut(&mut scene.views);
                    let view = crate::scene::StoredView { name: name.clone(), ..stored_view };
                    match views.iter_mut().find(|known| known.name == *name) {
                        Some(known) => *known = view,
                        None => views.push(view),
                    }
                }
                Change::ForgetView(index) => remove_at(Arc::make_mut(&mut scene.views), index),
            }
            Ok(())
        });
    }

    /// At the origin if that is in view, and at the power of ten that suits the view.
    fn place_for_shape(&self) -> Transform {
        let (view, camera) = (&self.rig.view, self.rig.view.camera());
        let is_in_view = |pixel: glam::DVec2| pixel.clamp(glam::DVec2::ZERO, camera.size) == pixel;
        let translation = if camera.project(DVec3::ZERO).is_some_and(is_in_view) { DVec3::ZERO } else { view.target };
        let shown_height = camera.pixel_size(camera.depth(translation)) * camera.size.y;
        let scale = DVec3::splat(10_f64.powi((shown_height * 0.1).log10().round() as i32));
        Transform::Parts { translation, rotation: glam::DQuat::IDENTITY, scale }
    }

    pub(super) fn delete_selection(&mut self) {
        self.edit("Delete", |Draft { scene, selection, .. }| {
            scene.delete(selection.nodes())?;
            for (&node, parts) in selection.parts() {
                scene.delete_parts(node, &parts.polygons, &parts.edges, &parts.vertices)?;
            }
            *selection = Arc::default();
            Ok(())
        });
    }

    pub(super) fn duplicate_selection(&mut self) {
        self.edit("Duplicate", |draft| {
            let copy_name = |name: &str| format!("{name} copy").trim_start().to_owned();
            let mut copies = draft.scene.duplicate(draft.selection.nodes())?;
            for &copy in &copies {
                draft.scene.node_mut(copy).map(|node| node.name = copy_name(&node.name))?;
            }
            // Within their own mesh, copies would be welded to the polygons under them, and could never be moved off.
            for (node, polygons) in draft.selection.polygons() {
                let name = copy_name(draft.scene.name(node));
                copies.push(draft.scene.copy_polygons(node, polygons, name)?);
            }
            draft.select(copies);
            Ok(())
        });
    }

    pub(super) fn separate_selection(&mut self) {
        self.edit("Separate", |draft| {
            let parts = draft
                .selection
                .polygons()
                .map(|(node, polygons)| draft.scene.separate_polygons(node, polygons))
                .collect::<Result<_, _>>()?;
            draft.select(parts);
            Ok(())
        });
    }

    pub(super) fn add_node(&mut self, label: &str, node: Node) {
        self.edit(label, |draft| {
            draft.selection = Arc::new(Selection::of_nodes(vec![draft.scene.add_node(node)]));
            Ok(())
        });
    }

    pub(super) fn add_camera(&mut self) {
        self.rig.arrive();
        let mut view = self.rig.view;
        // Fitted planes would clip the scene as soon as anything moved.
        if self.rig.fit && view.is_perspective() {
            (view.near, view.far) = (view.near.min(view.distance() * 0.01), view.far * 10.0);
        }
        // glTF has no near plane behind the eye, so the camera steps back.
        let back = (-view.near).max(0.0);
        let lens = Lens { projection: view.projection, near: view.near + back, far: Some(view.far + back) };
        let turn: DMat3 = view.camera().view_from_world().transpose();
        let transform =
            Transform::default().changed_to(DAffine3::from_mat3_translation(turn, view.eye + turn.z_axis * back));
        self.add_node(
            "Add camera",
            Node { transform, camera: Some(Arc::new(SceneCamera { lens, origin: None })), ..Node::named("Camera") },
        );
    }

    /// Lowers each selected node until one of its vertices meets a surface, or else the ground plane.
    pub(super) fn drop_selection(&mut self) {
        const RAYS: usize = 4000;
        if !self.get_ready_for_many_rays() {
            return;
        }
        let (others, stage, up) = (self.stage_without_selection(), self.document.stage.clone(), self.rig.up);
        let rules = Rules { backfaces: Backfaces::Show, ..Rules::default() };
        others.prepare();
        self.edit("Drop", |draft| {
            let tops = draft.scene.topmost(draft.selection.nodes());
            for &node in &tops {
                let instances = stage.scene.subtrees(&[node]).flat_map(|(id, _)| stage.instances_of(id));
                let mut points: Vec<_> = instances
                    .flat_map(|instance| instance.mesh().drawn_vertices().map(|vertex| instance.vertex(vertex)))
                    .collect();
                points.extend(points.is_empty().then(|| stage.scene.world_from_local(node).translation));
                points.sort_unstable_by(|a, b| a.dot(up).total_cmp(&b.dot(up)));
                // Starting a little above finds a surface that it already rests on.
                let margin =
                    (points[points.len() - 1] - points[0]).dot(up) * 1e-4 + points[0].abs().max_element() * 1e-9;
                let budget = (RAYS / tops.len()).max(8);
                let samples = points.iter().take(budget).chain(points.iter().step_by(points.len() / budget + 1));
                let gap_below = |&point: &DVec3| {
                    let cast = |lift: f64| {
                        pick::cast_ray(&others, Ray { origin: point + up * lift, direction: -up }, &rules)
                            .hits
                            .pop()
                            .map(|hit| (hit.distance - lift, hit.front))
                    };
                    // The underside of something that rests on it doesn't hold it up.
                    cast(margin)
                        .filter(|&(gap, front)| gap > margin || front == Some(true))
                        .or_else(|| cast(-margin))
                        .map(|(gap, _)| gap)
                };
                let gap = samples.filter_map(gap_below).reduce(f64::min).unwrap_or(points[0].dot(up));
                draft.warnings.extend(
                    draft.scene.translate(&[node], if gap.abs() > margin * 1e-3 { -up * gap } else { DVec3::ZERO })?,
                );
            }
            Ok(())
        });
    }

    /// A new material starts as a copy of the one that it replaces.
    pub fn fresh_material(&self, like: Option<MaterialId>) -> Material {
        let name = format!("Material {}", self.scene().materials.len());
        match self.scene().material(like) {
            Some(like) => Material { name, is_copy: true, ..like.clone() },
            None => Material::plain(name, Vec3::splat(0.6)),
        }
    }
}

fn remove_at<T>(items: &mut Vec<T>, index: usize) {
    if index < items.len() {
        items.remove(index);
    }
}

fn assign_material(Draft { scene, selection, .. }: &mut Draft, material: MaterialId) -> Result<(), EditError> {
    let roots = if selection.polygons().next().is_some() { Vec::new() } else { scene.topmost(&selection.owners()) };
    let whole: Vec<_> =
        scene.subtrees(&roots).filter(|(_, node)| node.model.is_some()).map(|(id, _)| (id, None)).collect();
    let mut targets = whole.into_iter().chain(selection.polygons().map(|(node, polygons)| (node, Some(polygons))));
    targets.try_for_each(|(node, polygons)| scene.assign_material(node, polygons, material))
}
