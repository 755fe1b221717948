//! Who uses each material and image, in words. Finding out takes a walk through all nodes, so it is kept.

use rustc_hash::FxHashMap;

use super::Panels;
use crate::editor::Editor;
use crate::editor::words::{bytes, counted};
use crate::scene::{ImageId, ItemKey, MaterialId, Owner, Scene, TextureSlot};

#[derive(Default)]
pub(super) struct Usage {
    /// Each with the stage's number that it holds for.
    node_counts: (u64, FxHashMap<MaterialId, usize>),
    slots: (u64, FxHashMap<ImageId, Vec<TextureSlot>>),
}

impl Usage {
    fn node_count(&mut self, editor: &Editor, material: usize) -> usize {
        if self.node_counts.0 != editor.stage().layout {
            let counts =
                editor.scene().nodes_by_material().into_iter().map(|(material, nodes)| (material, nodes.len()));
            self.node_counts = (editor.stage().layout, counts.collect());
        }
        self.node_counts.1.get(&MaterialId::at(material)).copied().unwrap_or(0)
    }

    pub fn slots(&mut self, editor: &Editor, image: usize) -> &[TextureSlot] {
        if self.slots.0 != editor.stage().edition {
            self.slots = (editor.stage().edition, editor.scene().slots_by_image());
        }
        self.slots.1.get(&ImageId::at(image)).map_or(&[], Vec::as_slice)
    }
}

/// Its name, or else that of its file.
pub(super) fn label(scene: &Scene, (owner, index): ItemKey) -> String {
    let image = scene.images.get(index).filter(|image| owner == Owner::Image && image.name().is_empty());
    match image.and_then(|image| image.content.as_ref()).filter(|image| !image.files().is_empty()) {
        Some(image) => image.base_name().to_owned(),
        None => scene.item_label(owner, index),
    }
}

/// Such as "1024 × 512 PNG".
pub(super) fn pixels_of(scene: &Scene, image: usize) -> String {
    let Some(image) = &scene.images[image].content else { return "can't be read".into() };
    let [width, height] = image.size();
    let kind = match crate::formats::image_extension(image) {
        "jpg" => "JPEG".into(),
        "webp" => "WebP".into(),
        other => other.to_uppercase(),
    };
    format!("{width} × {height} {kind}")
}

/// That of an image's file, or of all that a material shows.
pub(super) fn size_of(scene: &Scene, (owner, index): ItemKey) -> Option<String> {
    let images: std::collections::BTreeSet<_> = match owner {
        Owner::Image => [index].into(),
        _ => scene
            .textures_of(index)
            .into_iter()
            .flat_map(|(_, texture)| &scene.textures[texture].images)
            .map(|image| image.index())
            .collect(),
    };
    let sizes =
        images.into_iter().filter_map(|image| scene.images[image].content.as_ref()).map(|image| image.byte_count());
    sizes.reduce(|sum, size| sum + size).map(bytes)
}

impl Panels<'_> {
    /// Such as "3 nodes, 220 kB".
    pub(super) fn users_and_size(&mut self, item @ (owner, index): ItemKey) -> String {
        let (count, words) = match owner {
            Owner::Image => (self.memory.usage.slots(self.editor, index).len(), ["slot", "slots"]),
            _ => (self.memory.usage.node_count(self.editor, index), ["node", "nodes"]),
        };
        let users = if count == 0 { "unused".into() } else { counted(count, words[0], words[1]) };
        size_of(self.editor.scene(), item).map_or(users.clone(), |size| format!("{users}, {size}"))
    }
}
