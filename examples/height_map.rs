//! Bakes a height map: casts a grid of rays straight down, and writes what they hit as a 16-bit PGM picture.
//!
//!     cargo run --release --example height_map -- terrain.glb heights.pgm 1024

use std::error::Error;

use raypick::{Backfaces, DVec3, Document, Ray, Rules};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [model, picture, side] = &arguments[..] else { return Err("usage: height_map MODEL OUT.pgm PIXELS".into()) };
    let (document, side) = (Document::open(model)?, side.parse::<u16>()?);
    let [low, high] = document.bounds(document.roots()).ok_or("the model has no geometry")?;
    let size = high - low;

    let mut rules = Rules::default();
    rules.backfaces = Backfaces::Show;
    let share = |pixel: u16| (f64::from(pixel) + 0.5) / f64::from(side);
    let ray = |column: u16, row: u16| Ray {
        origin: DVec3::new(low.x + size.x * share(column), high.y + size.max_element(), low.z + size.z * share(row)),
        direction: DVec3::NEG_Y,
    };
    let mut bytes = format!("P5 {side} {side} 65535\n").into_bytes();
    let mut hits = 0;
    for row in 0..side {
        let rays: Vec<_> = (0..side).map(|column| ray(column, row)).collect();
        for record in document.pick_rays(&rays, &rules) {
            let height = record.hits.first().map_or(0.0, |hit| (hit.point.y - low.y) / size.y);
            bytes.extend(((height * 65535.0).round() as u16).to_be_bytes());
            hits += record.hits.len();
        }
    }
    std::fs::write(picture, bytes)?;
    eprintln!("{hits} rays hit; black is y = {}, and white is y = {}", low.y, high.y);
    Ok(())
}
