//! Writes meshes that are new or edited. Of an edited one, only the primitives that changed are written anew.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use serde_json::{Value, json};

use super::document::{self, INDEX_TARGET, VERTEX_TARGET};
use super::parts::{Part, Stored, divide};
use super::references::Kind;
use super::vertices::{
    Attributes, all_deltas, custom_attributes, gather_from_file, index_list, own_attributes, own_target,
};
use super::{Writer, compress};
use crate::formats::gltf::accessor::{Accessor, Binary, Primitive};
use crate::formats::gltf::extensions::{DRACO, Effect, FEATURES, Indices, effect_of, indices_of, names_on};
use crate::formats::gltf::json::Json;
use crate::formats::gltf::{compression, own_data};
use crate::formats::{Error, Warnings};
use crate::scene::{Derivation, Mappings, MaterialId, Mesh, Model, Origin, Owner};

/// A mesh's id, and the materials in its slots.
pub(super) type ModelKey = (u64, Arc<Vec<Option<MaterialId>>>, Mappings);

fn key_of(model: &Model) -> ModelKey {
    (model.mesh.id, model.materials.clone(), model.mappings.clone())
}

impl Writer<'_> {
    /// Its index in the document, if it is as a glTF file has it.
    pub(super) fn stored_mesh(&self, mesh: &Mesh) -> Option<usize> {
        mesh.origin.filter(|_| mesh.is_gltf).map(|origin| self.index_of(Kind::Mesh, origin))
    }

    /// Finds the stored meshes that some node still uses as they are.
    pub(super) fn note_unchanged_meshes(&mut self) -> Result<(), Error> {
        for model in self.scene.all_nodes().filter_map(|(_, node)| node.model.as_ref()) {
            let key = key_of(model);
            let Some(stored) = self.stored_mesh(&model.mesh).filter(|_| !self.meshes.contains_key(&key)) else {
                continue;
            };
            if self.is_dressed(stored, model)? {
                self.taken_meshes.insert(stored);
                self.meshes.insert(key, stored);
            }
        }
        Ok(())
    }

    /// `weights` are the morph weights that its mesh has in it.
    pub(super) fn mesh_index(&mut self, model: &Model, weights: &[f64]) -> Result<usize, Error> {
        let (mesh, key) = (&model.mesh, key_of(model));
        if let Some(&index) = self.meshes.get(&key) {
            return Ok(index);
        }
        let derivation = mesh.derivation.as_ref().filter(|_| mesh.is_gltf);
        let edited = derivation.and_then(|derivation| Some((derivation, derivation.loaded.origin?)));
        let (json, stored) = match (self.stored_mesh(mesh), edited) {
            (Some(stored), _) => (self.with_materials(stored, model)?, Some(stored)),
            (_, Some((derivation, origin))) => {
                (self.edited_mesh(model, derivation, origin)?, Some(self.index_of(Kind::Mesh, origin)))
            }
            _ => (self.new_mesh(model, weights)?, None),
        };
        // Extensions name meshes by number, so an edited one keeps its own if no other node needs the old one there.
        let index = match stored {
            Some(stored) if self.taken_meshes.insert(stored) => {
                self.replaced_meshes.push((stored, json));
                stored
            }
            _ => {
                let index = self.document.push(Kind::Mesh, json);
                self.written_meshes.extend(model.entry.map(|entry| (index, entry.index())));
                index
            }
        };
        if let Some(stored) = stored.filter(|&stored| stored != index) {
            self.mesh_copies.entry(stored).or_default().push(index);
        }
        self.meshes.insert(key, index);
        Ok(index)
    }

    /// Puts edited meshes in their originals' places, now that no copy has to start from those, and gives the others
    /// their entries' properties.
    pub(super) fn finish_meshes(&mut self) -> Result<(), Error> {
        for (index, mesh) in std::mem::take(&mut self.replaced_meshes) {
            *self.document.item(Kind::Mesh, index) = mesh;
        }
        for (index, entry) in std::mem::take(&mut self.written_meshes) {
            self.patch_item(Owner::Mesh, entry, index)?;
        }
        Ok(())
    }

    /// The stored mesh on the same data, with the model's materials.
    fn with_materials(&mut self, stored: usize, model: &Model) -> Result<Value, Error> {
        let mut json = self.document.item(Kind::Mesh, stored).clone();
        for (slot, primitive) in (0..).zip(json.make(&["primitives"]).items()) {
            self.dress(primitive, model, slot)?;
        }
        Ok(json)
    }

    fn new_mesh(&mut self, model: &Model, weights: &[f64]) -> Result<Value, Error> {
        let (mut mesh, mut deltas) = (model.mesh.clone(), Vec::new());
        if let Some(entry) = model.entry.filter(|_| !weights.is_empty()).map(|entry| &self.scene.meshes[entry.index()])
        {
            deltas = all_deltas(&mesh, entry, weights.len())?;
            // The file's weights add them again.
            mesh = entry.morphed(&mesh, &Vec::from_iter(weights.iter().map(|&weight| -weight as f32)))?.into();
        }
        let ((parts, polygons), mut primitives) = (divide(&mesh), Vec::new());
        for part in &parts {
            let mut primitive = json!({});
            let mut attributes = own_attributes(&mesh, part, self.scene.material_in(model, part.group.slot));
            attributes.extend(custom_attributes(&mesh, part, self.warnings));
            let targets: Vec<_> = deltas.iter().map(|deltas| own_target(deltas, part)).collect();
            self.set_geometry(&mut primitive, part, &attributes, &targets);
            let compression = model.entry.map(|entry| self.scene.meshes[entry.index()].compression);
            compress::mark(&mut primitive, compression.unwrap_or_default(), Value::Null);
            self.dress(&mut primitive, model, part.group.slot)?;
            primitives.push(primitive);
        }
        let mut json = json!({"primitives": primitives});
        own_data::write(&mut json, &polygons, self.warnings);
        Ok(json)
    }

    fn edited_mesh(&mut self, model: &Model, derivation: &Derivation, origin: Origin) -> Result<Value, Error> {
        let (mesh, (parts, polygons)) = (&*model.mesh, divide(&model.mesh));
        let last = self.last_stored.take().filter(|last| last.id == derivation.loaded.id);
        let mut stored = last.unwrap_or_else(|| Stored::of(&derivation.loaded));
        let source = &self.sources[&origin.source];
        let file_json = source.json.get_or_init(|| document::parse(source.file)).as_ref().map_err(Error::clone)?;
        let (binary, in_file) =
            (Binary::new(file_json, &source.file.buffers), file_json["meshes"][origin.index].list("primitives"));
        let content_of = |part: &Part| {
            // Outlines count vertices as a primitive that is written anew has them.
            if polygons.outlines.is_empty() && stored.is_untouched((mesh, derivation), part) {
                return Ok(None);
            }
            let primitive = stored.primitive_of(derivation, part);
            let content = match stored.contents.entry(primitive) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Primitive { indices: None, ..binary.primitive(&in_file[primitive])? }),
            };
            let from = (&in_file[primitive], &*content, derivation.loaded.first_numbers[primitive]);
            gather_from_file((mesh, derivation), part, from, &binary, self.warnings).map(Some)
        };
        let contents = parts.iter().map(content_of).collect::<Result<Vec<_>, _>>()?;
        let mut json = Kind::Mesh.of(&self.document.json)[self.index_of(Kind::Mesh, origin)].clone();
        let (label, mut primitives) = (format!("meshes[{}]", origin.index), Vec::new());
        for (part, content) in parts.iter().zip(contents) {
            let mut primitive = json["primitives"][stored.primitive_of(derivation, part)].clone();
            if let Some((attributes, targets)) = content {
                let (compression, old) =
                    (compression::of_primitive(&self.document.json, &primitive), primitive.clone());
                self.set_geometry(&mut primitive, part, &attributes, &targets);
                compress::mark(&mut primitive, compression, old);
                primitive.remove_at(&["extensions", DRACO]);
                drop_stale_extensions(&mut primitive, &label, self.warnings);
            }
            self.dress(&mut primitive, model, part.group.slot)?;
            primitives.push(primitive);
        }
        primitives.extend(stored.empty_primitives().map(|primitive| json["primitives"][primitive].clone()));
        json["primitives"] = primitives.into();
        self.last_stored = Some(stored);
        drop_stale_extensions(&mut json, &label, self.warnings);
        own_data::write(&mut json, &polygons, self.warnings);
        Ok(json)
    }

    fn set_geometry(&mut self, primitive: &mut Value, part: &Part, attributes: &Attributes, targets: &[Attributes]) {
        let mut pushed = std::iter::once(attributes).chain(targets).map(|set| -> Value {
            let push = |(name, data): &(String, Accessor)| {
                (name.clone(), self.document.push_accessor(data, VERTEX_TARGET, name == "POSITION"))
            };
            set.iter().map(push).collect()
        });
        primitive["attributes"] = pushed.next().unwrap_or_default();
        primitive.set_at(&["targets"], (!targets.is_empty()).then(|| pushed.collect()));
        let indices = index_list(&part.indices, part.vertices.len());
        primitive["indices"] = self.document.push_accessor(&indices, INDEX_TARGET, false).into();
        primitive.set_at(&["mode"], (part.group.mode != 4).then(|| part.group.mode.into()));
    }
}

/// For a mesh or a primitive whose polygons have changed.
fn drop_stale_extensions(owner: &mut Value, label: &str, warnings: &Warnings) {
    for name in names_on(owner) {
        // A feature with no attribute or texture goes by the vertex's index.
        let goes_by_index = |ids: &Value| ids["attribute"].is_null() && ids["texture"].is_null();
        let counts_vertices =
            name == FEATURES && owner.extension(FEATURES).list("featureIds").iter().any(goes_by_index);
        if effect_of(&name) == Effect::DescribesPolygons || counts_vertices {
            owner.remove_at(&["extensions", &name]);
            warnings.add(format!("{label} loses its {name}, which described the polygons before the edit"));
        } else if indices_of(&name) == Indices::Unknown {
            warnings.add(format!("{label} keeps its {name}, which may no longer match its edited polygons"));
        }
    }
}
