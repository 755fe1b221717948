//! The tables that need no decoding: meshes' entries, cameras, lights and variants.

use serde_json::{Value, json};

use super::Reader;
use crate::formats::gltf::compression;
use crate::formats::gltf::extensions::{DRACO, LIGHTS, VARIANTS};
use crate::formats::gltf::json::{Json, as_index};
use crate::scene::{
    Compression, Item, Mapping, Mappings, MaterialId, MeshEntry, MorphTarget, Owner, Properties, Provenance, Samples,
    Table, Unread, VariantId,
};

impl Reader<'_> {
    pub(super) fn list(&self, owner: Owner) -> &[Value] {
        match owner {
            Owner::Light => self.json.extension(LIGHTS).list("lights"),
            Owner::Variant => self.json.extension(VARIANTS).list("variants"),
            _ => self.json.list(&owner.list_pointer()[1..]),
        }
    }

    /// `held` are the members that `content` stands for.
    pub(super) fn item<T>(&self, owner: Owner, index: usize, held: &[&str], content: T) -> Item<T> {
        let properties = Properties::read(&self.list(owner)[index], held);
        Item { properties, provenance: Provenance::Original(self.reading.origin(index)), content }
    }

    pub(super) fn table<T>(&self, owner: Owner, held: &[&str], content: impl Fn(&Value) -> T) -> Table<T> {
        self.list(owner).iter().enumerate().map(|(index, json)| self.item(owner, index, held, content(json))).collect()
    }

    /// An index that points at nothing counts as absent.
    pub(super) fn link(&self, owner: Owner, index: &Value) -> Option<usize> {
        as_index(index).filter(|&index| index < self.list(owner).len())
    }

    fn samples(&self, accessor: &Value) -> Samples {
        Samples { store: self.accessors.clone(), list: as_index(accessor) }
    }

    fn unread(&self, primitive: &Value) -> Unread {
        let listed = |json: &'_ Value| json.as_object().cloned().into_iter().flatten();
        // A mesh holds an application's own values only as single numbers.
        let is_held = |name: &str, accessor: &Value| {
            let is_scalar =
                || as_index(accessor).is_some_and(|index| self.json["accessors"][index]["type"] == "SCALAR");
            super::meshes::is_used(name) || (name.starts_with('_') && is_scalar())
        };
        let of_targets = primitive.list("targets").iter().enumerate().flat_map(|(index, target)| {
            let others = listed(target).filter(|(name, _)| !["POSITION", "NORMAL"].contains(&name.as_str()));
            others.map(move |(name, accessor)| (format!("targets/{index}/{name}"), accessor))
        });
        let attributes =
            listed(&primitive["attributes"]).filter(|(name, accessor)| !is_held(name, accessor)).chain(of_targets);
        let mut rest = json!({});
        for key in ["extras", "extensions"] {
            rest.set_at(&[key], primitive.get(key).cloned());
        }
        for name in [DRACO, VARIANTS] {
            rest.remove_at(&["extensions", name]);
        }
        Unread {
            attributes: attributes.map(|(name, accessor)| (name, self.samples(&accessor))).collect(),
            properties: rest.into(),
        }
    }

    pub(super) fn mesh_entry(&self, mesh: &Value) -> MeshEntry {
        let mut entry = MeshEntry::default();
        for json in mesh.list("primitives") {
            let deltas = |accessor: &Value| as_index(accessor).map(|_| self.samples(accessor));
            let target = |target: &Value| MorphTarget {
                positions: deltas(&target["POSITION"]),
                normals: deltas(&target["NORMAL"]),
            };
            entry.targets.push(json.list("targets").iter().map(target).collect());
            entry.unread.push(self.unread(json));
            if entry.compression == Compression::None {
                entry.compression = compression::of_primitive(self.json, json);
            }
        }
        entry
    }

    pub(super) fn mappings(&self, mesh: &Value) -> Mappings {
        let mut mappings = Vec::new();
        for (slot, primitive) in (0..).zip(mesh.list("primitives")) {
            for mapping in primitive.extension(VARIANTS).list("mappings") {
                let Some(material) = self.link(Owner::Material, &mapping["material"]).map(MaterialId::at) else {
                    continue;
                };
                let variants = mapping.list("variants").iter().filter_map(|variant| self.link(Owner::Variant, variant));
                mappings.extend(variants.map(|variant| Mapping { slot, variant: VariantId::at(variant), material }));
            }
        }
        mappings.into_iter().collect()
    }
}
