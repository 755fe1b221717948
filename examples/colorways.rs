//! Makes a product in several colours: for each it sets a material's colour and a tag, saves to bytes, and undoes.
//! Without colours it prints the product's tree and materials.
//!
//!     cargo run --release --example colorways -- chair.glb Fabric '#C0392B' '#2C3E50'

use std::error::Error;
use std::io::Write;
use std::path::Path;

use raypick::{Document, Edit, NodeId, json};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (model, rest) = arguments.split_first().ok_or("usage: colorways MODEL [MATERIAL #RRGGBB...]")?;
    let mut document = Document::open(model)?;
    let Some((material, colors)) = rest.split_first() else { return describe(&document) };

    let stem = Path::new(model).file_stem().unwrap_or_default().display();
    let pointer =
        format!("/materials/{}/pbrMetallicRoughness/baseColorFactor", material.replace('~', "~0").replace('/', "~1"));
    for color in colors {
        document.edit(&[
            Edit::Set(pointer.as_str().into(), json!(color)),
            Edit::Set("/extras/color".into(), json!(color)),
        ])?;
        let name = format!("{stem}-{}.glb", color.trim_start_matches('#'));
        // These bytes could as well go to a server or into an archive.
        let (bytes, findings) = document.to_bytes(&name)?;
        std::fs::write(&name, &bytes)?;
        for finding in findings {
            eprintln!("warning: {finding}");
        }
        eprintln!("{name}: {} bytes", bytes.len());
        document.undo();
    }
    Ok(())
}

fn describe(document: &Document) -> Result<(), Box<dyn Error>> {
    let mut out = std::io::stdout().lock();
    let mut waiting: Vec<(NodeId, usize)> = document.roots().iter().rev().map(|&root| (root, 0)).collect();
    while let Some((node, depth)) = waiting.pop() {
        let name = document.get(format!("/nodes/{node}/name")).unwrap_or_default();
        let place = document.world_transform(node).unwrap_or_default().translation;
        writeln!(out, "{}{name} at {place:.3}, {} polygons", "  ".repeat(depth), document.polygon_count(node))?;
        waiting.extend(document.children(node).iter().rev().map(|&child| (child, depth + 1)));
    }
    for material in 0..document.get("/materials.length")?.as_u64().unwrap_or(0) {
        let name = document.get(format!("/materials/{material}/name")).unwrap_or(json!(""));
        writeln!(
            out,
            "material {material} {name}: {}",
            document.get(format!("/materials/{material}/pbrMetallicRoughness/baseColorFactor"))?
        )?;
    }
    Ok(())
}
