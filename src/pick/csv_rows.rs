//! Hits as CSV.

use std::io::Write;

use super::Hit;

pub(crate) const CSV_HEADER: [&str; 12] =
    ["ray", "rank", "node", "name", "polygon", "distance", "x", "y", "z", "nx", "ny", "nz"];

/// A name that a spreadsheet shows as text instead of running it as a formula, and that can't steer a terminal.
pub(crate) fn csv_text(name: &str) -> String {
    let guard = if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    let harmless = |letter: char| {
        if letter.is_control() && !"\t\r\n".contains(letter) {
            letter.escape_default().to_string()
        } else {
            letter.to_string()
        }
    };
    std::iter::once(guard.to_owned()).chain(name.chars().map(harmless)).collect()
}

/// A hit with its rank, or for a miss only `ray`. `more` are the cells after the standard ones.
pub(crate) fn write_csv_row(
    out: &mut csv::Writer<impl Write>,
    ray: usize,
    hit: Option<(usize, &Hit)>,
    more: &[String],
) -> csv::Result<()> {
    let Some((rank, hit)) = hit else { return out.serialize((ray, [""; CSV_HEADER.len() - 1], more)) };
    let normal = [0, 1, 2].map(|axis| hit.normal.map(|normal| normal[axis]));
    let polygon = hit.polygon.map(|polygon| polygon.0);
    out.serialize((
        ray,
        rank,
        hit.node.0,
        csv_text(&hit.name),
        polygon,
        hit.distance,
        hit.point.to_array(),
        normal,
        more,
    ))
}
