//! A scene as glTF's JSON would show it, with ids for indices.

use std::sync::Arc;

use glam::DMat4;
use serde_json::{Value, json};

use super::{Address, Pointer, Property, at, put};
use crate::scene::{EditError, Keys, MeshId, Node, NodeId, Owner, SceneData, Transform};

/// The member of `extras` that holds spheres, volumes, markers and views.
pub(in crate::scene) const OWN_KEY: &str = "raypick";

impl SceneData {
    /// The value at a pointer, or else glTF's default. `file` gives the opened file's JSON, for its accessors and the
    /// like, which no table holds.
    pub fn get(&self, pointer: &Pointer, file: &dyn Fn() -> Value) -> Result<Value, EditError> {
        let found = self.value_at(&self.address(pointer)?, file);
        let count = || {
            let list = self.get(&pointer.0.strip_suffix(".length")?.into(), file).ok();
            Some(list.map_or(Some(0), |list| list.as_array().map(Vec::len))?.into())
        };
        found.or_else(count).ok_or_else(|| EditError::new(format!("there is nothing at {pointer}, and no default")))
    }

    fn value_at(&self, address: &Address, file: &dyn Fn() -> Value) -> Option<Value> {
        let (&Address { owner, index, .. }, keys) = (address, address.keys());
        if let (Owner::Animation, &["samplers", sampler, which @ ("times" | "values")]) = (owner, &keys[..]) {
            let samplers = self.animations[index].all_samplers();
            let keys = sampler.parse().ok().and_then(|sampler: usize| samplers.get(sampler));
            let numbers = keys.map(|keys| if which == "times" { &keys.times } else { &keys.values });
            return numbers.map(|numbers| numbers.iter().copied().map(super::as_typed).collect());
        }
        if let Some(found) = self.worked_out(owner, index, &keys) {
            return Some(found);
        }
        let described = match (owner, keys.first()) {
            (Owner::Root, Some(&"extras")) => self.editable(owner, index),
            (Owner::Root, _) => self.whole(file()),
            _ => self.described(owner, index, file),
        };
        let default = || {
            let (property, length) = Property::find(owner, &keys)?;
            at(&property.default(), &keys[length..]).filter(|default| !default.is_null()).cloned()
        };
        let fixed_default = || {
            let parent = at(&described, keys.split_last()?.1)?;
            parent.is_object().then(|| default_of_fixed(owner, &keys))?
        };
        at(&described, &keys).cloned().or_else(default).or_else(fixed_default)
    }

    /// One of an item's properties as it holds now, or null. It is quick enough to ask of every node.
    pub fn value(&self, owner: Owner, index: usize, property: Property) -> Value {
        let node = self.node(NodeId::at(index)).filter(|_| owner == Owner::Node);
        match (property, node) {
            (Property::Name, Some(node)) => json!(node.name),
            (Property::Visible, Some(node)) => json!(!node.hidden),
            (Property::Selectable, Some(node)) => json!(!node.locked),
            (
                Property::Translation | Property::Rotation | Property::Scale | Property::Matrix | Property::Weights,
                _,
            ) => self.worked_out(owner, index, &property.keys()).unwrap_or_default(),
            _ => self
                .properties(owner, index)
                .and_then(|all| all.stated(property))
                .cloned()
                .unwrap_or_else(|| property.default()),
        }
    }

    /// The values that hold whether or not the file spells them out.
    fn worked_out(&self, owner: Owner, index: usize, keys: &[&str]) -> Option<Value> {
        let (id, (&key, rest)) = (NodeId::at(index), keys.split_first()?);
        let node = self.node(id).filter(|_| owner == Owner::Node);
        let value = match key {
            "translation" => json!(node?.transform.parts().0),
            "rotation" => json!(node?.transform.parts().1),
            "scale" => json!(node?.transform.parts().2),
            "matrix" => json!(DMat4::from(node?.transform.matrix())),
            "globalMatrix" => json!(DMat4::from(node.map(|_| self.world_from_local(id))?)),
            "parent" => json!(node?.parent?),
            "weights" if owner == Owner::Mesh => {
                json!(Some(self.mesh_weights(MeshId::at(index))).filter(|all| !all.is_empty())?)
            }
            "weights" => json!(Some(self.weights(node?)).filter(|all| !all.is_empty())?),
            _ => return None,
        };
        at(&value, rest).cloned()
    }

    /// An item's sphere, volumes, markers or views, as `extras/raypick` has them. Null if there are none.
    pub(in crate::scene) fn own_data(&self, owner: Owner, index: usize) -> Value {
        let mut own = match (owner, self.node(NodeId::at(index))) {
            (Owner::Root, _) => vec![("views", json!(self.views))],
            (Owner::Node, Some(node)) => {
                vec![("sphere", json!(node.sphere)), ("volumes", json!(node.volumes)), ("markers", json!(node.markers))]
            }
            _ => Vec::new(),
        };
        own.retain(|(_, value)| !value.is_null() && *value != json!([]));
        if own.is_empty() { Value::Null } else { own.into_iter().collect() }
    }

    /// An item's properties, with what raypick keeps under its `extras`.
    pub fn editable(&self, owner: Owner, index: usize) -> Value {
        let mut json = self.properties(owner, index).map(|all| all.json().clone()).unwrap_or_default();
        let own = self.own_data(owner, index);
        if !own.is_null() {
            // Extras that are no object have no room for it, which a save warns of.
            _ = put(&mut json, &["extras", OWN_KEY], own);
        }
        if json.is_null() { json!({}) } else { json }
    }

    fn whole(&self, mut root: Value) -> Value {
        let before = self.base.as_ref().map(|base| base.loaded.properties.json().clone()).unwrap_or_default();
        super::patch(&mut root, &before, &self.editable(Owner::Root, 0));
        let file = root.clone();
        for (owner, list, _) in Owner::LISTS.into_iter().filter(|list| self.count(list.0) > 0) {
            let in_file = |index| file.pointer(list).map(|items| items[index].clone()).unwrap_or_default();
            let items = (0..self.count(owner)).map(|index: usize| self.with_links(owner, index, &|| in_file(index)));
            // Where the file has something else in the way, it has no such list either.
            _ = put(&mut root, &list.split('/').skip(1).collect::<Vec<_>>(), items.collect());
        }
        root
    }

    fn described(&self, owner: Owner, index: usize, file: &dyn Fn() -> Value) -> Value {
        self.with_links(owner, index, &|| file().pointer(&Pointer::to(owner, index).0).cloned().unwrap_or_default())
    }

    /// `in_file` gives the opened file's item of this number, or null.
    fn with_links(&self, owner: Owner, index: usize, in_file: &dyn Fn() -> Value) -> Value {
        if self.is_gone(owner, index) {
            return Value::Null;
        }
        let mut json = self.editable(owner, index);
        let links = match owner {
            Owner::Node => match self.node(NodeId::at(index)) {
                Some(node) => node_members(node),
                None => return Value::Null,
            },
            Owner::Scene => vec![("nodes", json!(self.scenes[index].content))],
            Owner::Skin => vec![("joints", json!(self.skins[index].joints))],
            Owner::Mesh => vec![("primitives", self.primitives(MeshId::at(index), in_file()["primitives"].take()))],
            Owner::Texture => {
                let texture = &self.textures[index];
                let has_plain_source = json.get("source").is_some() || json.get("extensions").is_none();
                vec![
                    ("sampler", json!(texture.sampler)),
                    ("source", json!(texture.images.last().filter(|_| has_plain_source))),
                ]
            }
            Owner::Image => vec![("uri", in_file()["uri"].take())],
            Owner::Animation if !self.animations[index].is_live() => return Value::Null,
            Owner::Animation => {
                let (animation, stored) = (&self.animations[index], in_file()["samplers"].take());
                let sampler = |(place, keys): (usize, &Arc<Keys>)| {
                    stored.get(place).cloned().unwrap_or_else(|| json!({"interpolation": keys.interpolation.name()}))
                };
                let samplers = animation.all_samplers().into_iter().enumerate().map(sampler).collect();
                vec![("channels", animation.channels_json()), ("samplers", samplers)]
            }
            _ => Vec::new(),
        };
        for (path, value) in links.into_iter().filter(|(_, value)| !value.is_null() && *value != json!([])) {
            _ = put(&mut json, &path.split('/').collect::<Vec<_>>(), value);
        }
        json
    }

    /// The file's, or else one for each material slot of the first node that has the mesh.
    fn primitives(&self, mesh: MeshId, in_file: Value) -> Value {
        if !in_file.is_null() {
            return in_file;
        }
        let user = self.all_nodes().filter_map(|(_, node)| node.model.as_ref()).find(|model| model.entry == Some(mesh));
        let slots = user.into_iter().flat_map(|model| model.materials.iter());
        slots.map(|slot| slot.map_or(json!({}), |material| json!({"material": material}))).collect()
    }
}

/// glTF's defaults for what no edit sets.
fn default_of_fixed(owner: Owner, keys: &[&str]) -> Option<Value> {
    Some(match (owner, keys) {
        (Owner::Mesh, ["primitives", _, "mode"]) => json!(4),
        (Owner::Animation, ["samplers", _, "interpolation"]) => json!("LINEAR"),
        (Owner::Root, ["accessors" | "bufferViews", _, "byteOffset"]) => json!(0),
        (Owner::Root, ["accessors", _, "normalized"]) => json!(false),
        _ => return None,
    })
}

fn node_members(node: &Node) -> Vec<(&'static str, Value)> {
    let mut members = vec![
        ("name", json!(Some(&node.name).filter(|name| !name.is_empty()))),
        ("children", json!(node.children)),
        ("mesh", json!(node.model.as_ref().and_then(|model| model.entry))),
        ("skin", json!(node.skin)),
        ("camera", json!(node.camera)),
        ("extensions/KHR_lights_punctual/light", json!(node.light)),
        (Property::Visible.spec().path, json!(node.hidden.then_some(false))),
        (Property::Selectable.spec().path, json!(node.locked.then_some(false))),
    ];
    match node.transform {
        Transform::Matrix(matrix) => members.push(("matrix", json!(DMat4::from(matrix)))),
        Transform::Parts { translation, rotation, scale } => members.extend([
            ("translation", json!((translation != glam::DVec3::ZERO).then_some(translation))),
            ("rotation", json!((rotation != glam::DQuat::IDENTITY).then_some(rotation))),
            ("scale", json!((scale != glam::DVec3::ONE).then_some(scale))),
        ]),
    }
    members
}
