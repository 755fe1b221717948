//! Scatters copies of a prop over a terrain: imports it, and stands each copy where a ray meets gentle ground.
//!
//!     cargo run --release --example scatter -- terrain.glb tree.glb 200 forest.glb

use std::error::Error;

use raypick::{DVec3, Document, Edit, Ray, Rules};

/// The cosine of the steepest slope that anything stands on.
const GENTLE: f64 = 0.8;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [terrain, prop, count, output] = &arguments[..] else {
        return Err("usage: scatter TERRAIN PROP COUNT OUT".into());
    };
    let mut document = Document::open(terrain)?;
    let [low, high] = document.bounds(document.roots()).ok_or("the terrain has no geometry")?;

    // Steps by the plastic number cover a square evenly, without rows.
    let spot = |index: u32| {
        let shares = (DVec3::new(0.754_877_666, 0.0, 0.569_840_291) * f64::from(index) + 0.5).fract();
        Ray { origin: (low + (high - low) * shares).with_y(high.y + 1.0), direction: DVec3::NEG_Y }
    };
    let records = document.pick_rays(&(0..count.parse()?).map(spot).collect::<Vec<_>>(), &Rules::default());
    let hits = records.iter().filter_map(|record| record.hits.first());
    let places: Vec<_> =
        hits.filter(|hit| hit.normal.is_some_and(|normal| normal.y > GENTLE)).map(|hit| hit.point).collect();

    let imported = document.import(prop)?;
    let [bottom, top] = document.bounds(&imported.nodes).ok_or("the prop has no geometry")?;
    let foot = bottom.midpoint(top).with_y(bottom.y);
    let original = document.edit(&[Edit::Group(imported.nodes, foot)])?.nodes[0];
    for (index, &place) in places.iter().enumerate() {
        let copy = document.edit(&[Edit::Duplicate(original, format!("Prop {index}"))])?.nodes[0];
        document.edit(&[Edit::Rotate(copy, DVec3::Y * 137.5 * index as f64), Edit::Translate(copy, place - foot)])?;
    }
    document.apply(&Edit::Delete(original))?;

    let warnings = document.save(output)?;
    for warning in imported.findings.iter().map(ToString::to_string).chain(warnings) {
        eprintln!("warning: {warning}");
    }
    eprintln!("{} copies stand on the terrain", places.len());
    Ok(())
}
