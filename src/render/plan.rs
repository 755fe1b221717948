//! Decides what to draw: as few instanced draws as the materials allow, in the order that blending needs.

use std::ops::Range;

use super::batches::FEW;
use super::gpu::Buffer;
use super::meshes::Part;
use super::projection::Projection;
use super::{Frame, RenderError, Resources};
use crate::render::Shading;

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
        let firsts: Vec<_> = batches.firsts.iter().map(|&first| &stage.instances[first]).collect();
        let centers = firsts
            .iter()
            .map(|first| meshes.get(&first.placed).map(|mesh| mesh.center.as_dvec3()))
            .collect::<Result<Vec<_>, _>>()?;
        // Even the roughest stand-in has a few dozen triangles, so more instances would be thinned out below.
        let step = batches.place(frame, &projection, &centers, most.map_or(usize::MAX, |most| most / 16));
        let in_view = |batch: usize| batches.in_view(batch);
        let total: usize =
            firsts.iter().enumerate().map(|(batch, first)| first.mesh().element_count() * in_view(batch)).sum();
        let (total, most) = (total * step, most.filter(|&most| total * step > most));
        let mut chosen = Vec::new();
        for (batch, first) in firsts.iter().enumerate().filter(|&(batch, _)| in_view(batch) > 0) {
            let mesh = meshes.get(&first.placed)?;
            let share =
                most.map(|most| (most as f64 / total as f64).min(0.3)).filter(|_| first.mesh().element_count() > 200);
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
            if thinning > 1 && list.len() > FEW {
                *list = list.iter().step_by(thinning).copied().collect();
            }
            let start = ranges.last().map_or(0, |last: &Range<usize>| last.end);
            ranges.push(start..start + list.len());
        }
        let placements = gpu.buffer(&batches.lists.concat())?;
        let (mut draws, mut blended, mut wires) = (Vec::new(), Vec::new(), Vec::new());
        let shows_through = matches!(look.shading, Shading::Lit | Shading::Unlit);
        for (batch, geometry, part) in chosen {
            let is_see_through = shows_through && stage.material(&firsts[batch].model, part.slot).is_see_through();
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
                        let singly = draw.instances.clone().zip(&batches.lists[list]);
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
