use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use glam::Vec3;

use super::{
    Data, ImageRecord, MapRecord, MaterialRecord, MeshRecord, NodeRecord, OwnMesh, Place, SideFileRecord, Snapshot,
    SourceRecord, VERSION,
};
use crate::formats::{Error, FileError, Loaded, OpenOptions, Progress, SideFiles, parse_with, read_file};
use crate::scene::{
    Fields, Home, Image, ImageContent, Material, Mesh, MeshData, Model, Node, NodeId, PolygonId, Provenance, RootSet,
    Scene, SceneCamera, SideFile, SideFileState, Skin, Slots, TextureMap, Wrap,
};

/// What has been read so far, in the order of the snapshot's lists.
#[derive(Default)]
struct Reader {
    data: Bytes,
    side_files: Vec<Arc<SideFile>>,
    sources: Vec<Scene>,
    images: Vec<Arc<Image>>,
    meshes: Vec<Arc<Mesh>>,
}

fn damaged() -> Error {
    Error::new("the recovery copy is damaged")
}

fn item<T: Clone>(items: &[T], index: usize) -> Result<T, Error> {
    items.get(index).cloned().ok_or_else(damaged)
}

/// The warnings are those of the file that was opened.
pub(crate) fn read(path: &Path, progress: &Progress) -> Result<Loaded, FileError> {
    let read = || {
        let (snapshot, data) = split(&read_file(path, progress)?)?;
        Reader { data, ..Reader::default() }.scene(snapshot, progress)
    };
    read().map_err(|error| error.in_file(path))
}

/// Past the checksum, the content is trusted to be what the writer made of a sound scene.
fn split(file: &Bytes) -> Result<(Snapshot, Bytes), Error> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u32,
    }
    let end = memchr::memchr(b'\n', file).ok_or_else(damaged)?;
    let Versioned { version } = serde_json::from_slice(&file[..end]).map_err(|_| damaged())?;
    if version > VERSION {
        return Err(Error::new(format!(
            "the recovery copy has version {version}, which is newer than this raypick knows"
        )));
    }
    let (content, checksum) = file.split_last_chunk().ok_or_else(damaged)?;
    if content.len() <= end || crc32fast::hash(content) != u32::from_le_bytes(*checksum) {
        return Err(damaged());
    }
    Ok((serde_json::from_slice(&file[..end]).map_err(|_| damaged())?, file.slice(end + 1..content.len())))
}

impl Reader {
    fn scene(mut self, snapshot: Snapshot, progress: &Progress) -> Result<Loaded, Error> {
        let (folder, mut warnings) = (snapshot.folder.map(PathBuf::from), None);
        self.side_files = snapshot.side_files.into_iter().map(|file| self.side_file(file)).collect::<Result<_, _>>()?;
        for source in snapshot.sources {
            let loaded = self.source(source, folder.clone(), progress)?;
            self.sources.push(loaded.scene);
            warnings.get_or_insert(loaded.warnings);
        }
        for image in snapshot.images {
            self.images.push(self.image(image)?);
        }
        self.meshes = snapshot.meshes.into_iter().map(|mesh| self.mesh(mesh)).collect::<Result<_, _>>()?;
        let mut scene = if snapshot.has_base { item(&self.sources, 0)? } else { Scene::default() };
        if !snapshot.has_base {
            let notes = snapshot.notes.iter().map(|note| self.list(note)).collect::<Result<_, _>>()?;
            scene.home = Arc::new(Home { folder, notes, ..Home::default() });
        }
        for (id, record) in snapshot.nodes {
            let node = record.map(|record| self.node(record).map(Arc::new)).transpose()?;
            match scene.nodes.get_mut(id.index()) {
                Some(slot) => *slot = node,
                None => scene.nodes.push(node),
            }
        }
        let materials = snapshot.materials.into_iter().map(|material| self.material(material).map(Arc::new));
        let imports = self.sources.iter().skip(snapshot.has_base.into()).filter_map(|source| source.base.clone());
        let scene = Scene {
            root_sets: Arc::new(snapshot.root_sets.into_iter().map(|(name, roots)| RootSet { name, roots }).collect()),
            shown: snapshot.shown,
            materials: Arc::new(materials.collect::<Result<_, _>>()?),
            views: Arc::new(snapshot.views),
            format: snapshot.format,
            imports: Arc::new(imports.collect()),
            unkept: Arc::new(snapshot.unkept),
            side_files: Arc::new(self.side_files.iter().take(snapshot.own_side_files).cloned().collect()),
            ..scene
        };
        Ok(Loaded { scene, warnings: warnings.filter(|_| snapshot.has_base).unwrap_or_default() })
    }

    fn bytes(&self, range: &Data) -> Result<Bytes, Error> {
        self.data.get(range.clone()).map(|part| self.data.slice_ref(part)).ok_or_else(damaged)
    }

    fn list<T: bytemuck::Pod>(&self, range: &Data) -> Result<Vec<T>, Error> {
        Ok(bytemuck::pod_collect_to_vec(&self.bytes(range)?))
    }

    fn side_file(&self, record: SideFileRecord) -> Result<Arc<SideFile>, Error> {
        let bytes = record.data.map(|range| self.bytes(&range)).transpose()?;
        let state = SideFileState { path: record.path.into(), bytes, stamp: record.stamp, version: 0 };
        Ok(SideFile::new(record.role, record.is_outside, state))
    }

    fn source(&self, record: SourceRecord, folder: Option<PathBuf>, progress: &Progress) -> Result<Loaded, Error> {
        let named = record
            .named_files
            .into_iter()
            .map(|(library, name, file)| Ok(((library, name), item(&self.side_files, file)?)));
        let side_files = SideFiles::as_before(named.collect::<Result<_, Error>>()?);
        // Only buffers that were allowed have been read.
        let options = OpenOptions { allow_outside: true };
        parse_with(self.bytes(&record.data)?, Path::new(&record.name), (side_files, folder), options, progress)
    }

    fn loaded_node(&self, (source, node): Place) -> Result<&Node, Error> {
        self.sources.get(source).and_then(|scene| scene.node(NodeId::at(node))).ok_or_else(damaged)
    }

    fn loaded_mesh(&self, place: Place) -> Result<Arc<Mesh>, Error> {
        self.loaded_node(place)?.mesh().cloned().ok_or_else(damaged)
    }

    fn image(&self, record: ImageRecord) -> Result<Arc<Image>, Error> {
        Ok(match record {
            ImageRecord::Embedded(name, data) => Image::new(&name, ImageContent::Embedded(self.bytes(&data)?)),
            ImageRecord::File(name, file) => Image::new(&name, ImageContent::File(item(&self.side_files, file)?)),
            ImageRecord::Mixed(name, mix, parts) => {
                Image::new(&name, ImageContent::Mixed(mix, parts.map(|part| self.images.get(part?).cloned())))
            }
        })
    }

    fn material(&self, record: MaterialRecord) -> Result<Material, Error> {
        let map = |record: Option<MapRecord>| {
            let MapRecord { image, is_clamped, transform } = record?;
            let mut map = TextureMap { transform, ..TextureMap::of(self.images.get(image)?.clone()) };
            map.sampler.wrap = [if is_clamped { Wrap::Clamp } else { Wrap::Repeat }; 2];
            Some(map)
        };
        let rest = match record.origin {
            Some((source, index)) => {
                Material::clone(&*item(&self.sources.get(source).ok_or_else(damaged)?.materials, index)?)
            }
            None => Material { maps: record.maps.map(map), ..Material::plain("", Vec3::ONE) },
        };
        let MaterialRecord {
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
            ..
        } = record;
        Ok(Material {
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
            ..rest
        })
    }

    fn mesh(&self, record: MeshRecord) -> Result<Arc<Mesh>, Error> {
        match record {
            MeshRecord::Loaded(place) => self.loaded_mesh(place),
            MeshRecord::Own(mesh) => Ok(Arc::new(Mesh::new(self.own_mesh(*mesh)?))),
        }
    }

    fn own_mesh(&self, mesh: OwnMesh) -> Result<MeshData, Error> {
        let [triangle_slots, line_slots, point_slots] = mesh.slots.map(|starts| {
            let mut slots = Slots::default();
            starts.into_iter().for_each(|(first, slot)| slots.start(first, slot));
            slots
        });
        let mut data = MeshData {
            offset: mesh.offset,
            positions: self.list(&mesh.positions)?,
            normals: self.list(&mesh.normals)?,
            uvs: [self.list(&mesh.uvs[0])?, self.list(&mesh.uvs[1])?],
            colors: self.list(&mesh.colors)?,
            numbers: self.list(&mesh.numbers)?,
            first_new_number: mesh.first_new_number,
            fields: Fields { columns: mesh.columns, rows: self.list(&mesh.fields)? },
            triangles: self.list(&mesh.triangles)?,
            corner_ends: self.list(&mesh.corner_ends)?,
            corners: self.list(&mesh.corners)?,
            lines: self.list(&mesh.lines)?,
            points: self.list(&mesh.points)?,
            triangle_slots,
            line_slots,
            point_slots,
            ..MeshData::default()
        };
        if let Some((place, vertices, polygons)) = mesh.provenance {
            let (loaded, vertices): (_, Vec<u32>) = (self.loaded_mesh(place)?, self.list(&vertices)?);
            let gather = |set: &Vec<_>| vertices.iter().map(|&vertex| item(set, vertex as usize)).collect();
            data.influences = loaded.influences.iter().map(gather).collect::<Result<_, _>>()?;
            data.is_gltf = loaded.is_gltf;
            let polygons = self.list(&polygons)?.into_iter().map(PolygonId).collect();
            data.provenance = Some(Provenance { loaded, vertices, polygons });
        }
        Ok(data)
    }

    fn node(&self, record: NodeRecord) -> Result<Node, Error> {
        let old = record.origin.map(|place| self.loaded_node(place).cloned()).transpose()?.unwrap_or_default();
        let model = |(mesh, materials)| {
            Ok::<_, Error>(Model { mesh: item(&self.meshes, mesh)?, materials: Arc::new(materials) })
        };
        Ok(Node {
            name: record.name,
            parent: record.parent,
            children: record.children,
            transform: record.transform,
            model: record.model.map(model).transpose()?,
            hidden: record.hidden,
            locked: record.locked,
            sphere: record.sphere,
            markers: record.markers,
            camera: record.lens.map(|lens| old.camera.unwrap_or_else(|| Arc::new(SceneCamera { lens, origin: None }))),
            light: old.light.filter(|_| record.has_light),
            skin: record.joints.zip(old.skin).map(|(joints, skin)| Arc::new(Skin { joints, ..Skin::clone(&skin) })),
            gpu_instances: old.gpu_instances.filter(|_| record.has_rows),
            animated: old.animated,
            origin: old.origin,
        })
    }
}
