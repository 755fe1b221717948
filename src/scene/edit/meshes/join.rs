//! Making one mesh of several nodes' meshes.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::models::{bytes_to_remake, ensure_room};
use crate::geom::{Aabb, is_flat};
use crate::scene::edit::EditError;
use crate::scene::edit::nodes::origins::needed_offset;
use crate::scene::{
    Attributes, Baking, Color, Compression, Finding, FindingKind, Item, Mapping, MaterialId, Mesh, MeshData, MeshEntry,
    MeshId, Model, NodeId, Place, Provenance, SceneData, WHITE,
};

/// A slot's material, and those that it has in variants.
type Dress = (Option<MaterialId>, Vec<Mapping>);

impl SceneData {
    /// The first node gets the mesh. The others go, unless they hold something else.
    pub(crate) fn join(&mut self, nodes: &[NodeId], findings: &mut Vec<Finding>) -> Result<(), EditError> {
        let mut seen = BTreeSet::new();
        let nodes: Vec<_> = nodes.iter().copied().filter(|&id| seen.insert(id)).collect();
        let &[target, _, ..] = &nodes[..] else { return Err(EditError::new("it takes two or more nodes with meshes")) };
        let models = nodes.iter().map(|&id| self.joinable(id, target)).collect::<Result<Vec<_>, _>>()?;
        ensure_room(models.iter().map(|model| bytes_to_remake(&model.mesh)).sum())?;
        let worlds = self.world_transforms(&nodes);
        let placings: Vec<_> = models
            .iter()
            .zip(&worlds)
            .enumerate()
            .map(|(index, (model, world))| {
                let target_from_node = if index == 0 { DAffine3::IDENTITY } else { worlds[0].inverse() * *world };
                target_from_node * DAffine3::from_translation(model.mesh.offset)
            })
            .collect();
        let bounds = models.iter().zip(&placings).map(|(model, placing)| model.mesh.bounds.transformed(placing));
        let is_animated = self.node_mut(target)?.animated;
        let mut data = MeshData {
            offset: if is_animated { DVec3::ZERO } else { needed_offset(bounds.fold(Aabb::EMPTY, Aabb::union)) },
            is_gltf: models.iter().any(|model| model.mesh.is_gltf),
            ..MeshData::default()
        };
        data.attributes = joined_attributes(&models);
        let mut dresses = Vec::new();
        for (model, placing) in models.iter().zip(placings) {
            let slots = self.slots_among(&mut dresses, model, data.is_gltf);
            let baking = Baking::of(DAffine3::from_translation(-data.offset) * placing);
            // A scan's colours repeat its texture, which in glTF they would darken.
            let is_repeated =
                |slot: u32| !model.mesh.colors.is_empty() && !model.mesh.colors_tint(self.material_in(model, slot));
            let drops_colors = data.is_gltf && (0..slots.len() as u32).any(is_repeated);
            if drops_colors {
                let message = "the joined mesh goes without the vertex colours that lay under a texture";
                findings.push(Finding::new(FindingKind::Loss, Place::Node(target), message));
            }
            append(&mut data, &model.mesh, &baking, &slots, if drops_colors { &[] } else { &model.mesh.colors });
        }
        if !data.positions.iter().all(MeshData::is_usable) {
            return Err(EditError::new("that would take a vertex beyond the largest number"));
        }
        data.first_new_number = Some(data.first_unused_number());
        findings.extend(self.join_warnings(&nodes, &models));
        let properties = models[0].entry.map(|entry| self.meshes[entry.index()].properties.clone()).unwrap_or_default();
        let properties = crate::scene::Properties::read(properties.json(), &["extensions"]);
        let mut compressions = models.iter().filter_map(|model| Some(self.meshes[model.entry?.index()].compression));
        let compression = compressions.find(|&own| own != Compression::None).unwrap_or_default();
        let entry = Some(MeshId::at(
            self.meshes.push(Item::new(properties, MeshEntry { compression, ..MeshEntry::default() })),
        ));
        let materials = Arc::new(dresses.iter().map(|(own, _)| *own).collect());
        let of_slots = (0..)
            .zip(&dresses)
            .flat_map(|(slot, (_, others))| others.iter().map(move |&other| Mapping { slot, ..other }));
        let model = Model { entry, materials, mappings: of_slots.collect(), ..models[0].clone() };
        self.set_mesh(target, &model, Mesh::new(data))?;
        self.remove_emptied(&nodes[1..], findings)
    }

    fn joinable(&self, id: NodeId, target: NodeId) -> Result<Model, EditError> {
        let (model, node) = (self.model_of(id)?, self.node(id).ok_or_else(|| EditError::no_node(id))?);
        let mut unread =
            model.entry.iter().flat_map(|entry| &self.meshes[entry.index()].unread).flat_map(|all| &all.attributes);
        let cause = match () {
            () if node.skin.is_some() => "has a skin",
            () if !self.weights(node).is_empty() => "has morph targets",
            () if node.gpu_instances.is_some() => "has instances",
            () if unread.any(|(name, _)| name.starts_with("TEXCOORD_")) => "has a third set of texture coordinates",
            () if self.is_hidden(id) != self.is_hidden(target) => {
                "and the first node are not both shown or both hidden"
            }
            () if self.scenes_showing(id) != self.scenes_showing(target) => "is in other scenes than the first node",
            () if is_flat(&self.world_from_local(id).matrix3) => "is flattened by a zero scale",
            () => return Ok(model),
        };
        Err(EditError::new(format!("{} {cause}, so it can't be joined", self.label(id))))
    }

    /// For each of the model's slots, the one in `dresses` that has the same.
    fn slots_among(&mut self, dresses: &mut Vec<Dress>, model: &Model, is_gltf: bool) -> Vec<u32> {
        let slot_for = |slot: usize| {
            // No material means another look in glTF than in the other formats.
            let material = model.materials[slot].or_else(|| {
                let look = (model.mesh.is_gltf != is_gltf).then(|| self.material_in(model, slot as u32).clone())?;
                let is_alike = |id: &MaterialId| self.materials[id.index()].properties == look.factors("");
                let known = dresses.iter().filter_map(|(own, _)| *own).find(is_alike);
                known.or_else(|| Some(self.add_material("", look, Provenance::New)))
            });
            let others = model.mappings.of_slot(slot as u32).iter().map(|&other| Mapping { slot: 0, ..other });
            let dress = (material, others.collect());
            dresses.iter().position(|known| *known == dress).unwrap_or_else(|| {
                dresses.push(dress);
                dresses.len() - 1
            }) as u32
        };
        (0..model.materials.len()).map(slot_for).collect()
    }

    fn join_warnings(&self, nodes: &[NodeId], models: &[Model]) -> Vec<Finding> {
        let mut lost = BTreeSet::new();
        for (index, entry) in models.iter().filter_map(|model| Some(&self.meshes[model.entry?.index()])).enumerate() {
            lost.extend(entry.unread.iter().flat_map(|unread| &unread.attributes).map(|(name, _)| name.as_str()));

            let of_primitives = entry.unread.iter().map(|unread| unread.properties.json());
            for (json, is_kept) in
                of_primitives.map(|json| (json, false)).chain([(entry.properties.json(), index == 0)])
            {
                lost.extend(json["extensions"].as_object().into_iter().flat_map(|all| all.keys()).map(String::as_str));
                lost.extend((!is_kept && !json["extras"].is_null()).then_some("extras"));
            }
        }
        let mut findings = Vec::new();
        if !lost.is_empty() {
            let message = format!("the joined mesh goes without its parts' {}", Vec::from_iter(lost).join(", "));
            findings.push(Finding::new(FindingKind::Loss, Place::Node(nodes[0]), message));
        }
        let movers = self.animated_lineage(Some(nodes[0]));
        if let Some(&other) = nodes.iter().find(|&&id| self.animated_lineage(Some(id)) != movers) {
            let (label, target) = (self.label(other), self.label(nodes[0]));
            findings.push(Finding::side_effect(
                nodes[0],
                format!("the mesh of {label} now moves as {target} does when an animation plays"),
            ));
        }
        findings
    }

    fn remove_emptied(&mut self, nodes: &[NodeId], findings: &mut Vec<Finding>) -> Result<(), EditError> {
        let mut left = nodes.to_vec();
        for &id in nodes {
            self.node_mut(id)?.model = None;
        }
        // A node may be bare once its children have gone.
        loop {
            let is_bare = |id: &mut NodeId| {
                self.node(*id).is_some_and(|node| {
                    node.children.is_empty()
                        && node.camera.is_none()
                        && node.light.is_none()
                        && !node.has_own_data()
                        && node.properties.json().is_null()
                }) && !self.is_joint(*id)
            };
            let bare: Vec<_> = left.extract_if(.., is_bare).collect();
            if bare.is_empty() {
                break;
            }
            self.delete(&bare)?;
        }
        let stays = |&id: &NodeId| {
            Finding::side_effect(id, format!("{} stays without its mesh, for what else it holds", self.label(id)))
        };
        findings.extend(left.first().map(stays));
        Ok(())
    }
}

/// A mesh that lacks a field has zeros there.
fn joined_attributes(models: &[Model]) -> Attributes {
    let mut columns = Attributes::all_fields(models.iter().map(|model| &model.mesh.attributes));
    for column in &mut columns {
        for Model { mesh, .. } in models {
            let field = mesh.attributes.field(&column.name);
            for vertex in 0..mesh.positions.len() as u32 {
                column.bits.push(field.map_or(0, |field| field.bits_as(column.scalar, column.scale, vertex)));
            }
        }
    }
    Attributes::new(columns)
}

/// `slots` has the joined mesh's slot for each of this one's.
fn append(data: &mut MeshData, mesh: &Mesh, baking: &Baking, slots: &[u32], colors: &[Color]) {
    /// A list stays empty until some mesh has it.
    fn extend<T: Clone>(
        values: &mut Vec<T>,
        (first, count): (usize, usize),
        absent: T,
        own: impl ExactSizeIterator<Item = T>,
    ) {
        if own.len() > 0 || !values.is_empty() {
            values.resize(first, absent.clone());
            values.extend(own);
            values.resize(first + count, absent);
        }
    }
    let range @ (first, count) = (data.positions.len(), mesh.positions.len());
    data.positions.extend(mesh.positions.iter().map(|&position| baking.position(position)));
    extend(&mut data.normals, range, Vec3::ZERO, mesh.normals.iter().map(|&normal| baking.normal(normal, normal)));
    extend(&mut data.colors, range, WHITE, colors.iter().copied());
    for (set, own) in data.uvs.iter_mut().zip(&mesh.uvs) {
        extend(set, range, Vec2::ZERO, own.iter().copied());
    }
    // Vertices that shared a number still do.
    let mut numbers: Vec<_> = (0..count as u32).map(|vertex| mesh.number(vertex)).collect();
    numbers.sort_unstable();
    numbers.dedup();
    let rank = |vertex: u32| numbers.partition_point(|&number| number < mesh.number(vertex));
    data.numbers.extend((0..count as u32).map(|vertex| (first + rank(vertex)) as u32));

    let (shifted, is_mirror) = (|vertex: u32| vertex + first as u32, baking.is_mirror());
    let slot = |own: u32| slots.get(own as usize).copied().unwrap_or(0);
    for polygon in mesh.polygons() {
        let mut corners: Vec<_> = mesh.polygon(polygon).iter().copied().map(shifted).collect();
        let mut triangles: Vec<_> =
            mesh.triangles[mesh.triangles_of(polygon)].iter().map(|own| own.map(shifted)).collect();
        if is_mirror {
            corners[1..].reverse();
            triangles = triangles.into_iter().rev().map(|[a, b, c]| [a, c, b]).collect();
        }
        data.triangle_slots.start(data.triangles.len(), slot(mesh.slot_of(polygon)));
        data.push_triangulated(&corners, triangles);
    }
    for (own, run) in mesh.line_slots.runs(mesh.lines.len()) {
        data.line_slots.start(data.lines.len(), slot(own));
        data.lines.extend(mesh.lines[run].iter().map(|line| line.map(shifted)));
    }
    for (own, run) in mesh.point_slots.runs(mesh.points.len()) {
        data.point_slots.start(data.points.len(), slot(own));
        data.points.list_mut().extend(run.map(|point| shifted(mesh.points.vertex(point))));
    }
}
