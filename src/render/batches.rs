//! Sorts the instances in view into batches that can be drawn at once.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

use super::frame::Frame;
use super::projection::Projection;
use crate::geom::{Aabb, Plane};
use crate::scene::Chunked;
use crate::world::{Instance, Stage};

/// A batch of no more instances than this is never thinned out: they may be all there is of something large.
pub(super) const FEW: usize = 16;

/// What can be told of an instance without reading it. Reading 100,000 of them takes milliseconds.
#[derive(Clone, Copy, Default)]
struct Member {
    batch: u32,
    /// Its place in its batch, or zero if the batch has few.
    rank: u32,
    hidden: bool,
    mirrored: bool,
}

/// The instances that share a mesh and its materials. It holds while nodes only move.
#[derive(Default)]
pub(super) struct Batches {
    layout: Option<u64>,
    /// The index of each batch's first instance.
    pub firsts: Vec<usize>,
    members: Vec<Member>,
    /// For each, a sphere around its box: the centre, from the low corner of its run's box, and the radius.
    spheres: Vec<Vec4>,
    /// Those that the two lists above tell of.
    instances: Chunked<Instance>,
    /// The indices of the instances in view, for each batch plain and mirrored.
    pub lists: Vec<Vec<u32>>,
}

impl Batches {
    pub fn update(&mut self, stage: &Stage) {
        if self.layout.replace(stage.layout) != Some(stage.layout) {
            self.sort(stage);
        }
        let mut next = 0;
        for ((run, around), (_, is_known)) in stage.runs().zip(stage.instances.chunks(&self.instances)) {
            for (index, &Instance { hidden, mirrored, bounds, .. }) in (next..).zip(if is_known { &[] } else { run }) {
                self.members[index] = Member { hidden, mirrored, ..self.members[index] };
                self.spheres[index] = (bounds.center() - around.min).extend(bounds.radius()).as_vec4();
            }
            next += run.len();
        }
        self.instances = stage.instances.clone();
    }

    fn sort(&mut self, stage: &Stage) {
        let (mut known, mut firsts, mut sizes) = (FxHashMap::default(), Vec::new(), Vec::new());
        let join = |(index, Instance { model, placed, .. }): (usize, &Instance)| {
            let batch = *known.entry((placed.key, Arc::clone(&model.materials))).or_insert(firsts.len());
            if batch == firsts.len() {
                firsts.push(index);
                sizes.push(0);
            }
            sizes[batch] += 1;
            Member { batch: batch as u32, rank: sizes[batch] as u32 - 1, ..Member::default() }
        };
        self.members = stage.instances.iter().enumerate().map(join).collect();
        for member in self.members.iter_mut().filter(|member| sizes[member.batch as usize] <= FEW) {
            member.rank = 0;
        }
        self.spheres = vec![Vec4::ZERO; self.members.len()];
        self.lists = vec![Vec::new(); 2 * firsts.len()];
        (self.firsts, self.instances) = (firsts, Chunked::default());
    }

    pub fn in_view(&self, batch: usize) -> usize {
        self.lists[2 * batch].len() + self.lists[2 * batch + 1].len()
    }

    /// Fills the lists with the instances that may show, thinned out to about `most`. Returns how many
    /// each one that is listed stands for.
    pub fn place(&mut self, frame: &Frame, projection: &Projection, most: usize) -> usize {
        const SAMPLE: u32 = 64;
        let mut estimate = 0;
        if self.members.len() > most {
            each_in_view(frame, projection, (&self.members, &self.spheres), SAMPLE, |_, member| {
                estimate += if member.rank == 0 { 1 } else { SAMPLE as usize };
            });
        }
        let step = estimate.div_ceil(most).next_power_of_two();
        self.lists.iter_mut().for_each(Vec::clear);
        each_in_view(
            frame,
            projection,
            (&self.members, &self.spheres),
            step as u32,
            |index, Member { batch, mirrored, .. }| {
                self.lists[2 * batch as usize + usize::from(mirrored)].push(index as u32);
            },
        );
        step
    }
}

/// Visits every `step`th instance of each batch, if it may show. `step` is a power of two.
fn each_in_view(
    frame: &Frame,
    projection: &Projection,
    (members, spheres): (&[Member], &[Vec4]),
    step: u32,
    mut visit: impl FnMut(usize, Member),
) {
    let camera = &projection.camera;
    // Points are drawn wider than they are.
    let margin = DVec2::splat(4.0 * frame.view.scale);
    let sides = camera.side_planes(-margin, camera.size + margin);
    let walls: Vec<_> =
        sides.into_iter().chain(camera.clip_planes()).chain(frame.look.section).map(Plane::normalized).collect();
    let is_inside = |bounds: &Aabb, wall: &Plane| bounds.extent_along(DVec3::ZERO, wall.normal).start <= wall.offset;
    let (mut next, mut crossing) = (0, Vec::new());
    for (run, bounds) in frame.stage.runs() {
        let indices = next..next + run.len();
        next = indices.end;
        // A wall with a whole run on one side settles it for all of that run.
        if bounds.is_empty() || !walls.iter().all(|wall| is_inside(bounds, wall)) {
            continue;
        }
        crossing.clear();
        let is_crossing = |wall: &&Plane| bounds.extent_along(DVec3::ZERO, wall.normal).end > wall.offset;
        crossing.extend(
            walls.iter().filter(is_crossing).map(|wall| (wall, wall.normal.as_vec3a(), wall.height(bounds.min) as f32)),
        );
        // It is infinite if a centre may be.
        let slack = (bounds.radius() * 4.0) as f32 * 4e-6 + f32::MIN_POSITIVE;
        for ((index, &member), instance) in indices.clone().zip(&members[indices]).zip(run) {
            let is_kept_by = |&(wall, normal, lowest): &(&Plane, Vec3A, f32)| {
                let height = normal.dot(Vec3A::from_vec4(spheres[index])) + lowest;
                // Only one that is close to the wall has to be read.
                if height.abs() > spheres[index].w + slack { height < 0.0 } else { is_inside(&instance.bounds, wall) }
            };
            if member.rank & (step - 1) == 0 && !member.hidden && crossing.iter().all(is_kept_by) {
                visit(index, member);
            }
        }
    }
}
