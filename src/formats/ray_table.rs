//! Rays as people type them and spreadsheets save them: six numbers a row.

use std::path::Path;

use bytes::Bytes;
use glam::DVec3;
use rayon::prelude::*;

use super::{Fault, FileError, Located, text};
use crate::geom::Ray;

/// Reads a ray from pasted text, such as `origin (0, 1, 5) dir (0, 0, -1)` or `X=0.0 Y=1.0 …`.
pub(crate) fn parse_ray(pasted: &str) -> Result<Ray, String> {
    let as_row = row(pasted.replace(['\n', '\r'], " ").as_bytes(), None);
    if let Ok(Row::Ray(ray)) = as_row {
        return Ok(ray);
    }
    let words = pasted.split(|letter: char| letter.is_whitespace() || ",;:=()[]{}<>\"'".contains(letter));
    let numbers: Vec<_> = words.filter_map(|word| text::number(word.trim_end_matches(['f', 'F']).as_bytes())).collect();
    ray_from(&numbers).map_err(|fault| fault.message)
}

pub(crate) fn parse_ray_table(bytes: &Bytes, path: &Path) -> Result<Vec<Ray>, FileError> {
    let content = text::to_narrow(bytes);
    let lines: Vec<_> = text::lines(&content).collect();
    let before_the_rays =
        lines.iter().take_while(|(_, line)| matches!(row(line, None), Ok(Row::Blank | Row::Words(_))));
    let columns = before_the_rays.filter_map(|(_, line)| Columns::named_in(line)).last();
    let rows: Vec<_> = lines.par_iter().with_min_len(4096).map(|(_, line)| row(line, columns.as_ref())).collect();
    let mut rays = Vec::with_capacity(rows.len());
    for (index, row) in rows.into_iter().enumerate() {
        let add = |row| match row {
            Row::Ray(ray) => Ok(Some(ray)),
            Row::Words(fault) if !rays.is_empty() => Err(fault),
            Row::Blank | Row::Words(_) => Ok(None),
        };
        let ray = row.and_then(add).at(|| format!("line {}", index + 1)).map_err(|fault| fault.in_file(path))?;
        rays.extend(ray);
    }
    if rays.is_empty() { Err(FileError::new(path, "there is no row of six numbers")) } else { Ok(rays) }
}

enum Row {
    Blank,
    /// A title or a header if it comes before the first ray, and else this fault.
    Words(Fault),
    Ray(Ray),
}

/// Where the six numbers are, in a table whose header has them in another order or among other columns.
struct Columns {
    places: [usize; 6],
    count: usize,
}

impl Columns {
    fn named_in(header: &[u8]) -> Option<Self> {
        const ORIGIN: &[&str] = &["o", "origin", "start", "p", "pos", "position", ""];
        const DIRECTION: &[&str] = &["d", "dir", "direction"];
        let header = text::string(header).to_lowercase();
        let cells = cells_of(header.trim_start_matches('#').trim_matches(' '));
        let without_unit = |cell: &&str| -> String {
            cell.chars()
                .take_while(|letter| !"([".contains(*letter))
                .filter(|letter| letter.is_alphanumeric())
                .collect()
        };
        let names: Vec<_> = cells.iter().map(without_unit).collect();
        let place = |words: &[&str], axis: char| {
            words.iter().find_map(|word| names.iter().position(|name| name.strip_suffix(axis) == Some(word)))
        };
        let places = [ORIGIN, DIRECTION].into_iter().flat_map(|words| ['x', 'y', 'z'].map(|axis| place(words, axis)));
        let places: [usize; 6] = places.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let count = filled_length(&cells);
        (count > 6 || !places.is_sorted()).then_some(Self { places, count })
    }
}

/// How many cells there are up to the last that is not empty.
fn filled_length(cells: &[&str]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// Such as `#DIV/0!`, `#NAME?` or `#N/A`, which must not pass for a comment or a title.
fn is_spreadsheet_error(cell: &str) -> bool {
    let is_code = |code: &str| code.ends_with(['!', '?']) && !code.contains(|c: char| c.is_lowercase() || c == ' ');
    cell.strip_prefix('#').is_some_and(|code| is_code(code) || ["N/A", "NV", "N/D", "N/B"].contains(&code))
}

fn row(line: &[u8], columns: Option<&Columns>) -> Result<Row, Fault> {
    let whole_line = text::string(line);
    let line =
        whole_line.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\u{1A}' | '\u{FEFF}'));
    let mut cells = cells_of(line);
    if line.starts_with('#') && !cells.first().is_some_and(|cell| is_spreadsheet_error(cell)) {
        return Ok(Row::Blank);
    }
    if let Some(Columns { places, count }) = columns.filter(|_| filled_length(&cells) > 0) {
        // Here the tabs at the ends count: they hold empty cells.
        let all = cells_of(whole_line.trim_matches(' '));
        if all.len() < *count || filled_length(&all) > *count {
            let fault = Fault::new(format!("expected {count} cells as in the header, found {}", all.len()));
            return row(line.as_bytes(), None).and_then(|row| match row {
                Row::Ray(_) => Err(fault),
                other => Ok(other),
            });
        }
        cells = places.iter().map(|&place| all[place]).collect();
    }
    // Empty columns around the table do no harm; a gap inside it is a missing value.
    cells.drain(..cells.iter().take_while(|cell| cell.is_empty()).count());
    cells.truncate(filled_length(&cells));
    let numbers: Vec<_> = cells.iter().filter_map(|cell| text::number(cell.as_bytes())).collect();
    let Some(word) = cells.iter().find(|cell| numbers.len() < cells.len() && text::number(cell.as_bytes()).is_none())
    else {
        return if cells.is_empty() { Ok(Row::Blank) } else { ray_from(&numbers).map(Row::Ray) };
    };
    let fault = Fault::new(format!("{} is not a number", text::quoted(word.as_bytes())));
    let is_wordy = (line.contains(char::is_alphabetic) || !line.contains(char::is_numeric))
        && !cells.iter().any(|cell| is_spreadsheet_error(cell));
    // A row that is mostly numbers is a ray with a mistake in it, not a title.
    if is_wordy && (numbers.len() < 3 || numbers.len() * 2 < cells.len()) { Ok(Row::Words(fault)) } else { Err(fault) }
}

/// A comma separates cells unless something else does, which leaves it free to be a decimal comma.
fn cells_of(line: &str) -> Vec<&str> {
    let is_spaced = || {
        !line.contains(',') || (line.split_whitespace().count() == 6 && !line.contains(", ") && !line.contains(" ,"))
    };
    let separator = [';', '\t', '|']
        .into_iter()
        .find(|&separator| line.contains(separator))
        .or_else(|| (!is_spaced()).then_some(','));
    let mut in_quotes = false;
    let splits = |letter: char| {
        in_quotes ^= letter == '"';
        !in_quotes && separator.map_or(letter.is_whitespace(), |separator| letter == separator)
    };
    let padding = |letter: char| letter.is_whitespace() || matches!(letter, '"' | '\'' | ',');
    let cells = line.split(splits).filter(|cell| separator.is_some() || !cell.is_empty());
    cells
        .map(|cell| cell.trim_end_matches(padding).trim_start_matches(|letter| letter != ',' && padding(letter)))
        .collect()
}

fn ray_from(numbers: &[f64]) -> Result<Ray, Fault> {
    if numbers.len() != 6 {
        return Err(Fault::new(format!("expected six numbers (origin and direction), found {}", numbers.len())));
    }
    let ray = Ray::new(DVec3::from_slice(numbers), DVec3::from_slice(&numbers[3..]));
    ray.ok_or_else(|| Fault::new("a ray needs finite numbers and a direction that is not zero"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_ray() {
        let expected = Ray::new(DVec3::new(0.5, -1.0, 5.0), DVec3::NEG_Z).unwrap();
        for row in [
            "0.5,-1,5,0,0,-1",
            "0,5;-1;5;0;0;-1;",
            "0,5\t-1\t5\t0\t0\t-1",
            " 0,5  -1 5 0 0 -1",
            "0.5, -1, 5, 0, 0, -1",
            "\"0,5\",\"-1\",5,0,0,\u{2212}1",
        ] {
            let table = format!("Rays of 2026\r\nox,oy,oz,dx,dy,dz\r\n\r\n{row}\r\n");
            assert_eq!(parse_ray_table(&table.into(), Path::new("t")).unwrap(), [expected], "{row}");
        }
        assert_eq!(parse_ray("Origin: (0.5, -1.0, 5.0), Dir: Vector3(0f, 0f, -1f)"), Ok(expected));
    }

    #[test]
    fn a_header_tells_where_the_numbers_are() {
        let expected = Ray::new(DVec3::new(0.5, -1.0, 5.0), DVec3::NEG_Z).unwrap();
        for table in [
            "dz,dy,dx,oz,oy,ox\n-1,0,0,5,-1,0.5",
            "Probes\nId;Origin X (mm);Origin Y (mm);Origin Z (mm);Dir X;Dir Y;Dir Z;Remarks\n7;0,5;-1;5;0;0;-1;checked",
            "\tx\ty\tz\tdx\tdy\tdz\tnote\n0\t0.5\t-1\t5\t0\t0\t-1\t",
            "# dx dy dz ox oy oz\n0 0 -1 0.5 -1 5",
            "ox,oy,oz,dx,dy,dz\n-,-,-,-,-,-\n#0,0,9,0,0,-1\n0.5,-1,5,0,0,-1",
        ] {
            assert_eq!(parse_ray_table(&table.into(), Path::new("t")).unwrap(), [expected], "{table}");
        }
    }

    #[test]
    fn a_row_that_does_not_match_its_header_is_refused() {
        for row in ["0,5,-1,5,0,0,-1,9", "0.5,-1,5,0,0,-1"] {
            let table = format!("ox,oy,oz,dx,dy,dz,weight\n{row}");
            let error = parse_ray_table(&table.into(), Path::new("t")).unwrap_err();
            assert!(error.to_string().contains("line 2"), "{error}");
        }
    }

    #[test]
    fn a_mistake_in_the_first_row_is_not_taken_for_a_title() {
        for row in ["0,0,5,O,0,-1", "0,0,,5,0,0,-1", "0,0,5,0,0", "#DIV/0!,0,5,0,0,-1", "#N/A;#N/A;#N/A;#N/A;#N/A;#N/A"]
        {
            let error = parse_ray_table(&format!("{row}\n0,0,5,0,0,-1").into(), Path::new("t")).unwrap_err();
            assert!(error.to_string().contains("line 1"), "{error}");
        }
    }
}
