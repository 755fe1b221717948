//! Rays as people type them and spreadsheets save them: six numbers a row.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use bytes::Bytes;
use glam::DVec3;
use rayon::prelude::*;

use super::cells::{SEPARATORS, filled_length, is_spreadsheet_error, split, without_unit};
use super::encoding;
use crate::formats::{Error, FileError, Located, text};
use crate::geom::Ray;
use crate::scene::memory;

/// What stands between the numbers in pasted code and log messages.
const PUNCTUATION: &str = ",;:=()[]{}<>\"'|";

/// Reads a ray from pasted text, such as `origin (0, 1, 5) dir (0, 0, -1)`, `from (…) to (…)` or `X=0.0 Y=1.0 …`.
pub(crate) fn parse_ray(pasted: &str) -> Result<Ray, String> {
    let line = pasted.replace(['\n', '\r'], " ");
    if let Ok(TableLine::Ray(ray, _)) = row(&line, separator_of([&line].into_iter()), None) {
        return Ok(ray);
    }
    let line = line.replace("->", " to ").replace("=>", " to ").replace('→', " to ");
    // The words before the first three numbers, and those before the others.
    let (mut labels, mut numbers) = ([Vec::new(), Vec::new()], Vec::new());
    for word in line.split(|letter: char| letter.is_whitespace() || PUNCTUATION.contains(letter)) {
        match text::number(word.trim_end_matches(['f', 'F']).as_bytes()) {
            Some(number) => numbers.push(number),
            None if numbers.len() < 6 => labels[numbers.len() / 3].push(word.to_lowercase()),
            None => {}
        }
    }
    let names = |labels: &[String], words: &[&str]| {
        let is_named = |label: &String| words.iter().any(|word| label.starts_with(word) || label.ends_with(word));
        labels.iter().any(is_named)
    };
    let is_start = |labels: &[String]| names(labels, &["from", "origin", "start"]);
    if numbers.len() == 6 {
        if is_start(&labels[1]) && !is_start(&labels[0]) {
            numbers.rotate_left(3);
            labels.reverse();
        }
        let is_end = labels[1].iter().any(|label| label == "to") || names(&labels[1], &["end", "target", "dest"]);
        if is_end && !names(&labels[1], &["dir", "direction"]) {
            for axis in 0..3 {
                numbers[3 + axis] -= numbers[axis];
            }
        }
    }
    ray_from(&numbers).map_err(|error| error.message)
}

/// Reads two points from pasted text. Returns the ray from the first, and how far the second is.
pub(crate) fn parse_segment(pasted: &str) -> Result<(Ray, f64), String> {
    let line = pasted.replace(['\n', '\r'], " ");
    let numbers = |separators: &str| -> Vec<_> {
        let words = line.split(|letter: char| letter.is_whitespace() || separators.contains(letter));
        words.filter_map(|word| text::number(word.trim_end_matches(['f', 'F']).as_bytes())).collect()
    };
    // Where commas don't make six numbers, they may be decimal marks.
    let readings = [numbers(PUNCTUATION), numbers(&PUNCTUATION[1..])];
    let [x, y, z, to @ ..] =
        readings.into_iter().find_map(|all| <[f64; 6]>::try_from(all).ok()).ok_or("A segment has six numbers")?;
    Ok(Ray::between(DVec3::new(x, y, z), to.into()).ok_or("The two points must be apart")?)
}

pub(crate) fn parse_ray_table(bytes: &Bytes, path: &Path) -> Result<Vec<Ray>, FileError> {
    let content = encoding::decode(bytes).utf8;
    let row_bytes = size_of::<Cow<str>>() + 2 * (size_of::<Result<TableLine, Error>>() + size_of::<Ray>());
    memory::ensure(text::lines(&content).count() * row_bytes).map_err(|error| FileError::new(path, error))?;
    let lines: Vec<_> = text::lines(&content).map(|(_, line)| String::from_utf8_lossy(line)).collect();
    let separator = separator_of(lines.iter().filter(|line| !line.starts_with('#')).take(1000));
    let before_the_rays = lines
        .iter()
        .take_while(|line| matches!(row(line, separator, None), Ok(TableLine::Blank | TableLine::Words(_))));
    let header = before_the_rays.enumerate().filter_map(|(at, line)| Some((at, Columns::named_in(line, separator)?)));
    let header = header.last();
    let read = |(at, line): (usize, &Cow<str>)| {
        row(line, separator, header.as_ref().filter(|(header, _)| at > *header).map(|(_, columns)| columns))
    };
    let rows: Vec<_> = lines.par_iter().with_min_len(4096).enumerate().map(read).collect();
    let mut rays = Vec::with_capacity(rows.len());
    let marks =
        rows.iter().filter_map(|row| if let Ok(TableLine::Ray(_, marks)) = row { Some(marks.seen) } else { None });
    let has_both_marks = marks.fold([false; 2], |all, seen| [all[0] || seen[0], all[1] || seen[1]]) == [true; 2];
    for (index, row) in rows.into_iter().enumerate() {
        let add = |row| match row {
            TableLine::Ray(_, marks) if has_both_marks && marks.may_group_thousands => Err(Error::new(
                "the table has both points and commas in its numbers, so one here may separate thousands",
            )),
            TableLine::Ray(ray, _) => Ok(Some(ray)),
            TableLine::Words(error) if !rays.is_empty() => Err(error),
            TableLine::Blank | TableLine::Words(_) => Ok(None),
        };
        let ray = row.and_then(add).at(|| format!("line {}", index + 1)).map_err(|error| error.in_file(path))?;
        rays.extend(ray);
    }
    if rays.is_empty() { Err(FileError::new(path, "there is no row of six numbers")) } else { Ok(rays) }
}

enum TableLine {
    Blank,
    /// A title or a header if it comes before the first ray, and else this fault.
    Words(Error),
    Ray(Ray, Marks),
}

/// The points and commas in a row's numbers.
#[derive(Default)]
struct Marks {
    /// A point, and a comma.
    seen: [bool; 2],
    /// One stands as in 1,250.
    may_group_thousands: bool,
}

impl Marks {
    fn of(cells: &[&str]) -> Self {
        let mut marks = Self::default();
        for cell in cells {
            let Some((whole, fraction)) = cell.split_once(['.', ',']) else { continue };
            marks.seen[usize::from(cell.as_bytes()[whole.len()] == b',')] = true;
            let digits = whole.trim_start_matches(['-', '+', '\u{2212}']);
            marks.may_group_thousands |= fraction.len() == 3 && (1..=3).contains(&digits.len()) && digits != "0";
        }
        marks
    }
}

/// Where the six numbers are, in a table whose header has them in another order or among other columns.
struct Columns {
    places: [usize; 6],
    count: usize,
}

impl Columns {
    fn named_in(header: &str, separator: char) -> Option<Self> {
        const ORIGIN: &[&str] = &["o", "origin", "start", "p", "pos", "position", ""];
        const DIRECTION: &[&str] = &["d", "dir", "direction"];
        let header = header.to_lowercase();
        let cells = cells_of(header.trim_start_matches('#').trim_matches(' '), separator);
        let names: Vec<_> = cells.iter().copied().map(without_unit).collect();
        let place = |words: &[&str], axis: char| {
            words.iter().find_map(|word| names.iter().position(|name| name.strip_suffix(axis) == Some(word)))
        };
        let places = [ORIGIN, DIRECTION].into_iter().flat_map(|words| ['x', 'y', 'z'].map(|axis| place(words, axis)));
        let places: [usize; 6] = places.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let count = filled_length(&cells);
        (count > 6 || !places.is_sorted()).then_some(Self { places, count })
    }
}

fn row(whole_line: &str, separator: char, columns: Option<&Columns>) -> Result<TableLine, Error> {
    let line =
        whole_line.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\u{1A}' | '\u{FEFF}'));
    let mut cells = cells_of(line, separator);
    if line.starts_with('#') && !cells.first().is_some_and(|cell| is_spreadsheet_error(cell)) {
        return Ok(TableLine::Blank);
    }
    if let Some(Columns { places, count }) = columns.filter(|_| filled_length(&cells) > 0) {
        // Here the tabs at the ends count: they hold empty cells.
        let all = cells_of(whole_line.trim_matches(' '), separator);
        if all.len() < *count || filled_length(&all) > *count {
            let error = Error::new(format!("expected {count} cells as in the header, found {}", all.len()));
            return if is_title(line, &cells) { Ok(TableLine::Words(error)) } else { Err(error) };
        }
        cells = places.iter().map(|&place| all[place]).collect();
        if filled_length(&cells) == 0 {
            return Err(Error::new("the row has none of its six numbers"));
        }
    }
    // Empty columns around the table do no harm; a gap inside it is a missing value.
    cells.drain(..cells.iter().take_while(|cell| cell.is_empty()).count());
    cells.truncate(filled_length(&cells));
    let numbers: Vec<_> = cells.iter().filter_map(|cell| text::number(cell.as_bytes())).collect();
    let Some(word) = cells.iter().find(|cell| numbers.len() < cells.len() && text::number(cell.as_bytes()).is_none())
    else {
        return match ray_from(&numbers) {
            _ if cells.is_empty() => Ok(TableLine::Blank),
            Err(error) if cells.len() == 1 => Ok(TableLine::Words(error)),
            ray => ray.map(|ray| TableLine::Ray(ray, Marks::of(&cells))),
        };
    };
    let error = text::not_a_number(word.as_bytes());
    if is_title(line, &cells) { Ok(TableLine::Words(error)) } else { Err(error) }
}

/// Tells a title or a header from a ray with a mistake in it.
fn is_title(line: &str, cells: &[&str]) -> bool {
    let starts_as_number = |cell: &&&str| cell.trim_start_matches(['-', '+', '.']).starts_with(char::is_numeric);
    let (numeric, is_sentence) = (cells.iter().filter(starts_as_number).count(), !line.contains([',', ';', '\t', '|']));
    let most_numeric = match cells.len() {
        _ if is_sentence => 3,
        6 => 1,
        _ => 2,
    };
    // However it is split, a line with this many numbers was meant as a ray.
    let is_full_of_numbers = SEPARATORS
        .into_iter()
        .any(|separator| separator != ' ' && numbers_in(&line.split(separator).map(str::trim).collect::<Vec<_>>()) > 3);
    let has_words = line.contains(char::is_alphabetic) || numeric == 0 || cells.len() == 1;
    has_words && numeric <= most_numeric && !is_full_of_numbers && !cells.iter().any(|cell| is_spreadsheet_error(cell))
}

/// The separator that makes rays of the most lines, or else finds the most numbers in them, or else gives the lines the
/// most even lengths.
fn separator_of(lines: impl Iterator<Item = impl AsRef<str>> + Clone) -> char {
    let score = |&separator: &char| {
        let numbers = lines.clone().map(|line| numbers_in(&split(line.as_ref(), separator)));
        let lengths: BTreeSet<_> = lines.clone().map(|line| split(line.as_ref(), separator).len()).collect();
        let rays = numbers.clone().filter(|&count| count >= 6).count();
        (rays, numbers.map(|count| count.min(6)).sum::<usize>(), Reverse(lengths.len()))
    };
    SEPARATORS.into_iter().rev().max_by_key(score).unwrap_or(',')
}

fn numbers_in(cells: &[&str]) -> usize {
    cells.iter().filter(|cell| text::number(cell.as_bytes()).is_some()).count()
}

/// By the table's separator. A line that lacks it, as in tables that were joined, goes by its own.
fn cells_of(line: &str, separator: char) -> Vec<&str> {
    let cells = split(line, separator);
    if cells.len() >= 6 {
        return cells;
    }
    let own = SEPARATORS.into_iter().map(|separator| split(line, separator)).find(|own| own.len() >= 6);
    own.filter(|own| cells.len() == 1 || numbers_in(own) >= 6).unwrap_or(cells)
}

fn ray_from(numbers: &[f64]) -> Result<Ray, Error> {
    if numbers.len() != 6 {
        return Err(Error::new(format!("expected six numbers (origin and direction), found {}", numbers.len())));
    }
    let ray = Ray::new(DVec3::from_slice(numbers), DVec3::from_slice(&numbers[3..]));
    ray.ok_or_else(|| Error::new("a ray needs finite numbers and a direction that is not zero"))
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
    fn pasted_words_tell_an_end_from_a_direction() {
        let expected = Ray::new(DVec3::new(1.0, 2.0, 5.0), DVec3::NEG_Z).unwrap();
        for pasted in [
            "from (1, 2, 5) to (1, 2, 3)",
            "(1,2,5)->(1,2,3)",
            "TraceStart: X=1 Y=2 Z=5 TraceEnd: X=1 Y=2 Z=3",
            "to [1 2 3] from [1 2 5]",
            "direction (0, 0, -1), origin (1, 2, 5)",
            "ray to cast: from (1, 2, 5) in direction (0, 0, -1)",
        ] {
            assert_eq!(parse_ray(pasted), Ok(expected), "{pasted}");
        }
    }

    #[test]
    fn no_row_is_dropped_for_what_its_other_cells_hold() {
        let header = "name,ox,oy,oz,dx,dy,dz";
        for name in ["shot 1; retry", "a|b", "\"a,b\"", "5\" pipe", "\"say \"\"a,b\"\"\"", "1 2 3 4 5 6", "a\tb"] {
            let table = format!("{header}\n{name},0,0,5,0,0,-1\nlast,0,0,5,0,0,-1");
            for table in [table.replace(",0", ", 0").replace(",5", ", 5").replace(",-", ", -"), table] {
                assert_eq!(parse_ray_table(&table.clone().into(), Path::new("t")).unwrap().len(), 2, "{table}");
            }
        }
        for row in ["shot 1;0;0;5;0;0", "\"open,0,0,5,0,0,-1", "empty,,,,,,"] {
            let table = format!("{header}\n{row}\nlast,0,0,5,0,0,-1");
            let error = parse_ray_table(&table.into(), Path::new("t")).unwrap_err();
            assert!(error.to_string().contains("line 2"), "{row}: {error}");
        }
    }

    #[test]
    fn tables_that_were_joined_keep_their_own_separators() {
        let table = "0,0,5,0,0,-1\n0 0 5 0 0 -1\n0,5;0;5;0;0;-1\n0,0,5,0,0,-1";
        assert_eq!(parse_ray_table(&table.into(), Path::new("t")).unwrap().len(), 4);
    }

    #[test]
    fn a_title_may_hold_numbers() {
        for title in ["Scan 3 of 12 2026", "2026-12-25", "2026;;;;;", "Run 7, 25 May 2026"] {
            let rays = parse_ray_table(&format!("{title}\n1,250;0;5;0;0;-1").into(), Path::new("t")).unwrap();
            assert_eq!(rays, [Ray::new(DVec3::new(1.25, 0.0, 5.0), DVec3::NEG_Z).unwrap()], "{title}");
        }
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
        for row in [
            "0,0,5,O,0,-1",
            "0,0,,5,0,0,-1",
            "0,0,5,0,0",
            "#DIV/0!,0,5,0,0,-1",
            "#N/A;#N/A;#N/A;#N/A;#N/A;#N/A",
            "n/a,n/a,n/a,n/a,0,-1",
            "0.2mm,0.2mm,5mm,0mm,0,-1",
            "\"1,250\",0.25,5,0,0,-1",
            "1.250;0,25;5;0;0;-1",
        ] {
            let error = parse_ray_table(&format!("{row}\n0,0,5,0,0,-1").into(), Path::new("t")).unwrap_err();
            assert!(error.to_string().contains("line 1"), "{error}");
        }
    }

    #[test]
    fn a_segment_is_two_points_however_they_are_spelled() {
        let wanted = Ok((Ray { origin: DVec3::new(0.5, 1.0, 5.0), direction: DVec3::NEG_Z }, 3.0));
        for text in
            ["0.5,1,5,0.5,1,2", "from (0.5f, 1, 5) to (0.5f, 1, 2)", "0,5; 1; 5; 0,5; 1; 2", "0,5\t1\t5\n0,5\t1\t2"]
        {
            assert_eq!(parse_segment(text), wanted, "{text}");
        }
        assert!(parse_segment("1,2,3,1,2,3").unwrap_err().contains("apart") && parse_segment("1,2,3").is_err());
    }
}
