//! Decides which of the opened OBJ file's `v`, `vt` and `vn` lines stay, change or go, and which are added.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::outline::{Kind, Outline, after};
use super::steps::Part;
use crate::formats::obj::parse::ABSENT;
use crate::formats::text;
use crate::scene::{ObjSource, Scene};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Kept,
    Changed(DVec3),
    /// All that used it is gone.
    Dropped,
}

/// A further line, which repeats an old one in all but its three numbers.
pub(super) struct Added {
    /// `ABSENT` for a normal of a vertex that had none.
    pub like: u32,
    pub value: Option<DVec3>,
    /// The file's line that it is written above.
    pub above: usize,
}

/// The `v`, the `vt` or the `vn` lines. They are indexed with the added ones after the old ones.
#[derive(Default)]
pub(super) struct Pool {
    pub fates: Vec<Fate>,
    pub added: Vec<Added>,
    /// Each one's place in the new file, counted from zero.
    numbers: Vec<u32>,
    known: FxHashMap<(u32, [u64; 3], u32, bool), u32>,
}

/// What a vertex needs of a pool.
struct Need {
    line: u32,
    /// `None` where the old line's is right.
    value: Option<DVec3>,
    generation: u32,
    is_extruded: bool,
}

impl Need {
    fn may_use_old_line(&self) -> bool {
        self.generation == 0 && !self.is_extruded
    }
}

impl Pool {
    /// `None` for a line that is dropped.
    pub fn number(&self, index: u32) -> Option<u32> {
        self.numbers.get(index as usize).copied().filter(|&number| number != ABSENT)
    }

    /// Whoever comes first changes a line that nobody needs as it was. Others share it, or get a new one.
    fn serve(&mut self, need: &Need, above: usize) -> u32 {
        let wanted = need.value.map_or(Fate::Kept, Fate::Changed);
        if let Some(fate) = self.fates.get_mut(need.line as usize)
            && need.may_use_old_line()
            && (*fate == wanted || *fate == Fate::Dropped)
        {
            *fate = wanted;
            return need.line;
        }
        let bits = need.value.unwrap_or(DVec3::NAN).to_array().map(f64::to_bits);
        *self.known.entry((need.line, bits, need.generation, need.is_extruded)).or_insert_with(|| {
            self.added.push(Added { like: need.line, value: need.value, above });
            (self.fates.len() + self.added.len() - 1) as u32
        })
    }

    fn assign_numbers(&mut self, lines: &[u32]) {
        let old =
            lines.iter().zip(&self.fates).map(|(&line, fate)| (*fate != Fate::Dropped).then_some((line as usize, 1)));
        let places = old.chain(self.added.iter().map(|added| Some((added.above, 0))));
        let mut order: Vec<_> = places.enumerate().filter_map(|(index, place)| Some((place?, index))).collect();
        order.sort();
        self.numbers = vec![ABSENT; self.fates.len() + self.added.len()];
        for (number, (_, index)) in (0..).zip(order) {
            self.numbers[index] = number;
        }
    }
}

/// Also returns, for each vertex of each part, its index in each pool.
pub(super) fn plan(
    scene: &Scene,
    source: &ObjSource,
    outline: &Outline,
    parts: &[Part],
) -> ([Pool; 3], Vec<Vec<[u32; 3]>>) {
    let mut pools =
        outline.vertex_lines.each_ref().map(|lines| Pool { fates: vec![Fate::Kept; lines.len()], ..Pool::default() });
    let mut mark = |lines: [u32; 3], fate: Fate| {
        for (pool, line) in pools.iter_mut().zip(lines).filter(|(_, line)| *line != ABSENT) {
            pool.fates[line as usize] = fate;
        }
    };
    for ((_, node), details) in source.source.loaded.all_nodes().zip(&source.details) {
        for (vertex, &number) in node.mesh().iter().flat_map(|mesh| mesh.numbers.iter().enumerate()) {
            let [uv, normal] = details.get(vertex).copied().unwrap_or([ABSENT; 2]);
            mark([number, uv, normal], Fate::Dropped);
        }
    }
    for &lines in &outline.control_points {
        mark(lines, Fate::Kept);
    }
    let needs_of = |part| needs(part, scene.world_from_local(Part::node(part)), source, outline);
    let as_it_is = |need: Option<Need>| need.filter(|need| need.value.is_none() && need.may_use_old_line());
    for needs in parts.iter().flat_map(needs_of) {
        mark(needs.map(|need| as_it_is(need).map_or(ABSENT, |need| need.line)), Fate::Kept);
    }
    let serve_part = |part| {
        let above = place_for_vertices(part, outline);
        let serve = |needs: [Option<Need>; 3]| {
            [0, 1, 2].map(|pool| needs[pool].as_ref().map_or(ABSENT, |need| pools[pool].serve(need, above)))
        };
        needs_of(part).map(serve).collect()
    };
    let indices = parts.iter().map(serve_part).collect();
    for (pool, lines) in pools.iter_mut().zip(&outline.vertex_lines) {
        pool.assign_numbers(lines);
    }
    (pools, indices)
}

/// After the last vertices or elements above the part's own: many readers want a vertex before its first use.
fn place_for_vertices(part: &Part, outline: &Outline) -> usize {
    let first = outline.objects[part.object].elements.first().filter(|_| part.is_in_place);
    let Some(first) = first else { return outline.kinds.len() };
    let is_data = |kind: &Kind| matches!(kind, Kind::Vertex(_) | Kind::Element(_));
    outline.kinds[..first.line].iter().rposition(is_data).map_or(first.line, |line| line + 1)
}

fn needs<'a>(
    part: &'a Part,
    world_from_local: DAffine3,
    source: &'a ObjSource,
    outline: &'a Outline,
) -> impl Iterator<Item = [Option<Need>; 3]> + 'a {
    let (mesh, loaded) = (part.baked.instance.mesh(), &part.loaded.mesh);
    let derivation = mesh.derivation.as_ref();
    let world_from_file = derivation.and_then(|own| own.baked).map_or(world_from_local, |baked| {
        let local_from_file =
            DAffine3::from_translation(mesh.offset) * baked.points * DAffine3::from_translation(-loaded.offset);
        // Another origin for the same shape changes no line.
        let (both, noise) = (world_from_local * local_from_file, 1e-13 * (1.0 + local_from_file.translation.length()));
        if both.abs_diff_eq(DAffine3::IDENTITY, noise) { DAffine3::IDENTITY } else { both }
    });
    (0..mesh.positions.len()).map(move |vertex| {
        let was = part.loaded_vertex(vertex);
        let (line, stored) = (loaded.number(was as u32).0, mesh.positions[vertex]);
        // The file's digits are more exact than the mesh's f32.
        let unedited = derivation.map_or(loaded.positions[was], |own| own.loaded_position(was));
        let moved = (stored != unedited || world_from_file != DAffine3::IDENTITY).then(|| {
            let written = position_in(outline, line);
            let reshaped = || mesh.offset + DVec3::from_array(stored.to_array().map(text::as_typed));
            let placed = match derivation.and_then(|own| own.baked) {
                _ if stored == unedited => world_from_file.transform_point3(written),
                Some(_) => world_from_local.transform_point3(reshaped()),
                None => world_from_local.transform_point3(DVec3::select(stored.cmpeq(unedited), written, reshaped())),
            };
            Some(placed).filter(|&placed| placed != written && placed.is_finite())
        });
        let is_extruded = mesh.number(vertex as u32).0 != line;
        let position = Need { line, value: moved.flatten(), generation: part.generation, is_extruded };
        let [uv, normal] = source.details[part.object].get(was).copied().unwrap_or([ABSENT; 2]);
        let need = |line: u32, value| Need { line, value, generation: 0, is_extruded: false };
        let is_first_normal = normal == ABSENT && derivation.is_some_and(|own| own.has_new_normals);
        let is_turned = |now: &glam::Vec3| {
            let loaded = loaded.normals.get(was).copied().unwrap_or_default();
            is_first_normal || !now.normalize_or_zero().abs_diff_eq(loaded.normalize_or_zero(), 1e-6)
        };
        let turned = part.baked.normal(vertex as u32).filter(is_turned);
        let turned = turned.map(|now| now.to_array().map(text::as_typed).into());
        let has_normal = normal != ABSENT || (is_first_normal && turned.is_some());
        [Some(position), (uv != ABSENT).then(|| need(uv, None)), has_normal.then(|| need(normal, turned))]
    })
}

fn position_in(outline: &Outline, vertex: u32) -> DVec3 {
    let statement = outline.statement(outline.vertex_lines[0][vertex as usize] as usize);
    after(split_comment(&statement).0, 1).numbers().map_or(DVec3::NAN, DVec3::from_array)
}

/// A statement, and the comment after it with the spaces before that.
pub(super) fn split_comment(statement: &[u8]) -> (&[u8], &[u8]) {
    let end = memchr::memchr(b'#', statement).unwrap_or(statement.len());
    statement.split_at(statement[..end].trim_ascii_end().len())
}
