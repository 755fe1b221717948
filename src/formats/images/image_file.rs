//! Image files on their own: reading one for a texture slot, and writing a scene's image out.

use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use serde_json::json;

use crate::formats::{Error, FileError, detect, images, read_whole, write_atomically};
use crate::scene::{
    Clip, FileContent, Image, ImageContent, ImageFile, Item, NamedFiles, OpenedFile, SceneData, Stamp, Start,
    kind_of_image,
};

/// Those that glTF holds come first.
pub(crate) const IMAGE_EXTENSIONS: [&str; 11] =
    ["png", "jpg", "webp", "ktx2", "jpeg", "tga", "bmp", "gif", "tif", "tiff", "exr"];

impl ImageFile {
    /// Reads a PNG, JPEG, WebP or KTX2 file, whose bytes a save keeps, or a TGA, BMP, GIF, TIFF or EXR, which becomes a PNG.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let on_disk = Some((std::path::absolute(path).unwrap_or_else(|_| path.to_owned()), Stamp::of(path)));
        let (name, content) = (path.file_name().unwrap_or_default().into(), Some(FileContent::Held(read_whole(path)?)));
        let file = OpenedFile { name, on_disk, content, named_files: NamedFiles::new() };
        scene_of(file).map(Self::of).map_err(|error| error.in_file(path))
    }

    /// As [`Self::open`], for a file's content in memory.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, FileError> {
        let file = OpenedFile {
            name: name.into(),
            on_disk: None,
            content: Some(FileContent::Held(bytes.into())),
            named_files: NamedFiles::new(),
        };
        read_image(file).map(Self::of)
    }

    pub(crate) fn of(start: Arc<Start>) -> Self {
        Self(Clip::of_file(start))
    }
}

pub(crate) fn read_image(file: OpenedFile) -> Result<Arc<Start>, FileError> {
    let name = file.name.clone();
    scene_of(file).map_err(|error| error.in_file(&name))
}

fn scene_of(file: OpenedFile) -> Result<Arc<Start>, Error> {
    let (name, mut bytes) =
        (file.name.to_string_lossy(), file.content.as_ref().map(FileContent::whole).transpose()?.unwrap_or_default());
    detect::refuse_lfs_pointer(&bytes)?;
    let unusable = |error: Error| error.prefixed("this is no image that can be used");
    images::check_size(&name, &bytes).map_err(unusable)?;
    let image = Image::new(&name, ImageContent::Embedded(bytes.clone()));
    let pixels = image.decode().map_err(Error::new).map_err(unusable)?;
    // The decoder fills in what a JPEG lacks at its end.
    if kind_of_image(&bytes).1 == "jpg" && !has_last_scan_ended(&bytes) {
        return Err(unusable(Error::new("the file is cut off")));
    }
    let mut properties = json!({"name": file.name.file_stem().unwrap_or_default().to_string_lossy()});
    // How an EXR is decoded depends on its slot, so it is left to the save.
    if kind_of_image(&bytes).1 != "exr" {
        if !IMAGE_EXTENSIONS[..4].contains(&kind_of_image(&bytes).1) {
            bytes = images::encode_png(&pixels).map_err(Error::new)?.into();
        }
        properties["mimeType"] = kind_of_image(&bytes).0.into();
    }
    let item = Item::new(properties.into(), Some(Image::new(&name, ImageContent::Embedded(bytes))));
    let scene = SceneData { images: [item].into_iter().collect(), ..SceneData::default() }.into();
    Ok(Arc::new(Start { file: Some(file), scene }))
}

/// Neither marker can occur within a scan's data.
fn has_last_scan_ended(jpeg: &[u8]) -> bool {
    memchr::memmem::rfind(jpeg, b"\xFF\xDA")
        .is_none_or(|scan| memchr::memmem::find(&jpeg[scan..], b"\xFF\xD9").is_some())
}

/// That of the file which [`extract_image`] writes.
pub(crate) fn image_extension(image: &Image) -> &'static str {
    match image.encoded().map(|bytes| kind_of_image(&bytes).1) {
        Some("bin") => "tga",
        extension => extension.unwrap_or("png"),
    }
}

/// Writes the image's own bytes, or a PNG if it has none or the name asks for one.
pub(crate) fn extract_image(image: &Image, path: &Path) -> Result<(), FileError> {
    let wants_png =
        path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png")) && image_extension(image) != "png";
    let as_png = || images::encode_png(&image.decode().map_err(Error::new)?).map(Bytes::from).map_err(Error::new);
    let bytes = image.encoded().filter(|_| !wants_png).map_or_else(as_png, Ok);
    write_atomically(path, &bytes.map_err(|error| error.in_file(path))?)
}
