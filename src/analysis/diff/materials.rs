//! The rows for materials, their textures, the slots that have them, and variants.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::nodes::Reshaping;
use super::{ChangeKind, Comparison, NEW, OLD, Pair};
use crate::scene::property::{map_textures, remove};
use crate::scene::{Image, MaterialId, Model, NodeId, Owner, Pointer, Sampler, Texture, VariantId};

/// Each old slot with each new one that has some of its polygons. Of another shape, that is known only of a slot whose
/// material is new to the node.
fn slot_pairs(comparison: &Comparison, [old, new]: [&Model; 2], reshaping: &Reshaping) -> Vec<[u32; 2]> {
    let in_use = |model: &Model| BTreeSet::from_iter(model.mesh.corners_by_slot().map(|(slot, _)| slot));
    match reshaping {
        None => in_use(new).into_iter().map(|slot| [slot; 2]).collect(),
        Some((shape, _)) if shape.deviation.is_none() => shape.slots.clone(),
        Some(_) => {
            let before = in_use(old);
            let old_slot = |slot: u32| {
                let same = before
                    .iter()
                    .copied()
                    .filter(|&was| comparison.is_same_material(old.material(was), new.material(slot)));
                let candidates = Some(Vec::from_iter(same)).filter(|same| !same.is_empty());
                candidates
                    .unwrap_or(Vec::from_iter(before.iter().copied()))
                    .into_iter()
                    .min_by_key(|was| was.abs_diff(slot))
            };
            in_use(new).into_iter().filter_map(|slot| Some([old_slot(slot)?, slot])).collect()
        }
    }
}

fn is_same_picture([old, new]: [&Arc<Image>; 2]) -> bool {
    Arc::ptr_eq(old, new)
        || old.encoded().is_some_and(|bytes| Some(bytes) == new.encoded())
        || (old.size() == new.size() && old.peek().is_ok_and(|pixels| Ok(pixels) == new.peek()))
}

impl Comparison<'_> {
    fn is_same_material(&self, old: Option<MaterialId>, new: Option<MaterialId>) -> bool {
        old.map(|old| self.new_of.get(&(Owner::Material, old.index())).copied()) == new.map(|new| Some(new.index()))
    }

    /// Without its name, and with its textures' sizes for their numbers.
    fn look_of(&self, side: usize, material: usize) -> String {
        let mut json = self.described(side, (Owner::Material, [material; 2]), &[&["name"]]);
        let size = |texture| self.image_of(side, texture).and_then(|(_, image)| Some(image?.byte_count()));
        map_textures(&mut json, &mut |texture| size(texture).unwrap_or(0));
        json.sort_all_objects();
        json.to_string()
    }

    pub(super) fn match_materials(&mut self, pairs: &[[NodeId; 2]], reshapings: &[Reshaping]) {
        let name = |all: &Self, side, index| all.name(side, (Owner::Material, index)).to_owned();
        self.match_by_id_or_name(Owner::Variant);
        if self.match_by_id_or_name(Owner::Material) {
            return;
        }
        self.match_by(Owner::Variant, false, |all, side, index| Some(all.users_of_variant(side, index)));
        self.match_by(Owner::Material, true, |all, side, index| {
            Some((name(all, side, index), all.look_of(side, index)))
        });
        let mut taken: FxHashSet<_> = self.sorted_out(Owner::Material).0.into_iter().map(|pair| pair[NEW]).collect();
        for (&ids, reshaping) in pairs.iter().zip(reshapings) {
            let Some([Some(old), Some(new)]) = self.both(ids).map(|nodes| nodes.map(|node| node.model.as_ref())) else {
                continue;
            };
            for [was, is] in slot_pairs(self, [old, new], reshaping) {
                let Some((was, is)) =
                    old.material(was).zip(new.material(is)).map(|(was, is)| (was.index(), is.index()))
                else {
                    continue;
                };
                let is_free = !self.new_of.contains_key(&(Owner::Material, was)) && !taken.contains(&is);
                if is_free
                    && (name(self, OLD, was) == name(self, NEW, is)
                        || self.look_of(OLD, was) == self.look_of(NEW, is)
                        || self.is_baked)
                {
                    self.new_of.insert((Owner::Material, was), is);
                    taken.insert(is);
                }
            }
        }
        self.match_by(Owner::Material, false, |all, side, index| {
            Some((name(all, side, index), all.look_of(side, index)))
        });
        self.match_by(Owner::Material, true, |all, side, index| Some(all.look_of(side, index)));
        self.match_by(Owner::Material, false, |all, side, index| {
            Some(name(all, side, index)).filter(|name| !name.is_empty())
        });
    }

    /// The names of the materials that it gives to slots, which tell it after a renaming.
    fn users_of_variant(&self, side: usize, variant: usize) -> BTreeSet<String> {
        let mappings = self.scenes[side]
            .all_nodes()
            .filter_map(|(_, node)| node.model.as_ref())
            .flat_map(|model| model.mappings.iter());
        let own = mappings.filter(|mapping| mapping.variant.index() == variant);
        own.map(|mapping| self.name(side, (Owner::Material, mapping.material.index())).to_owned()).collect()
    }

    /// The rows for a node's slots that have another material, also in a variant.
    pub(super) fn dress(&mut self, (_, nodes): Pair, models: [&Model; 2], reshaping: &Reshaping) {
        let has_variants = models.iter().any(|model| !model.mappings.is_empty());
        let variants = if has_variants { self.sorted_out(Owner::Variant).0 } else { Vec::new() };
        let mut told = FxHashSet::default();
        for slots in slot_pairs(self, models, reshaping) {
            for variant in std::iter::once(None).chain(variants.iter().map(Some)) {
                let materials @ [was, is] = [OLD, NEW].map(|side| match variant {
                    Some(variant) => models[side].mappings.material(slots[side], VariantId::at(variant[side])),
                    None => models[side].material(slots[side]),
                });
                if self.is_same_material(was, is)
                    || (variant.is_none() && self.spells_out_none(models, slots))
                    || !told.insert((slots[NEW], variant, was))
                {
                    continue;
                }
                let [old, new] = [OLD, NEW].map(|side| {
                    let label =
                        json!(materials[side].map(|own| self.scenes[side].item_label(Owner::Material, own.index())));
                    variant.map_or(
                        label.clone(),
                        |variant| json!({self.scenes[side].item_label(Owner::Variant, variant[side]): label}),
                    )
                });
                let path = if variant.is_some() { "extensions/KHR_materials_variants" } else { "material" };
                let mesh = Pointer::to(Owner::Mesh, models[NEW].entry.map_or(0, |entry| entry.index()));
                let pointer = mesh.path(&format!("primitives/{}/{path}", slots[NEW]));
                let row = self.push(ChangeKind::Changed, pointer, (Owner::Node, nodes[NEW]), false);
                row.old = Some(old);
                row.new = Some(new);
            }
        }
    }

    /// No material means another look in each format, so a conversion writes one that looks as none did.
    fn spells_out_none(&mut self, models: [&Model; 2], slots: [u32; 2]) -> bool {
        let looks = [OLD, NEW].map(|side| self.scenes[side].material_in(models[side], slots[side]));
        let (side, material) = match [OLD, NEW].map(|side| models[side].material(slots[side])) {
            [Some(material), None] => (OLD, material),
            [None, Some(material)] => (NEW, material),
            _ => return false,
        };
        let is_alike = self.is_baked
            && looks[side].each_map().next().is_none()
            && looks[OLD].base_color.abs_diff_eq(looks[NEW].base_color, 1e-3)
            && (looks[OLD].metallic, looks[OLD].roughness) == (looks[NEW].metallic, looks[NEW].roughness);
        self.implied[side].extend(is_alike.then_some((Owner::Material, material.index())));
        is_alike
    }

    /// One that came or went with its nodes is part of their rows.
    pub(super) fn materials(&mut self) {
        let (users, single_nodes) =
            (self.scenes.map(|scene| scene.nodes_by_material()), self.sorted_out(Owner::Node).1);
        let is_told = |all: &Self, side: usize, index: usize| {
            let is_single = |node: &NodeId| single_nodes[side].binary_search(&node.index()).is_ok();
            all.implied[side].contains(&(Owner::Material, index))
                || users[side].get(&MaterialId::at(index)).is_some_and(|nodes| nodes.iter().all(is_single))
        };
        for indices in self.push_singles(Owner::Material, is_told) {
            self.material((Owner::Material, indices));
        }
        for indices in self.push_singles(Owner::Variant, |_, _, _| false) {
            self.properties((Owner::Variant, indices), &[]);
        }
    }

    fn material(&mut self, pair @ (_, indices): Pair) {
        let is_made_up = |side: usize| {
            let name = self.name(side, (Owner::Material, indices[side]));
            self.is_baked && (name.is_empty() || self.scenes[side].home.stand_in_name.as_deref() == Some(name))
        };
        let left_out: &[&[&str]] = if is_made_up(OLD) || is_made_up(NEW) { &[&["name"]] } else { &[] };
        let mut jsons = [OLD, NEW].map(|side| self.described(side, pair, left_out));
        let slots = [OLD, NEW].map(|side| self.scenes[side].textures_of(indices[side]));
        for path in BTreeSet::from_iter(slots.iter().flatten().map(|(path, _)| path)) {
            let textures = slots.each_ref().map(|slots| slots.iter().find(|slot| slot.0 == *path).map(|slot| slot.1));
            let mut keys: Vec<_> = path.split('/').collect();
            match textures {
                [Some(old), Some(new)] => {
                    self.texture(pair, path, [old, new]);
                    keys.push("index");
                }
                _ => {
                    _ = self.push_value(
                        pair,
                        path,
                        [OLD, NEW].map(|side| Some(self.picture_label(side, textures[side]?))),
                    )
                }
            }
            for json in &mut jsons {
                remove(json, &keys);
            }
        }
        self.values(pair, &[], jsons.each_ref());
    }

    /// The number of the image that a texture shows, and the image if it could be read.
    fn image_of(&self, side: usize, texture: usize) -> Option<(usize, Option<&Arc<Image>>)> {
        let (scene, Texture { images, .. }) = (self.scenes[side], &self.scenes[side].textures.get(texture)?.content);
        let mut contents = images.iter().map(|image| (image.index(), scene.images[image.index()].content.as_ref()));
        contents.clone().find(|(_, content)| content.is_some()).or_else(|| contents.next_back())
    }

    fn picture_label(&self, side: usize, texture: usize) -> Value {
        let Some((index, Some(image))) = self.image_of(side, texture) else {
            return "an image that can't be read".into();
        };
        let name =
            Some(self.name(side, (Owner::Image, index))).filter(|name| !name.is_empty()).unwrap_or(image.base_name());
        let [width, height] = image.size();
        format!("{name} ({width}x{height}, {} bytes)", image.byte_count()).into()
    }

    fn texture(&mut self, material: Pair, path: &str, textures: [usize; 2]) {
        let (is_same, indices) = match [OLD, NEW].map(|side| self.image_of(side, textures[side])) {
            [Some((was, Some(old))), Some((is, Some(new)))] => (is_same_picture([old, new]), Some([was, is])),
            [old, new] => ([old, new].iter().all(|own| own.is_none_or(|own| own.1.is_none())), None),
        };
        if !is_same {
            let labels = [OLD, NEW].map(|side| Some(self.picture_label(side, textures[side])));
            self.push_value(material, &format!("{path}/index"), labels).parts = vec!["image"];
        } else if let Some(indices) = indices.filter(|_| !self.is_baked) {
            // A save that embeds an image names it after its file.
            let has_names = [OLD, NEW].iter().all(|&side| !self.name(side, (Owner::Image, indices[side])).is_empty());
            let name: &[&str] = if has_names || self.kinship == super::Kinship::Versions { &[] } else { &["name"] };
            self.properties((Owner::Image, indices), &[&["bufferView"], &["mimeType"], name]);
        }
        let samplers = [OLD, NEW].map(|side| {
            let scene = self.scenes[side];
            let sampler = scene.textures[textures[side]]
                .sampler
                .map(|sampler| Sampler::of(&scene.samplers[sampler.index()].properties));
            (sampler.unwrap_or_default(), scene.textures[textures[side]].sampler)
        });
        if samplers[OLD].0 != samplers[NEW].0 && self.compared.insert((Owner::Texture, textures)) {
            let stated = |side: usize| {
                samplers[side]
                    .1
                    .map_or(json!({}), |own| self.described(side, (Owner::Sampler, [own.index(); 2]), &[&["name"]]))
            };
            let (old, new) = (stated(OLD), stated(NEW));
            let row = self.push(
                ChangeKind::Changed,
                Pointer::to(Owner::Texture, textures[NEW]).key("sampler"),
                (Owner::Material, material.1[NEW]),
                false,
            );
            row.old = Some(old);
            row.new = Some(new);
        }
    }
}
