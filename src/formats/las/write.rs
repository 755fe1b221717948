use glam::DVec3;
use las::raw::header::LargeFile;
use rayon::prelude::*;

use super::compression::Compressor;
use super::envelope::{COMPRESSED, Envelope, LASZIP, Vlr};
use super::plan::Plan;
use crate::formats::disk::output::Output;
use crate::formats::meshes::bake::{Baked, bake};
use crate::formats::vertices::{VertexRows, has_fine_colors, srgb_channel};
use crate::formats::{Error, Progress, limits};
use crate::geom::Aabb;
use crate::scene::{NodeId, Scene};
use crate::world::Stage;

/// With the vertices of all nodes as its points.
pub(in crate::formats) fn write(
    scene: &Scene,
    is_laz: bool,
    output: &mut Output,
) -> Result<Vec<Option<NodeId>>, Error> {
    let stage = Stage::new(scene.clone());
    let parts = bake(&stage)?;
    let rows: Vec<_> = parts.iter().map(|part| VertexRows::new(part.instance.mesh(), 0, |_, _| true)).collect();
    let all_points =
        || parts.iter().zip(&rows).flat_map(|(part, rows)| part.points(rows).map(move |vertex| (part, vertex)));
    let (count, bounds) =
        (all_points().count(), Aabb::around(all_points().map(|(part, vertex)| part.position(vertex))));
    limits::VERTICES.check(count)?;
    let plan = Plan::new(scene.home.memo(), &parts, bounds, &output.warnings)?;
    let meshes = || parts.iter().map(|part| part.instance.mesh());
    if meshes().flat_map(|mesh| &mesh.colors).any(|color| color[3] < u16::MAX) {
        output.warnings.add("not saved: the alpha of vertex colours");
    }
    if plan.envelope.white == 255.0 && meshes().any(|mesh| has_fine_colors(mesh)) {
        output.warnings.add("vertex colours are rounded to 8 bits a channel");
    }
    let mut by_return = [0; 15];
    for (part, rows) in parts.iter().zip(&rows) {
        let numbers = part.instance.mesh().attributes.field("return_number");
        for number in part.points(rows).map(|vertex| numbers.map_or(1.0, |field| field.value(vertex)) as usize) {
            by_return.get_mut(number.wrapping_sub(1)).into_iter().for_each(|count| *count += 1);
        }
    }
    let mut envelope = plan.envelope.clone();
    summarise(&mut envelope, count, by_return, bounds);
    let points = Points { plan: &plan, parts: &parts, rows: &rows, count, progress: output.progress };
    if is_laz {
        let mut compressor = Compressor::new(&envelope)?;
        envelope.header.point_data_record_format |= COMPRESSED;
        envelope.records.push(Vlr::new(LASZIP, laz::LazVlr::DESCRIPTION, compressor.record()?));
        points.each_batch(|records| compressor.push(records))?;
        let bytes = compressor.finish(envelope.points_start())?;
        output.model(|out| envelope.write(out, bytes.len(), |out| Ok(out.write_all(&bytes)?)))?;
    } else {
        let size = count * envelope.point_length();
        output
            .model(|out| envelope.write(out, size, |out| points.each_batch(|records| Ok(out.write_all(records)?))))?;
    }
    Ok(vec![Some(NodeId(0)); scene.nodes.len()])
}

/// Makes the header's counts and bounds true.
fn summarise(envelope: &mut Envelope, count: usize, by_return: [u64; 15], bounds: Aabb) {
    let (scale, offset) = (envelope.scale(), envelope.offset());
    let on_grid = |end: DVec3| if count == 0 { DVec3::ZERO } else { ((end - offset) / scale).round() * scale + offset };
    let has_old_counts = envelope.point_format() < 6 || envelope.header.version.minor < 4;
    let header = &mut envelope.header;
    [header.min_x, header.min_y, header.min_z] = on_grid(bounds.min).into();
    [header.max_x, header.max_y, header.max_z] = on_grid(bounds.max).into();
    header.number_of_point_records = if has_old_counts { count as u32 } else { 0 };
    header.number_of_points_by_return =
        std::array::from_fn(|index| if has_old_counts { by_return[index] as u32 } else { 0 });
    header.large_file =
        Some(LargeFile { number_of_point_records: count as u64, number_of_points_by_return: by_return });
}

struct Points<'a> {
    plan: &'a Plan,
    parts: &'a [Baked<'a>],
    rows: &'a [VertexRows],
    count: usize,
    progress: &'a Progress,
}

impl Points<'_> {
    fn each_batch(&self, mut visit: impl FnMut(&[u8]) -> Result<(), Error>) -> Result<(), Error> {
        const BATCH: usize = 8 * Compressor::CHUNK;
        let (length, mut records, mut done) = (self.plan.envelope.point_length(), Vec::new(), 0);
        for (part, rows) in self.parts.iter().zip(self.rows) {
            let (encode, mut rest) = (self.encoder(part), part.points(rows).peekable());
            while rest.peek().is_some() {
                let (vertices, start): (Vec<_>, _) =
                    (rest.by_ref().take(BATCH - records.len() / length).collect(), records.len());
                records.resize(start + vertices.len() * length, 0);
                let jobs = records[start..].par_chunks_exact_mut(length).zip(&vertices).with_min_len(4096);
                jobs.for_each(|(record, &vertex)| encode(vertex, record));
                done += vertices.len();
                if records.len() == BATCH * length || done == self.count {
                    visit(&records)?;
                    records.clear();
                    self.progress.advance(done as f64 / self.count as f64)?;
                }
            }
        }
        Ok(())
    }

    fn encoder(&self, part: &Baked) -> impl Fn(u32, &mut [u8]) + Sync {
        let Plan { envelope, slots, sources } = self.plan;
        let (mesh, scale, offset) = (part.instance.mesh(), envelope.scale(), envelope.offset());
        let fields: Vec<_> = sources
            .iter()
            .map(|(name, scale)| (name.as_ref().and_then(|name| mesh.attributes.field(name)), *scale))
            .collect();
        let absent: Vec<_> = slots
            .fields
            .iter()
            .map(|slot| u64::from(["return_number", "number_of_returns"].contains(&&*slot.name)))
            .collect();
        let has_colors = self.parts.iter().any(|part| !part.instance.mesh().colors.is_empty());
        let channels = [0, 1, 2].map(|channel| srgb_channel(mesh, channel));
        move |vertex, record| {
            let steps = ((part.position(vertex) - offset) / scale).round().as_ivec3();
            record[..12].copy_from_slice(steps.to_array().map(i32::to_le_bytes).as_flattened());
            for ((slot, (field, scale)), &absent) in slots.fields.iter().zip(&fields).zip(&absent) {
                slot.put(field.map_or(absent, |field| field.bits_as(slot.scalar, *scale, vertex)), record);
            }
            for (slot, share) in slots.colors.iter().zip(&channels).filter(|_| has_colors) {
                slot.put(slot.scalar.bits(share(vertex) * envelope.white), record);
            }
        }
    }
}
