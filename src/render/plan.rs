//! Decides what to draw: as few instanced draws as the materials allow, in the order that blending needs.

use std::ops::Range;

use super::batches::FEW;
use super::gpu::attributes::InstanceList;
use super::gpu::instance_table::InstanceTable;
use super::gpu::mesh::Part;
use super::gpu::programs::Program;
use super::layers::{self, SeeThrough};
use super::projection::Projection;
use super::{Frame, RenderError, Resources};
use crate::render::Shading;
use crate::scene::{AlphaMode, Property};
use crate::world::PlacedMesh;

/// So many triangles take about a frame.
const MOST_SIMPLIFIED_AT_ONCE: usize = 2_000_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Geometry {
    Full,
    Proxy,
    Edges,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Layer {
    Solid,
    Blended,
    /// Glass of the same number shows the same copy of the picture.
    Glass(u8),
}

#[derive(Clone)]
pub(super) struct Draw {
    pub batch: usize,
    pub geometry: Geometry,
    pub part: Part,
    pub instances: Range<usize>,
    pub mirrored: bool,
    pub layer: Layer,
    /// Set where the two sides of a surface are drawn apart: the one that this leaves out.
    pub only_culling: Option<u32>,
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
    pub placements: InstanceList,
    /// The solid ones first, then the see-through ones from far to near, then the wireframe.
    pub draws: Vec<Draw>,
}

impl Plan {
    /// That of `mesh.vert` for its list of instances.
    pub fn feature(&self) -> (&'static str, bool) {
        ("TABLED", matches!(self.placements, InstanceList::Tabled(_)))
    }

    pub fn set_uniforms(&self, program: &Program, table: Option<&InstanceTable>) {
        self.projection.set_uniforms(program);
        if let (InstanceList::Tabled(_), Some(table)) = (&self.placements, table) {
            table.set_uniforms(program, &self.projection);
        }
    }

    /// With `most`, proxies and a share of the instances stand in if there are more elements than that.
    pub fn new(resources: &mut Resources, frame: &Frame, most: Option<usize>) -> Result<Self, RenderError> {
        let Resources { gpu, meshes, batches, instance_table, .. } = resources;
        let (stage, look, projection) = (&*frame.stage, &frame.look, Projection::new(frame));
        let firsts: Vec<_> = batches.firsts.iter().map(|&first| &stage.instances[first]).collect();
        // Even the roughest stand-in has a few dozen triangles, so more instances would be thinned out below.
        let step = batches.place(frame, &projection, most.map_or(usize::MAX, |most| most / 16));
        let in_view = |batch: usize| batches.in_view(batch);
        let total: usize =
            firsts.iter().enumerate().map(|(batch, first)| first.mesh().element_count() * in_view(batch)).sum();
        let (total, most) = (total * step, most.filter(|&most| total * step > most));
        // A mesh is left out until its stand-in is made, so one that was just edited would blink.
        let mut is_lacking = |placed: &PlacedMesh| meshes.get(placed).is_ok_and(|mesh| mesh.made_proxy().is_none());
        let lacking = firsts.iter().filter(|first| most.is_some() && is_lacking(&first.placed));
        let at_once = lacking.map(|first| first.mesh().triangles.len()).sum::<usize>() <= MOST_SIMPLIFIED_AT_ONCE;
        let mut chosen = Vec::new();
        for (batch, first) in firsts.iter().enumerate().filter(|&(batch, _)| in_view(batch) > 0) {
            let mesh = meshes.get(&first.placed)?;
            let share =
                most.map(|most| (most as f64 / total as f64).min(0.3)).filter(|_| first.mesh().element_count() > 200);
            let (geometry, mut parts) = match (share, &mut mesh.cloud) {
                (Some(share), Some(cloud)) => (Geometry::Proxy, cloud.thinned_parts(share)),
                (Some(share), None) => (
                    Geometry::Proxy,
                    mesh.proxy(gpu, share, at_once)?.map(|proxy| proxy.parts.clone()).unwrap_or_default(),
                ),
                (None, _) => (Geometry::Full, mesh.parts.clone()),
            };
            chosen.extend(parts.drain(..).map(|part| (batch, geometry, part)));
            if look.wireframe && most.is_none() && mesh.cloud.is_none() {
                chosen.extend(mesh.edges(gpu)?.parts.iter().map(|part| (batch, Geometry::Edges, part.clone())));
            }
        }
        let rough_total: usize = chosen.iter().map(|(batch, _, part)| part.indices.len() / 3 * in_view(*batch)).sum();
        let thinning = most.map_or(1, |most| (rough_total / (2 * most)).max(1));
        let mut ranges = Vec::new();
        for list in &mut batches.lists {
            if thinning > 1 && list.len() > FEW {
                *list = list.iter().step_by(thinning).copied().collect();
            }
            let start = ranges.last().map_or(0, |last: &Range<usize>| last.end);
            ranges.push(start..start + list.len());
        }
        let (listed, place) = (batches.lists.concat(), |&index: &u32| {
            projection.placement(&stage.instances[index as usize], index as usize)
        });
        let placements = if instance_table.as_ref().is_some_and(|table| table.serves(&projection)) {
            InstanceList::Tabled(gpu.buffer(&listed)?)
        } else {
            InstanceList::Placed(gpu.buffer(&Vec::from_iter(listed.iter().map(place)))?)
        };
        let (mut draws, mut see_through, mut wires) = (Vec::new(), Vec::new(), Vec::new());
        for (batch, geometry, part) in chosen {
            let material = stage.material(&firsts[batch].model, part.slot);
            let is_surface = part.mode == glow::TRIANGLES;
            let layer = match look.shading {
                _ if look.xray || geometry == Geometry::Edges => Layer::Blended,
                _ if material.paint.is_some() && material.alpha_mode == AlphaMode::Blend => Layer::Blended,
                Shading::Lit if is_surface && material.is_glass() => Layer::Glass(0),
                Shading::Lit | Shading::Unlit if material.alpha_mode == AlphaMode::Blend => Layer::Blended,
                _ => Layer::Solid,
            };
            // The near side of a thin wall of glass shows its far side. A solid's thickness stands for both.
            let has_two_walls = layer == Layer::Glass(0)
                && look.backfaces.shown_for(material)
                && material.properties.number(Property::Thickness) == 0.0;
            let sides: &[_] = if has_two_walls { &[Some(glow::FRONT), Some(glow::BACK)] } else { &[None] };
            let half_size = firsts[batch].mesh().bounds.size().as_vec3() * 0.5;
            for list in [2 * batch, 2 * batch + 1].into_iter().filter(|&list| !ranges[list].is_empty()) {
                let (instances, mirrored) = (ranges[list].clone(), list % 2 == 1);
                let draw = Draw { batch, geometry, part: part.clone(), instances, mirrored, layer, only_culling: None };
                if geometry == Geometry::Edges {
                    wires.push(draw);
                } else if layer == Layer::Solid || look.xray {
                    draws.push(draw);
                } else {
                    for (index, placement) in draw.instances.clone().zip(batches.lists[list].iter().map(place)) {
                        // Glass goes by a depth nearer its side, so that what it holds is drawn between its walls.
                        let reach = if layer == Layer::Blended { 0.0 } else { 0.5 * placement.reach(half_size) };
                        see_through.extend(sides.iter().map(|&only_culling| SeeThrough {
                            draw: Draw { instances: index..index + 1, only_culling, ..draw.clone() },
                            depth: placement.depth() + if only_culling == Some(glow::FRONT) { reach } else { -reach },
                            cover: projection.cover(&placement, half_size),
                        }));
                    }
                }
            }
        }
        draws.extend(layers::in_order(see_through).chain(wires));
        Ok(Self { projection, placements, draws })
    }
}
