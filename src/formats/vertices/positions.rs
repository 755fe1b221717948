//! A file's positions in 32 bits, and beside them what a save needs to give the other digits back.

use glam::{DVec3, Vec3};

use crate::geom::Aabb;
use crate::scene::{Column, Field, MeshData, Packed, Scalar};

const NAMES: [&str; 3] = ["x", "y", "z"];

/// A cloud takes its offset from so many of its first points, so that it is never held in f64.
const FIRST_POINTS: usize = if cfg!(test) { 1 << 10 } else { 1 << 20 };

pub(in crate::formats) struct Positions {
    is_cloud: bool,
    /// Those that were read before the offset was chosen.
    waiting: Vec<DVec3>,
    offset: Option<DVec3>,
    stored: Vec<Vec3>,
    /// How far off a coordinate may be and still be saved as it was.
    tolerance: DVec3,
    /// By how many steps of f64 each is off, where that is too far.
    residues: [Packed; 3],
}

impl Positions {
    pub fn new(count: usize, is_cloud: bool, tolerance: DVec3) -> Self {
        let waiting = Vec::with_capacity(if is_cloud { count.min(FIRST_POINTS) } else { count });
        Self {
            is_cloud,
            waiting,
            offset: None,
            stored: Vec::with_capacity(count),
            tolerance,
            residues: Default::default(),
        }
    }

    #[inline]
    pub fn push(&mut self, position: DVec3) {
        let Some(offset) = self.offset else {
            self.waiting.push(position);
            if self.is_cloud && self.waiting.len() == FIRST_POINTS {
                self.choose_offset(&[]);
            }
            return;
        };
        let stored = (position - offset).as_vec3();
        self.stored.push(stored);
        if self.tolerance != DVec3::INFINITY {
            let rounded = stored.as_dvec3() + offset;
            for (axis, residues) in self.residues.iter_mut().enumerate() {
                let is_off = (position[axis] - rounded[axis]).abs() > self.tolerance[axis];
                residues.push(if is_off { position[axis].to_bits().wrapping_sub(rounded[axis].to_bits()) } else { 0 });
            }
        }
    }

    /// A stray vertex at the origin must not cost survey coordinates their offset, so only those in use count.
    fn choose_offset(&mut self, used: &[&[u32]]) -> DVec3 {
        let waiting = std::mem::take(&mut self.waiting);
        let mut is_used = vec![used.iter().all(|list| list.is_empty()); waiting.len()];
        for &list in used {
            for &vertex in list {
                is_used[vertex as usize] = true;
            }
        }
        let drawn = waiting.iter().zip(is_used).filter(|(position, is_used)| *is_used && position.is_finite());
        let offset = *self.offset.insert(MeshData::offset_for(Aabb::around(drawn.map(|(position, _)| *position))));
        // Most meshes' files have f32 themselves.
        if !self.is_cloud
            && offset == DVec3::ZERO
            && waiting.iter().all(|position| position.as_vec3().as_dvec3() == *position)
        {
            self.stored.extend(waiting.iter().map(|position| position.as_vec3()));
        } else {
            for position in waiting {
                self.push(position);
            }
        }
        offset
    }

    pub(super) fn finish(mut self, used: &[&[u32]]) -> (DVec3, Vec<Vec3>, Vec<Column>) {
        let offset = self.offset.unwrap_or_else(|| self.choose_offset(used));
        let is_needed = !self.residues.iter().all(Packed::is_all_zero);
        let column = |(bits, name)| Column { bits, is_hidden: true, ..Column::new(name, Scalar::I64) };
        self.stored.shrink_to_fit();
        (offset, self.stored, self.residues.into_iter().zip(NAMES).filter(|_| is_needed).map(column).collect())
    }
}

#[derive(Clone, Copy)]
pub(in crate::formats) struct Residues<'a>([Field<'a>; 3]);

impl<'a> Residues<'a> {
    pub fn of(mesh: &'a MeshData) -> Option<Self> {
        let [x, y, z] = NAMES.map(|name| mesh.attributes.hidden(name));
        Some(Self([x?, y?, z?]))
    }

    /// With the mesh's offset. Where an edit has moved the vertex, they change less than f32 can tell.
    #[inline]
    pub fn position(&self, mesh: &MeshData, vertex: u32) -> DVec3 {
        let (stored, rounded) = (mesh.positions[vertex as usize], mesh.position(vertex) + mesh.offset);
        let exact = |axis: usize| f64::from_bits(rounded[axis].to_bits().wrapping_add(self.0[axis].bits(vertex)));
        let exact = DVec3::from_array([0, 1, 2].map(exact));
        DVec3::select((exact - mesh.offset).as_vec3().cmpeq(stored), exact, rounded)
    }
}
