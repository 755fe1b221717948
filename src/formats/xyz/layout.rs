//! Works out from a table's first lines what stands between its cells, and what each column is.

use std::borrow::Cow;

use crate::formats::text::cells::{SEPARATORS, is_spreadsheet_error, split};
use crate::formats::text::{self, encoding};
use crate::formats::vertices::{FullColor, Meaning, unused_name};
use crate::formats::{Error, Warnings, limits};
use crate::scene::Memo;

/// Three columns that belong together, by what each of them means.
type Triple = fn(usize) -> Meaning;

pub(super) const SAMPLED_LINES: usize = 300;

#[derive(Clone)]
pub(super) struct Layout {
    pub separator: char,
    pub has_decimal_commas: bool,
    /// The titles and comments above the first point.
    pub notes: Vec<String>,
    /// The line that names the columns.
    pub header: Option<String>,
    /// A line above the points counts them.
    pub is_pts: bool,
    /// `None` for one of text.
    pub columns: Vec<Option<Meaning>>,
    /// The cells of those, row after row.
    pub texts: std::sync::Arc<[Box<str>]>,
    pub full_color: FullColor,
}

impl Memo for Layout {}

/// A layout, and what reading the rest goes by.
pub(super) struct Start {
    pub layout: Layout,
    /// The offset of the first point.
    pub body: usize,
    pub promised: Option<usize>,
    pub has_whole_colors: bool,
    pub bytes_per_row: usize,
}

pub(super) fn trimmed(line: &str) -> &str {
    line.trim_matches(|letter: char| {
        (letter.is_whitespace() && letter != '\t') || matches!(letter, '\u{1A}' | '\u{FEFF}' | '\0')
    })
}

pub(super) fn is_comment(line: &str, cells: &[&str]) -> bool {
    line.starts_with("//") || (line.starts_with('#') && !cells.first().is_some_and(|cell| is_spreadsheet_error(cell)))
}

pub(super) fn number(cell: &str) -> Option<f64> {
    text::number(cell.as_bytes())
}

fn numbers_in(line: &str, separator: char) -> usize {
    let cells = split(line, separator);
    if is_comment(line, &cells) { 0 } else { cells.iter().filter(|cell| number(cell).is_some()).count() }
}

fn sample(bytes: &[u8]) -> Vec<(usize, Cow<'_, str>)> {
    let lines = text::lines(bytes).filter(|(_, line)| !line.trim_ascii().is_empty()).take(SAMPLED_LINES);
    lines.map(|(offset, line)| (offset, encoding::string(line))).collect()
}

/// The one that makes most lines points, and how many those are.
fn separator_of(lines: &[(usize, Cow<str>)]) -> (char, usize) {
    let points =
        |separator| (separator, lines.iter().filter(|(_, line)| numbers_in(trimmed(line), separator) >= 3).count());
    SEPARATORS.into_iter().rev().map(points).max_by_key(|&(_, count)| count).unwrap_or((' ', 0))
}

/// Whether nearly every line could be a point.
pub(super) fn is_table(head: &[u8]) -> bool {
    let lines = sample(head);
    let (separator, points) = separator_of(&lines);
    let begins_with_number = |line: &str| split(line, separator).first().is_some_and(|cell| number(cell).is_some());
    points >= 3
        && points + 3 >= lines.len()
        && lines.iter().filter(|(_, line)| begins_with_number(line)).count() >= points
}

impl Start {
    pub fn of(bytes: &[u8], warnings: &Warnings) -> Result<Self, Error> {
        let lines = sample(bytes);
        let (separator, _) = separator_of(&lines);
        let rows = lines.iter().map(|(_, line)| trimmed(line)).filter(|line| numbers_in(line, separator) >= 3);
        let rows: Vec<_> = rows.map(|line| split(line, separator)).collect();
        // A title may have three numbers too, among its words.
        let usual = rows.get(rows.len() / 2).map(|row| row.iter().position(|cell| number(cell).is_some()).unwrap_or(0));
        let is_point = |line: &str| {
            let cells = split(line, separator);
            let from_first = cells.iter().skip(usual.unwrap_or(0)).take(3);
            numbers_in(line, separator) >= 3
                && (separator != ' ' || from_first.filter(|cell| number(cell).is_some()).count() >= 2)
        };
        let first = lines.iter().position(|(_, line)| is_point(trimmed(line)));
        let first = first.ok_or_else(|| {
            Error::new("there is no row with the three numbers of a point, written without thousands separators")
        })?;
        let rows = &rows[lines[..first].iter().filter(|(_, line)| numbers_in(trimmed(line), separator) >= 3).count()..];
        let has_mark = |mark: char| rows.iter().flatten().any(|cell| cell.contains(mark) && number(cell).is_some());
        if has_mark('.') && has_mark(',') {
            return Err(Error::new(
                "the table has both points and commas in its numbers, so one may separate thousands",
            ));
        }
        let mut notes: Vec<_> = lines[..first].iter().map(|(_, line)| trimmed(line).to_owned()).collect();
        let count_line = notes.iter().rposition(|line| line.parse::<usize>().is_ok());
        let promised = count_line.and_then(|line| notes.remove(line).parse().ok());
        let width = width_of(rows, separator);
        limits::FIELDS.check(width)?;
        let names_in = |line: &str| -> Vec<String> {
            split(line.trim_start_matches(['/', '#', ' ']), separator)
                .into_iter()
                .map(|name| name.replace("\"\"", "\""))
                .collect()
        };
        let is_header = |line: &String| {
            let names = names_in(line);
            let is_same_width = names.len() == width || (separator != ' ' && names.len() > width);
            // A title or a comment may have as many words by chance.
            is_same_width && (separator != ' ' || names.iter().any(|name| named(name).is_some()))
        };
        let header = notes.iter().rposition(is_header).map(|line| notes.remove(line));
        let names = header.as_deref().map_or(Vec::new(), names_in);
        let cells = Cells(rows);
        let columns = cells.meanings(width.max(names.len()), &names, warnings)?;
        let color_columns = (0..columns.len()).filter(|&column| matches!(columns[column], Some(Meaning::Color(_))));
        let colors: Vec<_> = color_columns.flat_map(|column| cells.numbers(column)).collect();
        let layout = Layout {
            has_decimal_commas: has_mark(','),
            is_pts: promised.is_some(),
            texts: Default::default(),
            full_color: FullColor::BYTES,
            separator,
            notes,
            header,
            columns,
        };
        Ok(Self {
            has_whole_colors: colors.iter().all(|value| value.fract() == 0.0)
                && colors.iter().any(|&value| value > 2.0),
            bytes_per_row: lines[first..].iter().map(|(_, line)| line.len() + 1).sum::<usize>() / (lines.len() - first),
            body: lines[first].0,
            layout,
            promised,
        })
    }
}

/// The number of cells that most rows have. Between spaces, the words at a row's end are one cell.
fn width_of(rows: &[Vec<&str>], separator: char) -> usize {
    let numbers_end = |row: &Vec<&str>| row.iter().rposition(|cell| number(cell).is_some()).map_or(0, |last| last + 1);
    let mut widths: Vec<_> =
        rows.iter().map(|row| if separator == ' ' { numbers_end(row) } else { row.len() }).collect();
    widths.sort_unstable();
    let width = widths.get(widths.len() / 2).copied().unwrap_or(3);
    width
        + usize::from(
            separator == ' ' && rows.iter().any(|row| row.get(width).is_some_and(|cell| number(cell).is_none())),
        )
}

/// What a column is, going by a header's word for it. A unit after that doesn't matter.
fn named(name: &str) -> Option<Meaning> {
    let lower = name.to_lowercase();
    let word = lower.split(['(', '[']).next().unwrap_or_default().replace(['_', ' ', '.'], "");
    let place = |names: [&[&str]; 3]| names.iter().position(|spellings| spellings.contains(&word.as_str()));
    let positions: [&[&str]; 3] = [
        &["x", "e", "east", "easting", "posx"],
        &["y", "n", "north", "northing", "posy"],
        &["z", "h", "elevation", "elev", "height", "altitude", "posz"],
    ];
    (place(positions).map(Meaning::Position))
        .or(place([&["r", "red", "rf"], &["g", "green", "gf"], &["b", "blue", "bf"]]).map(Meaning::Color))
        .or(place([&["nx", "normalx"], &["ny", "normaly"], &["nz", "normalz"]]).map(Meaning::Normal))
        .or((word == "alpha").then_some(Meaning::Color(3)))
}

/// The first rows.
struct Cells<'a>(&'a [Vec<&'a str>]);

impl Cells<'_> {
    fn numbers(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        self.0.iter().filter_map(move |row| number(row.get(column)?))
    }

    fn words(&self, column: usize) -> usize {
        let is_word = |cell: &&str| !cell.is_empty() && number(cell).is_none() && !is_spreadsheet_error(cell);
        self.0.iter().filter(|row| row.get(column).is_some_and(is_word)).count()
    }

    fn meanings(&self, width: usize, names: &[String], warnings: &Warnings) -> Result<Vec<Option<Meaning>>, Error> {
        let mut columns = vec![None; width];
        // One damaged number must not turn its column into text, and so move the others.
        let mut free: Vec<_> = (0..width).filter(|&column| self.numbers(column).count() > self.words(column)).collect();
        let kinds: [Triple; 3] = [Meaning::Position, Meaning::Color, Meaning::Normal];
        for kind in kinds {
            let find = |index| {
                // "Z" says more than "height" does.
                let fits = free
                    .iter()
                    .copied()
                    .filter(|&column| names.get(column).and_then(|name| named(name)) == Some(kind(index)));
                fits.min_by_key(|&column| !names[column].starts_with(['x', 'y', 'z', 'X', 'Y', 'Z']))
            };
            let mut found: Vec<_> = (0..4).map_while(find).collect();
            if found.len() < 3 && kind(0) == Meaning::Position(0) {
                let skipped = usize::from(free.len() > 3 && self.counts_rows(free[0], free[1]));
                if skipped > 0 {
                    warnings.add("the first column counts the rows, so the positions are read from the next three");
                }
                found = free.iter().copied().skip(skipped).take(3).collect();
            }
            for (index, &column) in found.iter().enumerate().filter(|_| found.len() >= 3) {
                columns[column] = Some(kind(index));
                free.retain(|&own| own != column);
            }
        }
        let last_axis = columns.iter().position(|own| *own == Some(Meaning::Position(2)));
        let last_axis = last_axis.ok_or_else(|| Error::new("the table has no three columns of numbers"))?;
        if names.is_empty() {
            self.guess(&free[free.partition_point(|&column| column < last_axis)..], &mut columns);
        }
        // A surveyor's codes may be numbers for a long while, and then words.
        let is_text =
            |name: &String| ["text", "code", "name", "description", "comment"].contains(&name.to_lowercase().as_str());
        for column in
            free.into_iter().filter(|&column| self.words(column) == 0 && !names.get(column).is_some_and(is_text))
        {
            let given = names.get(column).filter(|name| !name.is_empty()).cloned();
            let is_taken = |name: &str| columns.contains(&Some(Meaning::Field(name.into())));
            let name = unused_name(&given.unwrap_or(format!("column_{}", column + 1)), is_taken);
            columns[column].get_or_insert(Meaning::Field(name));
        }
        Ok(columns)
    }

    /// Surveyors number their points. In a grid the second column would stand still while the first counts.
    fn counts_rows(&self, column: usize, next: usize) -> bool {
        let steps =
            |column| self.numbers(column).zip(self.numbers(column).skip(1)).map(|(before, after)| after - before);
        self.0.len() >= 3
            && self.numbers(column).all(|value| value.fract() == 0.0)
            && steps(column).all(|step| step == 1.0)
            && self.numbers(next).any(|value| value.fract() != 0.0)
            && steps(next).any(|step| step != 0.0)
    }

    /// Scanners write an intensity, a colour and a normal after the position, each of them or not.
    fn guess(&self, mut rest: &[usize], columns: &mut [Option<Meaning>]) {
        let kind_of = |columns: &[Option<Meaning>], next: &[usize]| -> Option<Triple> {
            let &[a, b, c] = next.first_chunk()?;
            let mut vectors =
                self.numbers(a).zip(self.numbers(b)).zip(self.numbers(c)).map(|((x, y), z)| glam::dvec3(x, y, z));
            let all = |test: fn(glam::DVec3) -> bool| vectors.clone().all(test);
            let is_color = all(|own| own.min_element() >= 0.0)
                && (all(|own| own.max_element() <= 1.0)
                    || all(|own| own.fract() == glam::DVec3::ZERO && own.max_element() <= 65535.0));
            let is_normal = all(|own| own == glam::DVec3::ZERO || (own.length() - 1.0).abs() < 0.02)
                && vectors.any(|own| own != glam::DVec3::ZERO);
            let kinds: [(bool, Triple); 2] = [(is_normal, Meaning::Normal), (is_color, Meaning::Color)];
            kinds.into_iter().find(|(fits, kind)| *fits && !columns.contains(&Some(kind(0)))).map(|(_, kind)| kind)
        };
        let (intensity, count) = (Some(Meaning::Field("intensity".into())), rest.len());
        while let [first, after @ ..] = rest {
            let is_intensity = count % 3 == 1
                && rest.len() % 3 == 1
                && !columns.contains(&intensity)
                && (after.is_empty() || kind_of(columns, after).is_some());
            match kind_of(columns, rest).filter(|_| !is_intensity) {
                Some(kind) => {
                    (0..3).for_each(|index| columns[rest[index]] = Some(kind(index)));
                    rest = &rest[3..];
                }
                None => (columns[*first], rest) = (intensity.clone().filter(|_| is_intensity), after),
            }
        }
    }
}
