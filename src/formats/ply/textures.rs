//! The textures that a saved PLY names, and which of them each face has.

use std::sync::Arc;

use glam::Affine2;

use super::layout::Layout;
use crate::formats::Error;
use crate::formats::disk::output::Output;
use crate::formats::meshes::bake::Baked;
use crate::scene::{Image, MapKind, Material, PolygonId, Scene, TextureMap};

/// The one texture of a material that PLY has a place for.
pub(super) fn map_of(material: &Material) -> Option<&TextureMap> {
    material.map(MapKind::BaseColor).filter(|map| map.uv_set == 0)
}

/// A texture's number, and the transform that goes into the coordinates.
pub(super) type Usage = (Option<usize>, Affine2);

pub(super) struct Textures<'a> {
    scene: &'a Scene,
    pub names: Vec<String>,
    images: Vec<Option<&'a Arc<Image>>>,
    /// For each of the opened file's that wasn't read, its number now.
    unread: Vec<Option<usize>>,
}

impl<'a> Textures<'a> {
    pub fn write(
        scene: &'a Scene,
        parts: &[Baked],
        own: Option<&'a Layout>,
        output: &mut Output,
    ) -> Result<Self, Error> {
        let mut used: Vec<&Arc<Image>> = Vec::new();
        let materials = parts.iter().flat_map(|part| part.instance.model.materials.iter());
        for map in materials.filter_map(|&id| map_of(scene.material(id)?)) {
            used.extend((!used.contains(&&map.image)).then_some(&map.image));
        }
        let mut textures = Self { scene, names: Vec::new(), images: Vec::new(), unread: Vec::new() };
        for (name, image) in own.iter().flat_map(|layout| &layout.textures) {
            textures.unread.push(image.is_none().then_some(textures.names.len()));
            match image {
                Some(image) if used.contains(&image) => textures.names.push(output.texture(image, true)?),
                Some(_) => continue,
                None => textures.names.push(name.clone()),
            }
            textures.images.push(image.as_ref());
        }
        for image in used {
            if !textures.images.contains(&Some(image)) {
                textures.names.push(output.texture(image, own.is_some())?);
                textures.images.push(Some(image));
            }
        }
        Ok(textures)
    }

    fn in_slot(&self, part: &Baked, slot: u32) -> Option<Usage> {
        let map = map_of(self.scene.material(*part.instance.model.materials.get(slot as usize)?)?)?;
        Some((self.images.iter().position(|&image| image == Some(&map.image)), map.transform))
    }

    pub fn of(&self, part: &Baked, polygon: PolygonId) -> Usage {
        let mesh = part.instance.mesh();
        self.in_slot(part, mesh.slot_of(polygon)).unwrap_or_else(|| {
            let slot = self.scene.home.has(mesh).then(|| mesh.as_loaded().slot_of(mesh.loaded_polygon(polygon)));
            (slot.and_then(|slot| *self.unread.get(slot as usize)?), Affine2::IDENTITY)
        })
    }

    /// Each that any face has.
    pub fn usages(&self, parts: &[Baked]) -> Vec<Usage> {
        let mut usages = Vec::new();
        for part in parts.iter().filter(|_| !self.names.is_empty()) {
            let mesh = part.instance.mesh();
            let firsts = mesh.triangle_slots.runs(mesh.triangles.len()).map(|(_, run)| run.start);
            for usage in firsts.map(|first| self.of(part, mesh.polygon_of(crate::scene::TriangleId::at(first)))) {
                usages.extend((!usages.contains(&usage)).then_some(usage));
            }
        }
        usages
    }
}
