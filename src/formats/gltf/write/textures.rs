//! Writes the images that are new or were made anew, and the links from textures to their images and samplers.

use std::sync::Arc;

use bytes::Bytes;
use serde_json::Value;

use super::Writer;
use super::declarations::require;
use super::document::Blob;
use super::items::Key;
use super::pack::escaped;
use super::references::Kind;
use crate::formats::disk::output::copied_from_outside;
use crate::formats::gltf::extensions::TEXTURE_SOURCES;
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::{Error, images};
use crate::scene::property::at;
use crate::scene::{Image, Owner, kind_of_image};

/// Where a texture names its images, in the order of [`crate::scene::Texture::images`], with their extensions.
const SOURCES: [(&[&str], &str); 3] = [
    (&["extensions", TEXTURE_SOURCES[0], "source"], "ktx2"),
    (&["extensions", TEXTURE_SOURCES[1], "source"], "webp"),
    (&["source"], ""),
];

impl Writer<'_> {
    /// An image that no glTF file holds. A file that has its pictures beside it gets a chosen one there too.
    pub(super) fn write_new_image(&mut self, index: usize, place: usize) -> Result<(), Error> {
        let Some(image) = &self.scene.images[index].content else { return Ok(()) };
        let is_chosen = self.scene.images[index].properties.json()["mimeType"].is_string();
        let bytes =
            image.encoded().filter(|_| is_chosen).map_or_else(|| images::portable(image).map(|file| file.0), Ok)?;
        for warning in image.files().into_iter().filter_map(|file| copied_from_outside(file)) {
            self.warnings.add(warning);
        }
        let has_files = self.scene.base.iter().flat_map(|base| &base.image_files).any(Option::is_some);
        let uri = (is_chosen && has_files).then(|| escaped(image.base_name()));
        self.set_image(place, uri, Blob { bytes, ..Blob::default() });
        Ok(())
    }

    /// Into a side file if there is a `uri`, whose extension is made to fit.
    fn set_image(&mut self, place: usize, uri: Option<String>, blob: Blob) {
        let ((media_type, extension), old) =
            (kind_of_image(&blob.bytes), self.document.item(Kind::Image, place).clone());
        self.document.supersede_data_of(Kind::Image, old);
        let view = uri.is_none().then(|| self.document.push_view(&blob.bytes));
        let renamed = |uri: String| {
            format!(
                "{}.{extension}",
                uri.rsplit_once('.').filter(|(_, end)| !end.contains('/')).map_or(&*uri, |(stem, _)| stem)
            )
        };
        let json = self.document.item(Kind::Image, place);
        json.set_at(&["uri"], uri.map(renamed).map(Value::from));
        json.set_at(&["bufferView"], view.map(Value::from));
        json["mimeType"] = media_type.into();
        if view.is_none() {
            self.document.attach_image(place, blob);
        }
    }

    /// A file's image that an edit has scaled or encoded anew.
    fn remade(&self, index: usize) -> Option<&Arc<Image>> {
        let (image, (origin, _)) =
            (&self.scene.images[index], self.stored(Owner::Image, self.provenance(Owner::Image, index))?);
        let loaded = &self.sources[&origin.source].file.loaded.images[origin.index];
        image.content.as_ref().filter(|_| image.content != loaded.content)
    }

    /// Copies start from the files' JSON, so this comes after all else.
    pub(super) fn write_textures(&mut self) -> Result<(), Error> {
        let scene = self.scene;
        let in_base =
            |owner: Owner, index: usize| scene.base.as_ref().is_some_and(|base| index < base.loaded.count(owner));
        for index in scene.live(Owner::Texture) {
            let is_as_loaded = scene.base.as_ref().filter(|_| in_base(Owner::Texture, index)).is_some_and(|base| {
                let texture = &scene.textures[index];
                *texture == base.loaded.textures[index]
                    && texture.images.iter().all(|image| self.remade(image.index()).is_none())
            });
            if !is_as_loaded
                && (in_base(Owner::Texture, index) || self.written.contains_key(&Key::Item(Owner::Texture, index)))
            {
                self.link_texture(index)?;
            }
        }
        for index in scene.live(Owner::Image) {
            let Some(bytes) = self.remade(index).and_then(|image| image.encoded()) else { continue };
            let place = self.item_index(Owner::Image, index)?;
            let old = self.document.take_blob(Kind::Image, place);
            let uri = old.is_some().then(|| self.document.item(Kind::Image, place).text("uri").to_owned());
            self.set_image(place, uri, Blob { bytes, changed: true, file: None, ..old.unwrap_or_default() });
        }
        Ok(())
    }

    fn link_texture(&mut self, index: usize) -> Result<(), Error> {
        let (texture, place) = (&self.scene.textures[index], self.item_index(Owner::Texture, index)?);
        let images: Vec<_> = texture
            .images
            .iter()
            .map(|image| self.item_index(Owner::Image, image.index()))
            .collect::<Result<_, _>>()?;
        let sampler = texture.sampler.map(|sampler| self.item_index(Owner::Sampler, sampler.index())).transpose()?;
        let file = texture.images.first().and_then(|image| self.saved_bytes(image.index()));
        let json = self.document.item(Kind::Texture, place);
        if as_index(&json["sampler"]) != sampler {
            json.set_at(&["sampler"], sampler.map(Value::from));
        }
        let mut paths: Vec<_> =
            SOURCES.map(|(path, _)| path).into_iter().filter(|path| at(json, path).is_some()).collect();
        let is_alone = images.len() == 1 && paths.len() <= 1;
        if is_alone && (file.is_some() || paths.is_empty()) {
            let kind = kind_of_image(&file.unwrap_or_default()).1;
            let wanted = SOURCES.iter().find(|source| source.1 == kind).unwrap_or(&SOURCES[2]).0;
            if let Some(other) = paths.pop().filter(|&path| path != wanted) {
                json.remove_at(other);
            }
            paths.push(wanted);
        }
        for (path, image) in paths.iter().zip(images) {
            json.set_at(path, Some(image.into()));
        }
        if let [&[_, extension, _]] = paths[..] {
            require(&mut self.document.json, extension);
        }
        Ok(())
    }

    /// `None` for one that can't be read, or is saved as a PNG or JPEG whatever it is.
    fn saved_bytes(&self, index: usize) -> Option<Bytes> {
        let image = &self.scene.images[index];
        let keeps_bytes =
            image.properties.json()["mimeType"].is_string() || self.stored(Owner::Image, image.provenance).is_some();
        image.content.as_ref()?.encoded().filter(|_| keeps_bytes)
    }
}
