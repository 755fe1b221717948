use std::sync::Arc;

use bytes::Bytes;
use glam::Vec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::model::{CORE, Index, Key, MATERIALS, PRODUCTION, Parts};
use super::package::{Package, key_of};
use super::resources::{Look, Resources};
use super::rows::{Paint, Rows};
use super::{Remembered, Use, slicers};
use crate::formats::meshes::faces::vertex_index;
use crate::formats::meshes::splitting::Splitting;
use crate::formats::{Error, Located, Reading, limits};
use crate::scene::{
    Home, Item, MaterialId, MeshData, MeshId, Model, Node, NodeId, Property, Provenance, SceneData, WHITE,
    color_from_linear, memory,
};

pub(in crate::formats) fn read(file: Bytes, reading: &Reading) -> Result<SceneData, Error> {
    let package = Package::open(file.clone())?;
    let parts = Parts::read(&package)?;
    reading.progress.advance(0.3)?;
    let index = parts.index()?;
    let mut tree = Tree { index: &index, sizes: FxHashMap::default(), objects: Vec::new() };
    let node_count = tree.size_below(None, 0)?.0;
    limits::NODES.check(node_count)?;
    memory::ensure(node_count * 2 * size_of::<Node>())?;
    let objects = tree.objects;

    let (mut scene, mut resources) = (SceneData::default(), Resources::new(&index, &package, reading));
    let read: Vec<_> =
        objects.par_iter().map(|&key| reading.progress.advance(0.5).and_then(|()| Shape::read(&index, key))).collect();
    let (mut models, mut has_painting) = (FxHashMap::default(), false);
    for (number, (&key, shape)) in objects.iter().zip(read).enumerate() {
        let mut shape = shape?;
        has_painting |= shape.has_other_attributes;
        let place = || format!("{}: the object {}", index.parts[key.part].name, key.id);
        let materials = shape.paint(key.part, &mut resources, &mut scene).at(place)?;
        if !shape.data.triangles.is_empty() {
            let mesh = reading.finish_mesh(MeshData { origin: Some(reading.origin(number)), ..shape.data });
            models.insert(
                key,
                Model { entry: Some(MeshId::at(scene.meshes.push(Item::default()))), ..Model::new(mesh, materials) },
            );
        }
    }
    let mut nodes = Nodes { index: &index, names: slicers::names(&package, &index), models, uses: Vec::new(), reading };
    nodes.add_below(None, None, &mut scene)?;
    let root = &parts.0[0].xml.root;
    if let Some(notice) =
        root.children("metadata").find(|own| own.get("name") == Some("Copyright") && !own.text().trim().is_empty())
    {
        scene.properties = scene.properties.with(Property::Copyright, notice.text().into());
    }
    if objects.is_empty() && !index.resources.is_empty() {
        reading.warnings.add("the build has no items, so none of the file's objects is shown");
    }
    for prefix in root.get("requiredextensions").unwrap_or_default().split_whitespace() {
        let namespace = root.get(&format!("xmlns:{prefix}")).unwrap_or(prefix);
        if ![CORE, MATERIALS, PRODUCTION].contains(&namespace) {
            reading.warnings.add(format!("what the file says in the extension {namespace} is kept, but not shown"));
        }
    }
    let Resources { colors, images, .. } = resources;
    let native = only_in_3mf(&package, &index, &objects, has_painting);
    let memo = Remembered {
        source: reading.source_of(file, &scene),
        unit: parts.0[0].unit,
        uses: nodes.uses,
        objects,
        colors,
        images,
    };
    scene.home = Arc::new(Home { native, ..Home::with_memo(memo) });
    Ok(scene)
}

fn only_in_3mf(package: &Package, index: &Index, placed: &[Key], has_painting: bool) -> Vec<String> {
    let is_read = |name: &String| {
        [".model", ".rels", "].xml", ".png", ".jpg", ".jpeg"].iter().any(|end| key_of(name).ends_with(end))
    };
    let others: Vec<_> = package.names().into_iter().filter(|name| !is_read(name)).collect();
    let has_metadata = index.parts[0]
        .xml
        .root
        .children("metadata")
        .any(|own| own.get("name") != Some("Copyright") && !own.text().is_empty());
    let objects = || index.resources.values().filter(|own| own.is("object"));
    let is_plain = |own: &crate::formats::text::xml::Element| {
        ["mesh", "components", "metadatagroup", "vertices", "triangles"].iter().any(|name| own.is(name))
    };
    let has_extensions = objects()
        .any(|object| !object.elements().chain(object.children("mesh").flat_map(|mesh| mesh.elements())).all(is_plain));
    let all = [
        (
            !others.is_empty(),
            format!("the 3MF file's other parts, such as {}", others.first().map_or("", String::as_str)),
        ),
        (has_metadata, "the 3MF file's metadata".into()),
        (has_painting, "what a slicer has painted on triangles".into()),
        (has_extensions, "what 3MF's extensions add to objects, such as beam lattices".into()),
        (objects().count() > placed.len(), "the objects that the build doesn't place".into()),
    ];
    all.into_iter().filter(|(is_there, _)| *is_there).map(|(_, words)| words).collect()
}

/// Counts the nodes before any is made: a few components that place each other twice make billions.
struct Tree<'a> {
    index: &'a Index<'a>,
    /// The nodes and the levels below each object. `None` while they are being counted.
    sizes: FxHashMap<Key, Option<(usize, usize)>>,
    objects: Vec<Key>,
}

impl Tree<'_> {
    fn size_below(&mut self, holder: Option<Key>, depth: usize) -> Result<(usize, usize), Error> {
        let (part, mut total, mut levels) = (holder.map_or(0, |key| key.part), 0_usize, 0);
        for element in self.index.uses_in(holder) {
            let place = || self.index.parts[part].place(element);
            let key = self.index.object_of(part, element).at(place)?;
            limits::COMPONENT_DEPTH.check(depth).at(place)?;
            let size = match self.sizes.get(&key) {
                Some(known) => known
                    .ok_or_else(|| Error::new(format!("the object {} is a component of itself", key.id)))
                    .at(place)?,
                None => {
                    self.sizes.insert(key, None);
                    self.objects.push(key);
                    let size = self.size_below(Some(key), depth + 1)?;
                    *self.sizes.entry(key).or_default().insert(size)
                }
            };
            (total, levels) = (total.saturating_add(size.0).saturating_add(1), levels.max(size.1 + 1));
            limits::COMPONENT_DEPTH.check(levels).at(place)?;
        }
        Ok((total, levels))
    }
}

struct Nodes<'a> {
    index: &'a Index<'a>,
    /// Those that a slicer keeps beside the model.
    names: FxHashMap<Key, String>,
    models: FxHashMap<Key, Model>,
    uses: Vec<Use>,
    reading: &'a Reading<'a>,
}

impl Nodes<'_> {
    fn add_below(&mut self, holder: Option<Key>, parent: Option<NodeId>, scene: &mut SceneData) -> Result<(), Error> {
        let number = holder.map_or(0, |key| key.part);
        let part = &self.index.parts[number];
        for (position, element) in self.index.uses_in(holder).into_iter().enumerate() {
            let object = self.index.object_of(number, element)?;
            let id = scene.add_node(Node {
                transform: self.index.transform_of(number, element, object).at(|| part.place(element))?,
                model: self.models.get(&object).cloned(),
                provenance: Provenance::Original(self.reading.origin(self.uses.len())),
                parent,
                ..Node::named(
                    part.own_name(element)
                        .map_or_else(|| slicers::name_of(object, &self.names, self.index), str::to_owned),
                )
            });
            self.uses.push(Use { holder, position, object });
            self.add_below(Some(object), Some(id), scene)?;
        }
        Ok(())
    }
}

struct Shape {
    data: MeshData,
    /// Each with the first triangle that has it, until the next.
    paints: Vec<(usize, Option<Paint>)>,
    has_other_attributes: bool,
}

impl Shape {
    fn read(index: &Index, key: Key) -> Result<Self, Error> {
        let rows = Rows { part: &index.parts[key.part], object: index.resource(key)? };
        let (mut positions, mut triangles, mut paints, mut has_other_attributes) =
            (Vec::new(), Vec::new(), Vec::new(), false);
        let read_triangles = || {
            rows.triangles(|triangle| {
                if paints.last().is_none_or(|&(_, last)| last != triangle.paint) {
                    paints.push((triangles.len(), triangle.paint));
                }
                has_other_attributes |= !triangle.others.is_empty();
                triangles.push(triangle.corners);
                Ok(())
            })
        };
        let (vertices_read, triangles_read) =
            rayon::join(|| rows.vertices(|position, _| positions.push(position)), read_triangles);
        vertices_read.and(triangles_read)?;
        // Both lists are read at once, so only now can an index be checked. A second reading finds its place.
        if triangles.as_flattened().iter().any(|&corner| corner as usize >= positions.len()) {
            rows.triangles(|own| {
                own.corners.iter().try_for_each(|&corner| vertex_index(corner.into(), positions.len()).map(drop))
            })?;
        }
        Ok(Self {
            data: MeshData { triangles, ..MeshData::from_positions(positions.iter().copied()) },
            paints,
            has_other_attributes,
        })
    }

    /// Returns the material of each slot.
    fn paint(
        &mut self,
        part: usize,
        resources: &mut Resources,
        scene: &mut SceneData,
    ) -> Result<Vec<Option<MaterialId>>, Error> {
        let (data, mut materials, mut slots) = (&mut self.data, Vec::new(), FxHashMap::default());
        let ends = self.paints.iter().skip(1).map(|&(start, _)| start).chain([data.triangles.len()]);
        let mut looks = Vec::new();
        for (&(start, paint), end) in self.paints.iter().zip(ends) {
            let look = paint
                .map_or(Ok(Look::default()), |paint| resources.look(part, paint, scene))
                .at(|| format!("triangle {start}"))?;
            let slot = *slots.entry(look.material).or_insert(materials.len() as u32);
            materials.extend((slot as usize == materials.len()).then_some(look.material));
            data.triangle_slots.start(start, slot);
            looks.push((start..end, look.colors.map(|own| own.map(color_from_linear)), look.uvs));
        }
        let (has_colors, has_uvs) =
            (looks.iter().any(|look| look.1.is_some()), looks.iter().any(|look| look.2.is_some()));
        if has_colors || has_uvs {
            let mut splitting = Splitting::new(data.positions.len());
            for (run, colors, uvs) in looks {
                let (colors, uvs) =
                    (colors.unwrap_or([WHITE; 3]), uvs.unwrap_or_default().map(|uv| uv.to_array().map(f32::to_bits)));
                for (corner, vertex) in data.triangles[run].iter_mut().flat_map(|own| own.iter_mut().enumerate()) {
                    *vertex = splitting.vertex(*vertex, (colors[corner], uvs[corner]));
                }
            }
            data.gather_vertices(&splitting.sources);
            data.colors = if has_colors { splitting.values(WHITE, |look| look.0) } else { Vec::new() };
            data.uvs[0] = if has_uvs {
                splitting.values(Vec2::ZERO, |look| Vec2::from_array(look.1.map(f32::from_bits)))
            } else {
                Vec::new()
            };
        }
        Ok(materials)
    }
}
