//! Images and textures. An image that can't be read costs that image and a warning.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde_json::Value;

use super::Reader;
use crate::formats::gltf::container;
use crate::formats::gltf::extensions::TEXTURE_SOURCES;
use crate::formats::gltf::json::{Json, as_index};
use crate::formats::images::ImageBudget;
use crate::formats::{Error, Located, images};
use crate::scene::{
    Image, ImageContent, ImageId, MapKind, Owner, Role, SamplerId, SideFile, Table, Texture, TextureMap,
};

/// For each image, its file if it is a side file.
type ImageFiles = Vec<Option<Arc<SideFile>>>;

struct Images<'a> {
    reader: &'a Reader<'a>,
    files: Vec<Result<Option<Arc<SideFile>>, Error>>,
    budget: ImageBudget,
    admitted: Vec<OnceLock<Option<Arc<Image>>>>,
}

impl Reader<'_> {
    pub(super) fn images(&self) -> (Table<Option<Arc<Image>>>, ImageFiles) {
        let side_file = |(index, image): (usize, &Value)| {
            let Some(uri) = image["uri"].as_str().filter(|uri| !container::is_data_uri(uri)) else { return Ok(None) };
            let file = self.reading.side_files.find_or_miss(uri, Role::Picture, Some(ImageId::at(index)))?;
            file.read().map(|_| Some(file)).at(|| uri.to_owned())
        };
        let files: Vec<_> = self.json.list("images").iter().enumerate().map(side_file).collect();
        let admitted = files.iter().map(|_| OnceLock::new()).collect();
        let images = Images { reader: self, admitted, files, budget: ImageBudget::default() };
        self.json.list("materials").par_iter().for_each(|material| {
            for slot in MapKind::ALL.into_iter().filter_map(|kind| kind.slot_in(material)) {
                images.admit_drawn(slot);
            }
        });
        let worth_keeping = |(index, file): (usize, &Result<Option<Arc<SideFile>>, Error>)| {
            let uri = self.json["images"][index].text("uri");
            match file {
                Ok(Some(file)) if images::may_copy(uri, file) => Some(file.clone()),
                Ok(None) => None,
                // Admitting it gives the warning.
                _ => images.image(index).and(None),
            }
        };
        let files: ImageFiles = images.files.iter().enumerate().map(worth_keeping).collect();
        // Those that nothing draws come last, so they take no other's room, and are not worth a warning.
        let item = |index: usize| {
            let image = images.admitted[index].get_or_init(|| images.admit(index).ok()).clone();
            self.item(Owner::Image, index, &["uri"], image)
        };
        ((0..files.len()).map(item).collect(), files)
    }

    pub(super) fn texture(&self, texture: &Value) -> Texture {
        let sources = TEXTURE_SOURCES[..2].iter().map(|name| texture.extension(name)).chain([texture]);
        Texture {
            images: sources.filter_map(|user| self.link(Owner::Image, &user["source"])).map(ImageId::at).collect(),
            sampler: self.link(Owner::Sampler, &texture["sampler"]).map(SamplerId::at),
        }
    }
}

impl Images<'_> {
    fn admit(&self, index: usize) -> Result<Arc<Image>, Error> {
        let json = &self.reader.json["images"][index];
        self.reader.reading.progress.advance(0.0)?;
        let uri = json.text("uri");
        let bytes = match self.files[index].clone()? {
            Some(file) => return self.budget.admit(uri, ImageContent::File(file)).at(|| uri.to_owned()),
            None if container::is_data_uri(uri) => container::decode_data_uri(uri)?,
            None => self.reader.binary.view(json)?.ok_or_else(|| Error::new("it has no data"))?.0,
        };
        let name =
            Some(json.text("name")).filter(|name| !name.is_empty()).map_or(format!("image{index}"), str::to_owned);
        self.budget.admit(&name, ImageContent::Embedded(bytes))
    }

    fn image(&self, index: usize) -> Option<Arc<Image>> {
        let warn = |error: Error| {
            let warning = format!("images[{index}] is left out: {}", error.message);
            self.reader.reading.warnings.add_at(Owner::Image, index, warning);
        };
        self.admitted[index].get_or_init(|| self.admit(index).map_err(warn).ok()).clone()
    }

    /// Admits the image of a material's texture slot that the renderer uses.
    fn admit_drawn(&self, slot: &Value) {
        let (Some(number), warnings) = (as_index(&slot["index"]), &self.reader.reading.warnings) else { return };
        let images = self.reader.texture(&self.reader.json["textures"][number]).images;
        if images.is_empty() {
            warnings.add_at(Owner::Texture, number, format!("textures[{number}] has no image that raypick can read"));
        }
        if images.iter().any(|image| self.image(image.index()).is_some()) && TextureMap::stated_uv_set(slot) > 1 {
            warnings.add("a texture uses a third set of coordinates, and is drawn with the second");
        }
    }
}
