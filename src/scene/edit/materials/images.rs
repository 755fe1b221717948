//! Making the scene's images smaller. One that needn't change keeps its bytes.

use rayon::prelude::*;
use serde_json::json;

use crate::scene::edit::EditError;
use crate::scene::material::image_encoding::{Codec, Content, has_alpha, scaled};
use crate::scene::property::put;
use crate::scene::{
    AlphaMode, Finding, FindingKind, Image, ImageContent, ImageEncoding, ImageId, MapKind, Owner, Place, Pointer,
    Property, SceneData, TextureSlot, kind_of_image,
};

/// What the slots that show an image need of it.
#[derive(Clone, Copy)]
struct Needs {
    content: Content,
    uses_alpha: bool,
    /// False if all of them show its pixels as squares.
    blends: bool,
    /// It stands beside another in one texture, for viewers that can't read that.
    has_alternative: bool,
}

/// The new file, `None` if there is nothing to do, or why it stays as it is.
type Remade = Result<Option<Vec<u8>>, String>;

impl SceneData {
    pub(crate) fn scale_images(&mut self, longest: usize, findings: &mut Vec<Finding>) -> Result<(), EditError> {
        if longest == 0 {
            return Err(EditError::new("an image needs one pixel or more"));
        }
        let is_large = |image: &Image| image.size().iter().any(|&side| side as usize > longest);
        self.remake_images(findings, is_large, |image, needs| {
            let codec = Codec::like(&image.encoded().unwrap_or_default()).ok_or("raypick can't encode KTX2")?;
            codec
                .encode(scaled(&image.decode()?, longest as u32, needs.blends, needs.content)?, needs.content)
                .map(Some)
        });
        Ok(())
    }

    pub(crate) fn encode_images(
        &mut self,
        encoding: ImageEncoding,
        quality: usize,
        findings: &mut Vec<Finding>,
    ) -> Result<(), EditError> {
        let quality = u8::try_from(quality).ok().filter(|quality| (1..=100).contains(quality));
        let codec = Codec::Lossy(encoding, quality.ok_or_else(|| EditError::new("a quality is from 1 to 100"))?);
        self.remake_images(
            findings,
            |_| true,
            |image, needs| {
                let old = Codec::like(&image.encoded().unwrap_or_default())
                    .ok_or("it is KTX2, which stays compressed on the GPU")?;
                if needs.has_alternative {
                    return Err("its texture has it in two formats, for different viewers".into());
                }
                let pixels = image.decode()?;
                if encoding == ImageEncoding::Jpeg && needs.uses_alpha && has_alpha(&pixels) {
                    return Err("JPEG can't hold its alpha".into());
                }
                // A second loss must be worth something.
                let most = image.byte_count() * if matches!(old, Codec::Lossy(..)) { 9 } else { 10 } / 10;
                Ok(Some(codec.encode(pixels, needs.content)?).filter(|file| file.len() < most))
            },
        );
        Ok(())
    }

    fn remake_images(
        &mut self,
        findings: &mut Vec<Finding>,
        is_wanted: impl Fn(&Image) -> bool,
        remake: impl Fn(&Image, Needs) -> Remade + Sync,
    ) {
        let slots = self.slots_by_image();
        let wanted =
            self.live(Owner::Image).filter(|&index| self.images[index].content.as_deref().is_none_or(&is_wanted));
        let one = |index: usize| {
            let image = self.images[index].content.as_ref().ok_or("it can't be read")?;
            let slots = slots.get(&ImageId::at(index)).map_or(&[][..], Vec::as_slice);
            // Its pixels may be exact numbers, such as the ids of features.
            let is_named = self.is_named_by_extension((Owner::Image, index));
            if is_named || (slots.is_empty() && self.is_pinned((Owner::Image, index))) {
                return Err("an extension may depend on its pixels".to_owned());
            }
            remake(image, self.needs(ImageId::at(index), slots))
        };
        let remade: Vec<_> = wanted.collect::<Vec<_>>().into_par_iter().map(|index| (index, one(index))).collect();
        for (index, file) in remade {
            match file {
                Ok(Some(file)) => self.replace_image(index, file),
                Ok(None) => {}
                Err(cause) => {
                    let message = format!("{} stays as it is: {cause}", self.item_label(Owner::Image, index));
                    findings.push(Finding::new(
                        FindingKind::Overridden,
                        Place::Pointer(Pointer::to(Owner::Image, index)),
                        message,
                    ));
                }
            }
        }
        self.redraw(0..self.materials.len());
    }

    /// A slot that raypick doesn't draw may need anything.
    fn needs(&self, image: ImageId, slots: &[TextureSlot]) -> Needs {
        use MapKind::*;
        let shows_it = |&texture: &usize| self.textures[texture].images.contains(&image);
        let has_alternative =
            self.live(Owner::Texture).filter(shows_it).any(|texture| self.textures[texture].images.len() > 1);
        let content = if slots.is_empty() { Content::Color } else { Content::Cutout };
        let mut needs = Needs { content, uses_alpha: slots.is_empty(), blends: slots.is_empty(), has_alternative };
        for (material, path) in slots {
            let material = &self.materials[material.index()];
            let is_here = |kind: &MapKind| kind.property().spec().path == path;
            let kind = MapKind::ALL
                .into_iter()
                .find(is_here)
                .or((path == Property::DiffuseTexture.spec().path).then_some(BaseColor));
            needs.content = needs.content.max(match kind {
                Some(BaseColor) if material.alpha_mode != AlphaMode::Opaque => Content::Cutout,
                Some(kind) if kind.is_srgb() => Content::Color,
                _ => Content::Data,
            });
            needs.uses_alpha |= match kind {
                Some(BaseColor) => material.alpha_mode != AlphaMode::Opaque,
                Some(SpecularGlossiness | Specular | SheenRoughness | DiffuseTransmission) | None => true,
                Some(_) => false,
            };
            needs.blends |= kind.and_then(|kind| material.map(kind)).is_none_or(|map| map.sampler.smooth_magnified);
        }
        needs
    }

    fn replace_image(&mut self, index: usize, file: Vec<u8>) {
        let item = self.images.item_mut(index);
        let mut json = item.properties.json().clone();
        // Properties are an object or nothing, and both take a member.
        _ = put(&mut json, &["mimeType"], json!(kind_of_image(&file).0));
        item.properties = json.into();
        if let Some(old) = &mut item.content {
            old.forget_pixels();
            *old = Image::new(&old.name, ImageContent::Embedded(file.into()));
        }
    }
}
