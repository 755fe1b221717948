//! Small pictures of materials and images. They are made on other threads, and kept while they are shown.

use std::sync::{Arc, OnceLock};

use egui::{Color32, ColorImage, Rect, TextureFilter, TextureHandle, TextureOptions, Ui, pos2, vec2};
use image::{Rgba, RgbaImage, imageops};
use rustc_hash::FxHashMap;

use super::Panels;
use super::icons::Icon;
use crate::scene::{Image, Item, ItemKey, Material, Owner};

/// In pixels.
const THUMBNAIL: u32 = 144;
/// A picture that has been out of sight for so many frames is dropped.
const LIFETIME: u64 = 300;
pub(super) const WHOLE: Rect = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));

#[derive(Clone)]
pub(super) enum Subject {
    Material(Arc<Item<Material>>),
    /// With the most pixels on a side.
    Image(Arc<Image>, u32),
}

impl Subject {
    /// Differs between two that may look different, as long as both are held.
    fn identity(&self) -> (usize, u64) {
        match self {
            Self::Material(material) => {
                (Arc::as_ptr(material).addr(), material.each_map().map(|(_, map)| map.image.version()).sum())
            }
            Self::Image(image, _) => (Arc::as_ptr(image).addr(), image.version()),
        }
    }

    fn picture(&self) -> Option<RgbaImage> {
        let (pixels, most) = match self {
            Self::Material(material) => return Some(crate::render::ball(material, THUMBNAIL * 2 / 3)),
            Self::Image(image, most) => (image.peek().ok()?, *most),
        };
        let step = pixels.width().max(pixels.height()).div_ceil(most);
        let [width, height] = [pixels.width(), pixels.height()].map(|side| side.div_ceil(step));
        let mut small =
            if step == 1 { RgbaImage::clone(&pixels) } else { imageops::thumbnail(&*pixels, width, height) };
        // A chequer shows through where it is clear.
        let square = width.max(height).div_ceil(12);
        for (x, y, Rgba(texel)) in small.enumerate_pixels_mut() {
            let (behind, alpha) = (if (x / square + y / square) % 2 == 0 { 150 } else { 105 }, u32::from(texel[3]));
            *texel = texel.map(|channel| ((u32::from(channel) * alpha + behind * (255 - alpha)) / 255) as u8);
            texel[3] = 255;
        }
        Some(small)
    }
}

struct Preview {
    /// What the latest picture was asked for, and how that was then.
    subject: (Subject, (usize, u64)),
    coming: Option<Arc<OnceLock<Option<RgbaImage>>>>,
    /// An earlier picture stands in until the new one is there.
    texture: Option<TextureHandle>,
    last_shown: u64,
}

/// By the item that each is of. `None` is the UV view's.
#[derive(Default)]
pub(super) struct Previews {
    all: FxHashMap<Option<ItemKey>, Preview>,
    document: u64,
}

impl Previews {
    pub fn forget_old(&mut self, ui: &Ui, document: u64) {
        let (now, is_same) =
            (ui.ctx().cumulative_pass_nr(), std::mem::replace(&mut self.document, document) == document);
        self.all.retain(|_, preview| is_same && now < preview.last_shown + LIFETIME);
    }

    pub fn texture(&mut self, ui: &Ui, key: Option<ItemKey>, subject: Subject) -> Option<&TextureHandle> {
        let (identity, now) = (subject.identity(), ui.ctx().cumulative_pass_nr());
        let fresh = || Preview { subject: (subject.clone(), (0, 0)), coming: None, texture: None, last_shown: now };
        let preview = self.all.entry(key).or_insert_with(fresh);
        preview.last_shown = now;
        if let Some(done) = preview.coming.take_if(|coming| coming.get().is_some()) {
            preview.texture = done
                .get()
                .and_then(Option::as_ref)
                .map(|picture| upload(ui, picture, matches!(subject, Subject::Image(..))));
        }
        if preview.coming.is_none() && preview.subject.1 != identity {
            let (result, context) = (preview.coming.insert(Arc::default()).clone(), ui.ctx().clone());
            preview.subject = (subject.clone(), identity);
            rayon::spawn(move || {
                result.get_or_init(|| subject.picture());
                context.request_repaint();
            });
        }
        preview.texture.as_ref()
    }
}

pub(super) fn upload(ui: &Ui, picture: &RgbaImage, shows_texels: bool) -> TextureHandle {
    let image = ColorImage::from_rgba_unmultiplied([picture.width() as usize, picture.height() as usize], picture);
    let magnification = if shows_texels { TextureFilter::Nearest } else { TextureFilter::Linear };
    let options = TextureOptions { magnification, mipmap_mode: Some(TextureFilter::Linear), ..TextureOptions::LINEAR };
    ui.ctx().load_texture("thumbnail", image, options)
}

impl Panels<'_> {
    /// A material or an image, as large as fits.
    pub(super) fn paint_preview(&mut self, ui: &Ui, rect: Rect, item @ (owner, index): ItemKey) {
        let scene = self.editor.scene();
        let subject = match owner {
            _ if !ui.is_rect_visible(rect) => return,
            Owner::Image => scene.images[index].content.clone().map(|image| Subject::Image(image, THUMBNAIL)),
            _ => Some(Subject::Material(scene.materials[index].clone())),
        };
        let Some(subject) = subject else {
            return Icon::CLOSE.paint(ui.painter(), rect.center(), rect.height().min(24.0), ui.visuals().warn_fg_color);
        };
        if let Some(texture) = self.memory.previews.texture(ui, Some(item), subject) {
            let size =
                (texture.resolution_vec2() * (rect.size() / texture.resolution_vec2()).min_elem()).max(vec2(2.0, 2.0));
            ui.painter().image(texture.id(), Rect::from_center_size(rect.center(), size), WHOLE, Color32::WHITE);
        }
    }
}
