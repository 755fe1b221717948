//! Decides what to draw: the instances in view, gathered into as few instanced draws as their materials allow.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::gpu::Buffer;
use super::meshes::Part;
use super::projection::{Placement, Projection};
use super::{Frame, RenderError, Resources};
use crate::editor::Shading;
use crate::geom::{Aabb, Plane};
use crate::scene::{Chunked, Instance, Model, Stage};

/// What culling needs of an instance that is wholly in view. Reading 100,000 whole instances takes milliseconds.
#[derive(Clone, Copy)]
struct Member {
    batch: u32,
    mirrored: bool,
    hidden: bool,
}

impl Member {
    fn of(instance: &Instance, batch: u32) -> Self {
        Self { batch, mirrored: instance.mirrored, hidden: instance.hidden }
    }
}

/// The instances that share a mesh and its materials. It holds while nodes only move.
#[derive(Default)]
pub(super) struct Batches {
    layout: Option<u64>,
    pub models: Vec<Model>,
    of_instance: Vec<Member>,
    /// What `of_instance` was made from.
    instances: Chunked<Instance>,
    /// The indices of the instances in view, for each batch plain and mirrored, and what the shader reads of them.
    /// Both are kept only to spare allocating them in each frame.
    lists: Vec<Vec<u32>>,
    placements: Vec<Placement>,
}

impl Batches {
    fn update(&mut self, stage: &Stage) {
        let before = std::mem::replace(&mut self.instances, stage.instances.clone());
        if self.layout.replace(stage.layout) == Some(stage.layout) {
            for index in stage.instances.unshared(&before) {
                self.of_instance[index] = Member::of(&stage.instances[index], self.of_instance[index].batch);
            }
            return;
        }
        let (mut known, mut models) = (FxHashMap::default(), Vec::new());
        let mut batch = |model: &Model| {
            *known.entry((model.mesh.id, Arc::clone(&model.materials))).or_insert_with(|| {
                models.push(model.clone());
                models.len() as u32 - 1
            })
        };
        self.of_instance =
            stage.instances.iter().map(|instance| Member::of(instance, batch(&instance.model))).collect();
        (self.lists, self.models) = (vec![Vec::new(); 2 * models.len()], models);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Geometry {
    Full,
    Proxy,
    Edges,
}

#[derive(Clone)]
pub(super) struct Draw {
    pub batch: usize,
    pub geometry: Geometry,
    pub part: Part,
    pub instances: Range<usize>,
    pub mirrored: bool,
    pub blended: bool,
}

impl Draw {
    fn width(&self) -> usize {
        if self.part.mode == glow::TRIANGLES { 3 } else { 1 + usize::from(self.part.mode == glow::LINES) }
    }

    /// Triangles, lines or points, over all its instances.
    pub fn elements(&self) -> usize {
        self.part.indices.len() / self.width() * self.instances.len()
    }

    /// The same, in pieces of about `most` elements.
    pub fn split(self, most: usize) -> impl Iterator<Item = Self> {
        let pieces = |whole: Range<usize>, size: usize| {
            whole.clone().step_by(size).map(move |start| start..start.saturating_add(size).min(whole.end))
        };
        let (each, indices_step) = (self.part.indices.len() / self.width(), most.saturating_mul(self.width()));
        pieces(self.instances.clone(), (most / each.max(1)).max(1)).flat_map(move |instances| {
            let draw = Self { instances, ..self.clone() };
            pieces(draw.part.indices.clone(), indices_step)
                .map(move |indices| Self { part: Part { indices, ..draw.part }, ..draw.clone() })
        })
    }
}

pub(super) struct Plan {
    pub projection: Projection,
    pub placements: Buffer,
    /// The solid ones first, then the blended ones from far to near, then the wireframe.
    pub draws: Vec<Draw>,
}

impl Plan {
    /// With `most`, proxies and a share of the instances stand in if there are more elements than that.
    pub fn new(resources: &mut Resources, frame: &Frame, most: Option<usize>) -> Result<Self, RenderError> {
        let Resources { gpu, meshes, batches, .. } = resources;
        let (stage, look, projection) = (&*frame.stage, &frame.look, Projection::new(frame));
        batches.update(stage);
        let centers = batches
            .models
            .iter()
            .map(|model| meshes.get(model.mesh.id).map(|mesh| mesh.center.as_dvec3()))
            .collect::<Result<Vec<_>, _>>()?;
        cull(frame, &projection, batches);
        let in_view = |batch: usize| batches.lists[2 * batch].len() + batches.lists[2 * batch + 1].len();
        let total: usize =
            batches.models.iter().enumerate().map(|(batch, model)| model.mesh.element_count() * in_view(batch)).sum();
        let most = most.filter(|&most| total > most);
        let mut chosen = Vec::new();
        for (batch, model) in batches.models.iter().enumerate().filter(|&(batch, _)| in_view(batch) > 0) {
            let mesh = meshes.get(model.mesh.id)?;
            let share =
                most.map(|most| (most as f64 / total as f64).min(0.3)).filter(|_| model.mesh.element_count() > 200);
            let (geometry, mut parts) = match share.map(|share| mesh.proxy(gpu, share)).transpose()? {
                Some(proxy) => (Geometry::Proxy, proxy.map(|proxy| proxy.parts.clone()).unwrap_or_default()),
                None => (Geometry::Full, mesh.parts.clone()),
            };
            chosen.extend(parts.drain(..).map(|part| (batch, geometry, part)));
            if look.wireframe && most.is_none() {
                chosen.extend(mesh.edges(gpu)?.parts.iter().map(|part| (batch, Geometry::Edges, part.clone())));
            }
        }
        let rough_total: usize = chosen.iter().map(|(batch, _, part)| part.indices.len() / 3 * in_view(*batch)).sum();
        let thinning = most.map_or(1, |most| (rough_total / (2 * most)).max(1));
        let mut ranges = Vec::new();
        for list in &mut batches.lists {
            if thinning > 1 && list.len() > 16 {
                *list = list.iter().step_by(thinning).copied().collect();
            }
            let start = ranges.last().map_or(0, |last: &Range<usize>| last.end);
            ranges.push(start..start + list.len());
        }
        batches.placements.clear();
        for (list, indices) in batches.lists.iter().enumerate() {
            let place = |&index: &u32| {
                projection.placement(&stage.instances[index as usize], index as usize, centers[list / 2])
            };
            batches.placements.extend(indices.iter().map(place));
        }
        let placements = gpu.buffer(&batches.placements)?;
        let (mut draws, mut blended, mut wires) = (Vec::new(), Vec::new(), Vec::new());
        let shows_through = matches!(look.shading, Shading::Lit | Shading::Unlit);
        for (batch, geometry, part) in chosen {
            let is_see_through = shows_through && stage.material(&batches.models[batch], part.slot).is_see_through();
            for list in [2 * batch, 2 * batch + 1].into_iter().filter(|&list| !ranges[list].is_empty()) {
                let draw = Draw {
                    batch,
                    geometry,
                    part: part.clone(),
                    instances: ranges[list].clone(),
                    mirrored: list % 2 == 1,
                    blended: true,
                };
                match geometry {
                    Geometry::Edges => wires.push(draw),
                    _ if is_see_through && !look.xray => {
                        let singly = draw.instances.clone().zip(&batches.placements[draw.instances.clone()]);
                        blended.extend(singly.map(|(index, placement)| {
                            (placement.depth(), Draw { instances: index..index + 1, ..draw.clone() })
                        }));
                    }
                    _ => draws.push(Draw { blended: look.xray, ..draw }),
                }
            }
        }
        blended.sort_by(|a, b| b.0.total_cmp(&a.0));
        draws.extend(blended.into_iter().map(|(_, draw)| draw).chain(wires));
        Ok(Self { projection, placements, draws })
    }
}

/// Fills the batches' lists with the instances that may show.
fn cull(frame: &Frame, projection: &Projection, batches: &mut Batches) {
    let camera = &projection.camera;
    // Points are drawn wider than they are.
    let margin = DVec2::splat(4.0 * frame.view.scale);
    let walls: Vec<_> = camera
        .side_planes(-margin, camera.size + margin)
        .into_iter()
        .chain(camera.clip_planes())
        .chain(frame.look.section)
        .collect();
    batches.lists.iter_mut().for_each(Vec::clear);
    let (mut next, mut crossing) = (0, Vec::new());
    for (run, bounds) in frame.stage.runs() {
        let indices = next..next + run.len();
        next = indices.end;
        // A wall with a whole run on one side settles it for all of that run.
        let is_inside =
            |bounds: &Aabb, wall: &Plane| bounds.extent_along(DVec3::ZERO, wall.normal).start <= wall.offset;
        if bounds.is_empty() || !walls.iter().all(|wall| is_inside(bounds, wall)) {
            continue;
        }
        crossing.clear();
        crossing.extend(walls.iter().filter(|wall| bounds.extent_along(DVec3::ZERO, wall.normal).end > wall.offset));
        for (index, instance) in indices.zip(run) {
            let Member { batch, mirrored, hidden } = batches.of_instance[index];
            if !hidden && crossing.iter().all(|wall: &Plane| is_inside(&instance.bounds, wall)) {
                batches.lists[2 * batch as usize + usize::from(mirrored)].push(index as u32);
            }
        }
    }
}
