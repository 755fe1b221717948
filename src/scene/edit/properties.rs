//! Setting and unsetting properties, by the table of them.

use std::sync::Arc;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::EditError;
use crate::scene::property::{Type, at, numbers, put, remove, remove_if_empty};
use crate::scene::{
    Finding, FindingKind, MaterialId, Model, Node, NodeId, Owner, Place, Pointer, Properties, Property, SceneData,
    Transform,
};

/// An owner and its index.
type Holder = (Owner, usize);

impl SceneData {
    /// `None` unsets.
    pub(super) fn set(
        &mut self,
        pointer: &Pointer,
        value: Option<&Value>,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let address = self.address(pointer)?;
        let (holder, keys) = ((address.owner, address.index), address.keys());
        let set = self.set_at(holder, &keys, value, findings).and_then(|()| self.check_order(holder, &keys));
        let label = self.item_label(address.owner, address.index);
        let what = if keys.is_empty() { label } else { format!("{} of {label}", keys.join("/")) };
        set.map_err(|cause| EditError::new(format!("{what}: {cause}")))
    }

    fn set_at(
        &mut self,
        holder: Holder,
        keys: &[&str],
        value: Option<&Value>,
        findings: &mut Vec<Finding>,
    ) -> Result<(), String> {
        if let Some(extras) = keys.iter().position(|&key| key == "extras") {
            return self.set_extras(holder, keys, extras, value);
        }
        match Property::find(holder.0, keys) {
            Some((property, length)) if !matches!(property.spec().kind, Type::Texture) => {
                let whole = self.whole_value(holder, &keys[..length], &keys[length..], value)?;
                let current = self.current(holder, &keys[..length]);
                let checked = match whole {
                    Some(Value::Bool(false)) if matches!(property.spec().kind, Type::Switch) => None,
                    Some(whole) => Some(
                        property
                            .spec()
                            .kind
                            .accept(&whole, &current)
                            .map_err(|expected| format!("it must be {expected}, not {:.60}", whole.to_string()))?,
                    ),
                    None => None,
                };
                self.set_property(holder, property, &keys[..length], checked, findings)
            }
            _ => self.set_group(holder, keys, value, findings),
        }
    }

    /// The value that holds now, or null.
    fn current(&self, (owner, index): Holder, keys: &[&str]) -> Value {
        let pointer = keys.iter().fold(Pointer::to(owner, index), |pointer, key| pointer.key(key));
        self.get(&pointer, &|| json!({})).unwrap_or_default()
    }

    /// A pointer may lead on into one number of a list, and then the others stay.
    fn whole_value(
        &self,
        holder: Holder,
        keys: &[&str],
        within: &[&str],
        value: Option<&Value>,
    ) -> Result<Option<Value>, String> {
        if within.is_empty() {
            return Ok(value.cloned());
        }
        let mut whole = self.current(holder, keys);
        match value {
            Some(value) if at(&whole, within).is_some_and(Value::is_number) => put(&mut whole, within, value.clone())?,
            Some(_) => return Err(format!("{} has no such part", keys.join("/"))),
            None => return Err(format!("only the whole of {} can be unset", keys.join("/"))),
        }
        Ok(Some(whole))
    }

    /// An object of several properties: setting it sets its members, and unsetting it unsets them all.
    fn set_group(
        &mut self,
        holder: Holder,
        keys: &[&str],
        value: Option<&Value>,
        findings: &mut Vec<Finding>,
    ) -> Result<(), String> {
        let (owner, index) = holder;
        if value.is_some_and(|value| *value == self.current(holder, keys) && !value.is_null()) {
            return Ok(());
        }
        let slot = Property::find(owner, keys).map(|(_, length)| length);
        let is_within = |property: &Property| {
            property.is_of_slots() == slot.is_some() && property.keys().starts_with(&keys[slot.unwrap_or(0)..])
        };
        let members: Vec<_> = Property::of(owner).filter(is_within).collect();
        if members.is_empty() || (value.is_none() && keys.is_empty()) {
            return Err(format!(
                "that is no property of a {} that can be changed{}",
                owner.word(),
                suggestion(owner, keys)
            ));
        }
        let Some(value) = value else {
            if matches!(owner, Owner::Material) && keys != ["extensions"] {
                self.remove_from_material(index, keys, findings);
                return Ok(());
            }
            return members.into_iter().try_for_each(|member| self.set_at(holder, &member.keys(), None, findings));
        };
        for (key, member) in value.as_object().ok_or("it must be an object of properties")? {
            let inner = [keys, &[key.as_str()]].concat();
            self.set_at(holder, &inner, Some(member), findings).map_err(|cause| format!("{key}: {cause}"))?;
        }
        Ok(())
    }

    fn set_property(
        &mut self,
        holder: Holder,
        property: Property,
        keys: &[&str],
        value: Option<Value>,
        findings: &mut Vec<Finding>,
    ) -> Result<(), String> {
        let ((owner, index), refused) = (holder, |error: EditError| error.to_string());
        let (node, or_default) = (NodeId::at(index), value.clone().unwrap_or_else(|| property.default()));
        match property {
            Property::Translation | Property::Rotation | Property::Scale | Property::Matrix => {
                return self.set_placement(node, property, &or_default, findings).map_err(refused);
            }
            Property::Name if owner == Owner::Node => {
                self.node_mut(node).map_err(refused)?.name = or_default.as_str().unwrap_or_default().into()
            }
            Property::Name if owner == Owner::Variant => {
                self.check_variant_name(or_default.as_str().unwrap_or_default(), Some(index)).map_err(refused)?;
                self.set_stored(holder, property, keys, value)?;
            }
            Property::Visible => self.set_hidden(&[node], or_default == false, findings).map_err(refused)?,
            Property::Selectable => self.set_locked(&[node], or_default == false, findings).map_err(refused)?,
            Property::Weights | Property::MeshWeights => self.set_weights(holder, value)?,
            Property::DefaultScene => {
                self.shown =
                    self.find_item(Owner::Scene, &or_default.as_u64().unwrap_or(0).to_string()).map_err(refused)?;
                self.set_stored(holder, property, keys, value)?;
            }
            Property::TexCoord | Property::TransformedTexCoord => {
                self.set_stored(holder, property, keys, value)?;
                self.require_uv_set(MaterialId::at(index), or_default.as_u64().unwrap_or(0))?;
            }
            _ => self.set_stored(holder, property, keys, value)?,
        }
        if let Some(animation) = self.animations_of(owner, index, &keys.join("/")).next() {
            let (label, animation) = (self.item_label(owner, index), self.item_label(Owner::Animation, animation));
            let message =
                format!("{} of {label} is animated: while {animation} plays, it overrides this value", keys.join("/"));
            findings.push(Finding::new(FindingKind::Overridden, Place::Pointer(Pointer::to(owner, index)), message));
        }
        Ok(())
    }

    fn set_stored(
        &mut self,
        holder: Holder,
        property: Property,
        keys: &[&str],
        value: Option<Value>,
    ) -> Result<(), String> {
        let mut json = self.properties(holder.0, holder.1).map(|all| all.json().clone()).unwrap_or_default();
        let lacking =
            property.needed_parent(keys).map(|length| &keys[..length]).filter(|parent| at(&json, parent).is_none());
        match (value, lacking) {
            (None, None) if Property::REQUIRED.contains(&property) => {
                return Err("glTF requires it, so it can't be unset".into());
            }
            (None, _) => {
                remove(&mut json, keys);
                self.tidy(holder, &mut json, keys);
            }
            // A spot light may leave its cone out.
            (Some(_), Some(parent)) if parent != ["spot"] || json["type"] != "spot" => {
                return Err(format!("there is no {} here to have it", parent.join("/")));
            }
            (Some(value), _) => put(&mut json, keys, value)?,
        }
        if property == Property::LightType {
            // glTF wants a cone on spot lights, and on no others.
            if json["type"] != "spot" {
                remove(&mut json, &["spot"]);
            } else if !json["spot"].is_object() {
                json["spot"] = json!({});
            }
        }
        self.store(holder.0, holder.1, json.into());
        Ok(())
    }

    /// glTF wants every mesh to have the coordinates that its textures use. Sets count up from 0 without a gap.
    fn require_uv_set(&self, material: MaterialId, set: u64) -> Result<(), String> {
        let lacks =
            |model: &Model| set > 0 && model.mesh.uvs[1].is_empty() && model.all_materials().any(|own| own == material);
        match self.all_nodes().find(|(_, node)| node.model.as_ref().is_some_and(lacks)) {
            Some((id, _)) => Err(format!("the mesh of {} has no UV set {set}", self.label(id))),
            None => Ok(()),
        }
    }

    /// Removes the objects above `keys` that are empty now and mean nothing by being there.
    pub(super) fn tidy(&self, (owner, index): Holder, json: &mut Value, keys: &[&str]) {
        for above in (1..keys.len()).rev().map(|length| &keys[..length]) {
            let has_meaning = ["spot", "KHR_materials_pbrSpecularGlossiness"].contains(&above[above.len() - 1]);
            // An animation's pointer needs the object that holds its property.
            if has_meaning
                || self.animations_of(owner, index, &above.join("/")).next().is_some()
                || !remove_if_empty(json, above)
            {
                return;
            }
        }
    }

    fn check_order(&self, (owner, index): Holder, keys: &[&str]) -> Result<(), String> {
        let is_touched = |pair: &&[Property; 2]| {
            pair.iter().any(|property| property.spec().owner == Some(owner) && property.keys().starts_with(keys))
        };
        for pair in Property::ORDERED.iter().filter(is_touched) {
            if let [Some(low), Some(high)] =
                pair.map(|property| self.current((owner, index), &property.keys()).as_f64())
                && low >= high
            {
                let [first, second] = pair.map(|property| property.keys()[1]);
                return Err(format!("{first} ({low}) must be below {second} ({high})"));
            }
        }
        Ok(())
    }

    /// Replaces an item's properties, and works out again what follows from them.
    pub(in crate::scene) fn store(&mut self, owner: Owner, index: usize, properties: Properties) {
        if let Some(table) = self.table_mut(owner) {
            *table.properties_mut(index) = properties;
        } else if owner == Owner::Root {
            self.properties = properties;
        } else if let Ok(node) = self.node_mut(NodeId::at(index)) {
            node.properties = properties;
        }
        let redrawn = match owner {
            Owner::Material => index..index + 1,
            Owner::Sampler => 0..self.materials.len(),
            _ => 0..0,
        };
        self.redraw(redrawn);
    }

    /// Works out again how these materials are drawn.
    pub(super) fn redraw(&mut self, materials: std::ops::Range<usize>) {
        for index in materials {
            let drawn = self.material_of(&self.materials[index].properties);
            if drawn != self.materials[index].content {
                self.materials.item_mut(index).content = drawn;
            }
        }
    }

    fn set_placement(
        &mut self,
        id: NodeId,
        property: Property,
        value: &Value,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let (old, list) = (self.node_mut(id)?.transform, numbers(value).unwrap_or_default());
        let (translation, rotation, scale) = old.parts();
        let new = match (property, old) {
            (Property::Matrix, _) => old.changed_to(DAffine3::from_mat4(DMat4::from_cols_slice(&list))),
            (Property::Translation, Transform::Matrix(matrix)) => {
                Transform::Matrix(DAffine3 { translation: DVec3::from_slice(&list), ..matrix })
            }
            (Property::Translation, _) => Transform::Parts { translation: DVec3::from_slice(&list), rotation, scale },
            (Property::Rotation, _) => Transform::Parts { translation, rotation: DQuat::from_slice(&list), scale },
            _ => Transform::Parts { translation, rotation, scale: DVec3::from_slice(&list) },
        };
        if old.is_sheared() && matches!(property, Property::Rotation | Property::Scale) {
            findings.push(Finding::side_effect(id, format!("{} is no longer sheared", self.label(id))));
        }
        if new.is_sheared() && !old.is_sheared() && self.node_mut(id)?.animated {
            return Err(EditError::new("it is animated, and glTF's keys can't hold a shear"));
        }
        // A node that has a matrix keeps one.
        self.set_transform(
            id,
            if matches!(old, Transform::Matrix(_)) { Transform::Matrix(new.matrix()) } else { new },
        )?;
        findings.extend(self.keys_warning(&[(id, old)]));
        if self.node(id).is_some_and(|node| node.skin.is_some() && node.children.is_empty()) {
            let message =
                format!("{} is skinned and follows its joints, not its own transform: move it instead", self.label(id));
            findings.push(Finding::overridden(id, message));
        }
        Ok(())
    }

    /// A node's mesh has its weights in it, so each node whose weights change gets another.
    fn set_weights(&mut self, holder @ (owner, index): Holder, value: Option<Value>) -> Result<(), String> {
        let count = self.current(holder, &["weights"]).as_array().map_or(0, Vec::len);
        if value.as_ref().and_then(Value::as_array).is_some_and(|list| list.len() != count) {
            return Err(format!("it must have a number for each morph target, and there are {count}"));
        }
        let is_affected = |&(id, node): &(NodeId, &Node)| match owner {
            Owner::Node => id.index() == index,
            _ => node.model.as_ref().and_then(|model| model.entry).is_some_and(|mesh| mesh.index() == index),
        };
        let before: Vec<_> = self.all_nodes().filter(is_affected).map(|(id, node)| (id, self.weights(node))).collect();
        self.set_stored(holder, Property::Weights, &["weights"], value)?;
        let mut morphed = FxHashMap::default();
        for (id, old) in before {
            let Some(node) = self.node(id) else { continue };
            let more: Vec<_> = self.weights(node).iter().zip(old).map(|(&new, old)| new as f32 - old as f32).collect();
            let Some(mut model) = node.model.clone().filter(|_| more.iter().any(|&weight| weight != 0.0)) else {
                continue;
            };
            let Some(entry) = model.entry else { continue };
            let morph = || self.meshes[entry.index()].morphed(&model.mesh, &more).map(Arc::new);
            model.mesh = morphed.entry(model.mesh.id).or_insert_with(morph).clone()?;
            self.node_mut(id).map_err(|error| error.to_string())?.model = Some(model);
        }
        Ok(())
    }
}

/// Names the property whose last key is the same as the last of `keys`, or begins so.
fn suggestion(owner: Owner, keys: &[&str]) -> String {
    let typed = keys.last().map(|key| key.to_lowercase()).filter(|key| key.len() > 2);
    let is_like = |property: &Property| {
        property.keys().last().zip(typed.as_ref()).is_some_and(|(key, typed)| key.to_lowercase().starts_with(typed))
    };
    Property::of(owner).find(is_like).map(|like| format!(": did you mean {}?", like.spec().path)).unwrap_or_default()
}
