//! Placed meshes in world space, for the formats that have no transforms.

use glam::{DMat3, DVec3, Vec3};

use crate::formats::vertices::{Meaning, Residues, VertexRows, srgb_channel};
use crate::formats::{Error, limits, text};
use crate::geom::Aabb;
use crate::scene::{Attributes, Column, MeshData, NodeId, PolygonId, memory};
use crate::world::{Instance, Stage};

pub(crate) struct Baked<'a> {
    pub instance: &'a Instance,
    normal_matrix: DMat3,
    /// Whether f32 holds its coordinates as well as the mesh does.
    pub fits_f32: bool,
    /// Whether the shortest digits of its stored positions say all there is to say.
    has_short_digits: bool,
    residues: Option<Residues<'a>>,
}

/// The stage's instances, in the order of their nodes' numbers.
pub(crate) fn bake(stage: &Stage) -> Result<Vec<Baked<'_>>, Error> {
    for mesh in stage.meshes.iter().filter(|mesh| !mesh.corner_ends.is_empty()) {
        limits::CORNERS.check(mesh.polygons().map(|polygon| mesh.polygon(polygon).len()).max().unwrap_or(0))?;
    }
    // The writers sort and number one mesh's vertices at a time.
    let most_vertices = stage.meshes.iter().map(|mesh| mesh.positions.len()).max().unwrap_or(0);
    memory::ensure(stage.instances.len() * size_of::<Baked>() + most_vertices * 32)?;
    let instances = stage.scene.all_nodes().flat_map(|(id, _)| stage.instances_of(id));
    Ok(instances.filter(|instance| instance.mesh().element_count() > 0).map(Baked::new).collect())
}

/// An empty column for each field that any of them has.
pub(crate) fn fields_of(parts: &[Baked]) -> Vec<Column> {
    Attributes::all_fields(parts.iter().map(|part| &part.instance.mesh().attributes))
}

/// Each node's number in a file that has one node for each baked instance.
pub(crate) fn numbers_in_order<'a>(
    stage: &Stage,
    baked: impl IntoIterator<Item = &'a Baked<'a>>,
) -> Vec<Option<NodeId>> {
    let mut numbers = vec![None; stage.scene.nodes.len()];
    for (index, part) in baked.into_iter().enumerate() {
        numbers[part.instance.node.index()].get_or_insert(NodeId::at(index));
    }
    numbers
}

fn needs_no_offset(bounds: Aabb) -> bool {
    MeshData::offset_for(bounds) == DVec3::ZERO
}

impl<'a> Baked<'a> {
    fn new(instance: &'a Instance) -> Self {
        let unmoved = instance.world_from_mesh == glam::DAffine3::IDENTITY;
        let fits_f32 = unmoved || (needs_no_offset(instance.bounds) && instance.bounds.magnitude() <= f32::MAX.into());
        // Far from the origin a reader keeps more than f32's digits, so there they must all be true.
        let has_short_digits =
            instance.world_from_mesh.matrix3 == DMat3::IDENTITY && needs_no_offset(instance.mesh().bounds);
        Self {
            instance,
            normal_matrix: instance.world_from_mesh.matrix3.inverse().transpose(),
            fits_f32,
            has_short_digits,
            residues: Residues::of(instance.mesh()),
        }
    }

    /// With all the digits that its file had.
    #[inline]
    pub fn position(&self, vertex: u32) -> DVec3 {
        let Some(residues) = &self.residues else { return self.instance.vertex(vertex) };
        let (mesh, world) = (self.instance.mesh(), &self.instance.world_from_mesh);
        let exact = residues.position(mesh, vertex);
        if world.matrix3 == DMat3::IDENTITY {
            exact + (world.translation - mesh.offset)
        } else {
            world.transform_point3(exact - mesh.offset)
        }
    }

    /// Each vertex's value in one column of a table. Colours run to one, and what the mesh lacks is zero or white.
    pub fn values(&self, meaning: &Meaning) -> Box<dyn Fn(u32) -> f64 + '_> {
        let mesh = self.instance.mesh();
        match *meaning {
            Meaning::Position(axis) => Box::new(move |vertex| self.position(vertex)[axis]),
            Meaning::Normal(axis) => Box::new(move |vertex| self.normal(vertex).unwrap_or_default()[axis].into()),
            Meaning::Color(channel) => Box::new(srgb_channel(mesh, channel)),
            Meaning::Uv(axis) => Box::new(move |vertex| {
                let uv = mesh.uvs[0].get(vertex as usize).copied().unwrap_or_default();
                [uv.x, 1.0 - uv.y][axis].into()
            }),
            Meaning::Field(ref name) => {
                let field = mesh.attributes.field(name);
                Box::new(move |vertex| field.map_or(0.0, |field| field.value(vertex)))
            }
        }
    }

    pub fn coordinates(&self, vertex: u32) -> Coordinates {
        if self.residues.is_some() {
            let (position, world) = (self.position(vertex), self.instance.world_from_mesh);
            let is_moved = world != glam::DAffine3::from_translation(self.instance.mesh().offset);
            // A sum has digits at its end that neither of its parts had.
            let shortened = |along: f64| format!("{along:.14e}").parse().unwrap_or(along);
            return Coordinates::Wide(if is_moved { position.map(shortened) } else { position });
        }
        let (stored, shift) =
            (self.instance.mesh().positions[vertex as usize], self.instance.world_from_mesh.translation);
        match self.has_short_digits {
            true if shift == DVec3::ZERO => Coordinates::Narrow(stored),
            true => Coordinates::Wide(shift + DVec3::from_array(stored.to_array().map(text::as_typed))),
            false => Coordinates::Wide(self.instance.vertex(vertex)),
        }
    }

    pub fn normal(&self, vertex: u32) -> Option<Vec3> {
        let stored = *self.instance.mesh().normals.get(vertex as usize)?;
        let turned = (self.normal_matrix * stored.as_dvec3()).try_normalize()?.as_vec3();
        Some(if self.normal_matrix == DMat3::IDENTITY { stored } else { turned })
    }

    /// Reversed under a mirror, so that the outside stays out.
    pub fn wound(&self, corners: &'a [u32]) -> impl ExactSizeIterator<Item = u32> + Clone + use<'a> {
        let (count, mirrored) = (corners.len(), self.instance.mirrored);
        (0..count).map(move |i| corners[if mirrored { (count - i) % count } else { i }])
    }

    pub fn corners(&self, polygon: PolygonId) -> impl ExactSizeIterator<Item = u32> + Clone + use<'a> {
        self.wound(self.instance.mesh().polygon(polygon))
    }

    /// The vertices that a format of points gets.
    pub fn points(&self, rows: &'a VertexRows) -> impl Iterator<Item = u32> + use<'a> {
        let mesh = self.instance.mesh();
        rows.vertices().filter(|&vertex| mesh.is_drawn(vertex))
    }

    /// The mesh's vertices in the order of their numbers.
    pub fn vertices_by_number(&self) -> Vec<u32> {
        let mesh = self.instance.mesh();
        let mut vertices: Vec<_> = (0..mesh.positions.len() as u32).collect();
        vertices.sort_by_key(|&vertex| mesh.number(vertex));
        vertices
    }
}

/// Three coordinates, each with the fewest digits that give it back.
pub(crate) enum Coordinates {
    Narrow(Vec3),
    Wide(DVec3),
}

impl std::fmt::Display for Coordinates {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        // Adding zero turns −0 into 0.
        match *self {
            Self::Narrow(at) => write!(out, "{} {} {}", at.x + 0.0, at.y + 0.0, at.z + 0.0),
            Self::Wide(at) => write!(out, "{} {} {}", at.x + 0.0, at.y + 0.0, at.z + 0.0),
        }
    }
}
