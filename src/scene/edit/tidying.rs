//! Merging what is there twice, and dropping what nothing uses.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::EditError;
use super::sameness::{description, is_same_entry, is_same_geometry, is_same_picture};
use crate::scene::property::{map_textures, remove};
use crate::scene::{
    Fate, Finding, FindingKind, ImageId, ItemKey, MaterialId, Model, Owner, Place, SamplerId, SceneData, Texture,
};

/// For each item that goes, the one that takes its place.
type Merged = FxHashMap<usize, usize>;

/// Programs choose variants by name, and scenes, nodes and animations need no user.
const PRUNED: [Owner; 8] = [
    Owner::Mesh,
    Owner::Material,
    Owner::Texture,
    Owner::Image,
    Owner::Sampler,
    Owner::Skin,
    Owner::Camera,
    Owner::Light,
];

impl SceneData {
    /// The items that nothing uses, and those that only an extension may use.
    fn unused(&self) -> (Vec<ItemKey>, Vec<ItemKey>) {
        let all = PRUNED.into_iter().flat_map(|owner| self.live(owner).map(move |index| (owner, index)));
        let used = self.in_use();
        let (pinned, mut unused): (Vec<_>, Vec<_>) =
            all.filter(|item| !used.contains(item)).partition(|&item| self.is_pinned(item));
        let spared = self.with_their_links(pinned.iter().copied());
        unused.retain(|item| !spared.contains(item));
        (unused, pinned)
    }

    /// A save drops what only deleted nodes used, but keeps what was made on request, and what its file had no use for.
    pub fn saved_though_unused(&self) -> Vec<ItemKey> {
        let (mut unused, loaded) = (self.unused().0, self.base.as_ref().map(|base| &base.loaded));
        let was_unused: FxHashSet<_> =
            loaded.filter(|_| !unused.is_empty()).into_iter().flat_map(|all| all.unused().0).collect();
        unused.retain(|item| was_unused.contains(item) || self.fates.get(item) == Some(&Fate::Made));
        unused
    }

    /// The meshes, materials, images and the like that a save writes.
    pub fn kept_by_saves(&self) -> FxHashSet<ItemKey> {
        let (dropped, kept) = (FxHashSet::from_iter(self.unused().0), self.saved_though_unused());
        let all = PRUNED.into_iter().flat_map(|owner| self.live(owner).map(move |index| (owner, index)));
        all.filter(|item| !dropped.contains(item)).chain(kept).collect()
    }

    pub(super) fn prune(&mut self, findings: &mut Vec<Finding>) {
        let (unused, pinned) = self.unused();
        findings.extend(self.spared_for_extensions(&pinned, "unused"));
        for item in unused {
            self.set_fate(item, Fate::Dropped);
        }
        self.packing.drops_unused = true;
    }

    fn spared_for_extensions(&self, spared: &[ItemKey], what: &str) -> Option<Finding> {
        let pins = &*self.base.as_ref().filter(|_| !spared.is_empty())?.pins;
        let &(owner, index) = spared.iter().find(|item| !pins.named.contains(item))?;
        let (label, names) = (self.item_label(owner, index), &pins.unknown_extensions);
        let message = format!("{what} items such as {label} stay, since {names} may name them by their numbers");
        Some(Finding::new(FindingKind::Overridden, Place::File, message))
    }

    /// Each kind comes before those that link to it, which may be equal only then.
    pub(super) fn merge_duplicates(&mut self, findings: &mut Vec<Finding>) -> Result<(), EditError> {
        let mut spared = Vec::new();
        let images = self.merge(
            Owner::Image,
            &mut spared,
            |scene, index| scene.images[index].content.as_ref().map(|image| image.byte_count()),
            |scene, pair| {
                let [a, b] = pair.map(|index| scene.images[index].content.as_ref());
                a.zip(b).is_some_and(|(a, b)| is_same_picture(a, b))
            },
        );
        let samplers = self.merge(Owner::Sampler, &mut spared, |_, _| (), |_, _| true);
        for index in 0..self.textures.len() {
            let old = &self.textures[index].content;
            let new = Texture {
                images: old.images.iter().map(|image| ImageId::at(survivor(&images, image.index()))).collect(),
                sampler: old.sampler.map(|sampler| SamplerId::at(survivor(&samplers, sampler.index()))),
            };
            if new != *old {
                self.textures.item_mut(index).content = new;
            }
        }
        let links = |scene: &Self, index: usize| (scene.textures[index].images.clone(), scene.textures[index].sampler);
        // One without images here has them in a format that only other programs read.
        let textures = self
            .merge(Owner::Texture, &mut spared, links, |scene, [index, _]| !scene.textures[index].images.is_empty());
        for index in 0..self.materials.len() {
            let mut json = self.materials[index].properties.json().clone();
            map_textures(&mut json, &mut |texture| survivor(&textures, texture));
            if json != *self.materials[index].properties.json() {
                self.store(Owner::Material, index, json.into());
            }
        }
        self.redraw(0..self.materials.len());
        let materials = self.merge(Owner::Material, &mut spared, |_, _| (), |_, _| true);
        self.replace_materials(|material| Some(MaterialId::at(survivor(&materials, material.index()))))?;
        self.merge_meshes(&mut spared)?;
        findings.extend(self.spared_for_extensions(&spared, "duplicate"));
        self.packing.shares_data = true;
        Ok(())
    }

    /// Merges the items of one kind that have the same properties and the same `key`, and for which `is_same` holds.
    /// Those that only an extension keeps from it are added to `spared`.
    fn merge<K: Hash + Eq>(
        &mut self,
        owner: Owner,
        spared: &mut Vec<ItemKey>,
        key: impl Fn(&Self, usize) -> K,
        is_same: impl Fn(&Self, [usize; 2]) -> bool,
    ) -> Merged {
        let (mut known, mut merged) = (FxHashMap::<_, Vec<usize>>::default(), Merged::default());
        let driven = self.driven(owner);
        for index in self.live(owner).filter(|index| !driven.contains(index)) {
            let alike = known.entry((self.nameless(owner, index), key(self, index))).or_default();
            match alike.iter().find(|&&first| is_same(self, [first, index])) {
                Some(_) if self.is_pinned((owner, index)) => spared.push((owner, index)),
                Some(&first) => _ = merged.insert(index, first),
                None => alike.push(index),
            }
        }
        for (&index, &first) in &merged {
            self.set_fate((owner, index), Fate::MergedInto(first));
        }
        merged
    }

    /// Meshes that differ in their materials stay apart, and a save has them share their data.
    fn merge_meshes(&mut self, spared: &mut Vec<ItemKey>) -> Result<(), EditError> {
        let (scene, driven) = (self.clone(), self.driven(Owner::Mesh));
        let (mut known, mut decided) = (FxHashMap::<_, Vec<Model>>::default(), FxHashMap::default());
        let mut decide = |model: &Model| {
            // An OBJ file can't share a mesh, and an edited one has attributes that only its own file holds.
            let is_whole = model.mesh.derivation.is_none() && (model.mesh.is_gltf || model.mesh.origin.is_none());
            let entry = model.entry.filter(|entry| is_whole && !driven.contains(&entry.index()))?.index();
            let key = (
                scene.nameless(Owner::Mesh, entry),
                model.mesh.fingerprint(),
                model.materials.clone(),
                model.mappings.clone(),
            );
            let is_same = |other: &&Model| {
                is_same_geometry(&other.mesh, &model.mesh)
                    && other
                        .entry
                        .is_some_and(|other| is_same_entry(&scene.meshes[other.index()], &scene.meshes[entry]))
            };
            let alike = known.entry(key).or_default();
            match alike.iter().find(is_same) {
                Some(first) if first.entry == model.entry => {}
                Some(_) if scene.is_pinned((Owner::Mesh, entry)) => spared.push((Owner::Mesh, entry)),
                Some(first) => return Some(first.clone()),
                None => alike.push(model.clone()),
            }
            None
        };
        self.change_models(|model| {
            let key = (model.entry, model.mesh.id, model.materials.clone(), model.mappings.clone());
            decided.entry(key).or_insert_with(|| decide(model)).clone()
        })
    }

    /// Those that an animation drives look otherwise when that plays.
    fn driven(&self, owner: Owner) -> FxHashSet<usize> {
        let targets = self.animations.iter().flat_map(|all| &all.channels).filter_map(|each| each.target.as_ref());
        targets.filter(|target| target.owner == owner).map(|target| target.index).collect()
    }

    fn nameless(&self, owner: Owner, index: usize) -> Value {
        let mut json = self.properties(owner, index).map(|all| description(owner, all)).unwrap_or_default();
        remove(&mut json, &["name"]);
        spell_numbers_alike(&mut json);
        json
    }
}

fn survivor(merged: &Merged, index: usize) -> usize {
    merged.get(&index).copied().unwrap_or(index)
}

/// `1` and `1.0` are the same number.
fn spell_numbers_alike(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(spell_numbers_alike),
        Value::Object(members) => members.values_mut().for_each(spell_numbers_alike),
        _ => {
            if let Some(whole) = json.as_i64().and_then(|whole| i32::try_from(whole).ok()) {
                *json = f64::from(whole).into();
            }
        }
    }
}
