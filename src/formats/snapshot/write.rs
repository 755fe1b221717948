use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use rustc_hash::FxHashMap;

use super::{
    Data, ImageRecord, MapRecord, MaterialRecord, MeshRecord, NodeRecord, OwnMesh, Place, SideFileRecord, Snapshot,
    SourceRecord, VERSION,
};
use crate::formats::{Error, FileError, atomic};
use crate::scene::{
    Image, ImageContent, Material, Mesh, Node, NodeId, Origin, Scene, SideFile, Slots, Source, TextureMap, Wrap,
};

/// Collects what the scene refers to, each thing once.
#[derive(Default)]
struct Writer<'a> {
    sources: Vec<&'a Source>,
    data: Vec<Box<dyn AsRef<[u8]> + 'a>>,
    length: usize,
    side_files: (FxHashMap<*const SideFile, usize>, Vec<SideFileRecord>),
    images: (FxHashMap<*const Image, usize>, Vec<ImageRecord>),
    meshes: (FxHashMap<u64, usize>, Vec<MeshRecord>),
    /// By its id, a node that has each of the sources' meshes.
    loaded_meshes: FxHashMap<u64, Place>,
}

pub(crate) fn write(scene: &Scene, path: &Path) -> Result<(), FileError> {
    let mut writer = Writer::default();
    let snapshot = writer.snapshot(scene);
    let written = atomic::replace(path, &[], |out| {
        let mut line = serde_json::to_vec(&snapshot).map_err(Error::new)?;
        line.push(b'\n');
        let mut checksum = crc32fast::Hasher::new();
        for part in std::iter::once(&line[..]).chain(writer.data.iter().map(|part| (**part).as_ref())) {
            checksum.update(part);
            out.write_all(part)?;
        }
        Ok(out.write_all(&checksum.finalize().to_le_bytes())?)
    });
    written.map(drop).map_err(|error| error.prefixed("can't write").in_file(path))
}

impl<'a> Writer<'a> {
    fn snapshot(&mut self, scene: &'a Scene) -> Snapshot {
        let base = scene.base.as_ref().map(|gltf| &gltf.source).or(scene.home.obj.as_ref().map(|obj| &obj.source));
        self.sources = base.into_iter().chain(scene.imports.iter().map(|gltf| &gltf.source)).collect();
        for (index, source) in self.sources.iter().enumerate() {
            let meshes =
                source.loaded.all_nodes().filter_map(|(id, node)| Some((node.mesh()?.id, (index, id.index()))));
            self.loaded_meshes.extend(meshes);
        }
        scene.side_files.iter().for_each(|file| _ = self.side_file(file));
        let is_as_opened =
            |&id: &NodeId| base.and_then(|base| base.loaded.node(id)).is_some_and(|old| scene.node(id) == Some(old));
        let changed = (0..scene.nodes.len()).map(NodeId::at).filter(|id| !is_as_opened(id));
        Snapshot {
            version: VERSION,
            format: scene.format,
            folder: scene.home.folder.as_ref().map(|folder| folder.to_string_lossy().into_owned()),
            notes: scene.home.notes.iter().map(|note| self.list(note)).collect(),
            unkept: scene.unkept.to_vec(),
            own_side_files: scene.side_files.len(),
            sources: self.sources.clone().into_iter().map(|source| self.source(source)).collect(),
            has_base: base.is_some(),
            materials: scene.materials.iter().map(|material| self.material(material)).collect(),
            nodes: changed.map(|id| (id, scene.node(id).map(|node| self.node(node)))).collect(),
            root_sets: scene.root_sets.iter().map(|set| (set.name.clone(), set.roots.clone())).collect(),
            shown: scene.shown,
            views: scene.views.to_vec(),
            // All the above have added to these.
            side_files: std::mem::take(&mut self.side_files.1),
            images: std::mem::take(&mut self.images.1),
            meshes: std::mem::take(&mut self.meshes.1),
        }
    }

    fn bytes(&mut self, bytes: impl AsRef<[u8]> + 'a) -> Data {
        let start = self.length;
        self.length += bytes.as_ref().len();
        self.data.push(Box::new(bytes));
        start..self.length
    }

    fn list<T: bytemuck::Pod>(&mut self, values: &'a [T]) -> Data {
        self.bytes(bytemuck::cast_slice::<T, u8>(values))
    }

    fn place(&self, origin: Option<Origin>) -> Option<Place> {
        let origin = origin?;
        Some((self.sources.iter().position(|source| source.id == origin.source)?, origin.index))
    }

    fn side_file(&mut self, file: &Arc<SideFile>) -> usize {
        if let Some(&index) = self.side_files.0.get(&Arc::as_ptr(file)) {
            return index;
        }
        let (state, index) = (file.state(), self.side_files.1.len());
        let (path, data) = (state.path.to_string_lossy().into_owned(), state.bytes.map(|bytes| self.bytes(bytes)));
        self.side_files.1.push(SideFileRecord {
            role: file.role,
            is_outside: file.is_outside,
            path,
            stamp: state.stamp,
            data,
        });
        self.side_files.0.insert(Arc::as_ptr(file), index);
        index
    }

    fn source(&mut self, source: &Source) -> SourceRecord {
        let named = source
            .named_files
            .iter()
            .map(|((library, name), file)| (library.clone(), name.clone(), self.side_file(file)));
        SourceRecord {
            named_files: named.collect(),
            name: source.name.to_string_lossy().into_owned(),
            data: self.bytes(source.file.clone()),
        }
    }

    fn image(&mut self, image: &Arc<Image>) -> usize {
        if let Some(&index) = self.images.0.get(&Arc::as_ptr(image)) {
            return index;
        }
        let name = image.name.clone();
        let record = match &image.content {
            ImageContent::Embedded(bytes) => ImageRecord::Embedded(name, self.bytes(bytes.clone())),
            ImageContent::File(file) => ImageRecord::File(name, self.side_file(file)),
            ImageContent::Mixed(mix, parts) => {
                ImageRecord::Mixed(name, *mix, parts.each_ref().map(|part| Some(self.image(part.as_ref()?))))
            }
        };
        self.images.0.insert(Arc::as_ptr(image), self.images.1.len());
        self.images.1.push(record);
        self.images.1.len() - 1
    }

    fn material(&mut self, material: &Material) -> MaterialRecord {
        let origin = self.place(material.origin);
        let map = |map: &Option<TextureMap>| {
            let map = map.as_ref().filter(|_| origin.is_none())?;
            Some(MapRecord {
                image: self.image(&map.image),
                is_clamped: map.sampler.wrap[0] == Wrap::Clamp,
                transform: map.transform,
            })
        };
        let Material {
            is_copy,
            base_color,
            metallic,
            roughness,
            emissive,
            emissive_strength,
            normal_scale,
            alpha_mode,
            two_sided,
            ..
        } = *material;
        let (name, maps) = (material.name.clone(), material.maps.each_ref().map(map));
        MaterialRecord {
            origin,
            is_copy,
            name,
            base_color,
            metallic,
            roughness,
            emissive,
            emissive_strength,
            normal_scale,
            alpha_mode,
            two_sided,
            maps,
        }
    }

    fn mesh(&mut self, mesh: &'a Mesh) -> usize {
        if let Some(&index) = self.meshes.0.get(&mesh.id) {
            return index;
        }
        let record = match self.loaded_meshes.get(&mesh.id) {
            Some(&place) => MeshRecord::Loaded(place),
            None => MeshRecord::Own(Box::new(self.own_mesh(mesh))),
        };
        self.meshes.0.insert(mesh.id, self.meshes.1.len());
        self.meshes.1.push(record);
        self.meshes.1.len() - 1
    }

    fn own_mesh(&mut self, mesh: &'a Mesh) -> OwnMesh {
        let starts = |slots: &Slots, count: usize| slots.runs(count).map(|(slot, run)| (run.start, slot)).collect();
        let provenance = mesh.provenance.as_ref().and_then(|provenance| {
            let place = *self.loaded_meshes.get(&provenance.loaded.id)?;
            let polygons: Bytes = provenance.polygons.iter().flat_map(|polygon| polygon.0.to_le_bytes()).collect();
            Some((place, self.list(&provenance.vertices), self.bytes(polygons)))
        });
        OwnMesh {
            offset: mesh.offset,
            positions: self.list(&mesh.positions),
            normals: self.list(&mesh.normals),
            uvs: mesh.uvs.each_ref().map(|set| self.list(set)),
            colors: self.list(&mesh.colors),
            numbers: self.list(&mesh.numbers),
            first_new_number: mesh.first_new_number,
            columns: mesh.fields.columns.clone(),
            fields: self.list(&mesh.fields.rows),
            triangles: self.list(&mesh.triangles),
            corner_ends: self.list(&mesh.corner_ends),
            corners: self.list(&mesh.corners),
            lines: self.list(&mesh.lines),
            points: self.list(&mesh.points),
            slots: [
                starts(&mesh.triangle_slots, mesh.triangles.len()),
                starts(&mesh.line_slots, mesh.lines.len()),
                starts(&mesh.point_slots, mesh.points.len()),
            ],
            provenance,
        }
    }

    fn node(&mut self, node: &'a Node) -> NodeRecord {
        NodeRecord {
            origin: self.place(node.origin),
            name: node.name.clone(),
            parent: node.parent,
            children: node.children.clone(),
            transform: node.transform,
            model: node.model.as_ref().map(|model| (self.mesh(&model.mesh), model.materials.to_vec())),
            hidden: node.hidden,
            locked: node.locked,
            sphere: node.sphere,
            markers: node.markers.clone(),
            lens: node.camera.as_ref().map(|camera| camera.lens),
            joints: node.skin.as_ref().map(|skin| skin.joints.clone()),
            has_light: node.light.is_some(),
            has_rows: node.gpu_instances.is_some(),
        }
    }
}
