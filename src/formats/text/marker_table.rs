//! Named points as raypick exports them, surveys list them and spreadsheets save them.

use std::path::Path;

use glam::DVec3;

use super::cells::{SEPARATORS, split, without_unit};
use super::encoding;
use crate::formats::{Error, FileError, Located, text};

/// Each is drawn with its name, and listed.
const MOST_ROWS: usize = 100_000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MarkerRow {
    /// Empty if the table has none.
    pub label: String,
    /// The name of the node that it was on, likewise.
    pub node: String,
    pub point: DVec3,
}

#[derive(Clone, Copy)]
struct Columns {
    point: [usize; 3],
    label: Option<usize>,
    node: Option<usize>,
}

impl Columns {
    fn named_in(cells: &[&str]) -> Option<Self> {
        let names: Vec<String> = cells.iter().map(|cell| without_unit(&cell.to_lowercase())).collect();
        let place = |words: &[&str]| words.iter().find_map(|word| names.iter().position(|name| name == word));
        let point = [
            place(&["x", "east", "easting"])?,
            place(&["y", "north", "northing"])?,
            place(&["z", "height", "elevation"])?,
        ];
        let label = place(&["label", "name", "id", "marker", "landmark", "point"]);
        Some(Self { point, label, node: place(&["name"]).filter(|&name| Some(name) != label) })
    }

    /// Three numbers, with a label before or after them.
    fn guessed_from(cells: &[&str]) -> Option<Self> {
        let is_number = |place: &usize| cells.get(*place).and_then(|cell| text::number(cell.as_bytes())).is_some();
        let first = [1, 0].into_iter().find(|&first| (first..first + 3).all(|place| is_number(&place)))?;
        Some(Self { point: [first, first + 1, first + 2], label: Some(if first == 0 { 3 } else { 0 }), node: None })
    }

    fn read(&self, cells: &[&str]) -> Result<MarkerRow, Error> {
        let coordinate = |place: usize| {
            let cell = cells
                .get(place)
                .filter(|cell| !cell.is_empty())
                .ok_or_else(|| Error::new("a marker needs three numbers: x, y and z"))?;
            let number = text::number(cell.as_bytes()).filter(|number| number.abs() < 1e30);
            number.ok_or_else(|| Error::new(format!("{} is not a finite number", text::quoted(cell.as_bytes()))))
        };
        // The splitter has taken off the quotes around it, and the apostrophe that keeps a formula text.
        let words = |place: Option<usize>| {
            place.and_then(|place| cells.get(place)).map_or(String::new(), |cell| cell.replace("\"\"", "\""))
        };
        let [x, y, z] = self.point.map(coordinate);
        Ok(MarkerRow { label: words(self.label), node: words(self.node), point: DVec3::new(x?, y?, z?) })
    }
}

pub(crate) fn read_marker_table(path: &Path) -> Result<Vec<MarkerRow>, FileError> {
    parse(&encoding::decode(&crate::formats::read_whole(path)?).text()).map_err(|error| error.in_file(path))
}

fn parse(content: &str) -> Result<Vec<MarkerRow>, Error> {
    let lines: Vec<_> = text::lines(content.as_bytes())
        .map(|(start, line)| content[start..][..line.len()].trim_matches([' ', '\u{1A}', '\u{FEFF}']))
        .collect();
    // The first header, or the first row of numbers. What stands above it is a title.
    let start = |(at, line): (usize, &&str)| {
        let named = |&separator: &char| {
            Some((at + 1, separator, Columns::named_in(&split(line.trim_start_matches('#'), separator))?))
        };
        let guessed = |&separator: &char| Some((at, separator, Columns::guessed_from(&split(line, separator))?));
        // Several may fit one line, as in "x, y, z".
        let markers = |&(first, separator, columns): &(usize, char, Columns)| {
            lines[first..].iter().filter(|line| columns.read(&split(line, separator)).is_ok()).count()
        };
        let best = |ways: Vec<_>| ways.into_iter().rev().max_by_key(markers);
        best(SEPARATORS.iter().filter_map(named).collect())
            .or_else(|| best(SEPARATORS.iter().filter_map(guessed).collect()))
    };
    let (first, separator, columns) = lines
        .iter()
        .enumerate()
        .find_map(start)
        .ok_or_else(|| Error::new("there is no header with x, y and z, and no row of three numbers"))?;
    let mut rows = Vec::new();
    for (at, line) in lines.iter().enumerate().skip(first) {
        let cells = split(line, separator);
        // The markers of the hit log are named #1, #2 and so on, so such a row is a comment only if it is no marker.
        match columns.read(&cells) {
            // A row of units.
            Err(_) if at == first && !line.contains(|letter: char| letter.is_numeric()) => {}
            Err(_)
                if cells.iter().all(|cell| cell.is_empty())
                    || line.starts_with("# ")
                    || Columns::named_in(&cells).is_some() => {}
            row => rows.push(row.at(|| format!("line {}", at + 1))?),
        }
    }
    match rows.len() {
        0 => Err(Error::new("there is no marker under the header")),
        count if count > MOST_ROWS => {
            Err(Error::new(format!("it has {count} rows, and at most {MOST_ROWS} can be markers")))
        }
        _ => Ok(rows),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_marker() {
        for table in [
            "label,node,name,x,y,z\nTip,4,,0.5,-1,2\n",
            "Survey of the yard\r\n\r\nID;X [m];Y [m];Z [m];\r\nTip;0,5;-1;2;\r\n;;;;\r\n",
            "z\ty\tx\tname\n2\t-1\t0.5\tTip",
            "# points\nTip 0.5 -1 2\n# end",
            "label ,x ,y ,z \n,m,m,m\nTip,0.5,-1,2",
            "0.5, -1, 2, \"Tip\"",
        ] {
            let expected = MarkerRow { label: "Tip".into(), node: String::new(), point: DVec3::new(0.5, -1.0, 2.0) };
            assert_eq!(parse(table).map_err(|error| error.message), Ok(vec![expected]), "{table}");
        }
        assert_eq!(parse("name, x, y, z\nBase corner, 1, 2, 3").ok().unwrap()[0].label, "Base corner");
        let rows = parse("label,node,name,x,y,z\n#1,0,\"a, \"\"b\"\" c\",1,2,3\n'=2+2,0,Crate,1,2,3").ok().unwrap();
        assert_eq!([&rows[0].label, &rows[0].node, &rows[1].label], ["#1", "a, \"b\" c", "=2+2"]);
    }

    #[test]
    fn a_row_that_is_no_marker_is_named_by_its_line() {
        for (table, said) in [
            ("a,1,2,3\nb,1,two,3", "line 2: \"two\" is not a finite number"),
            ("x,y,z\n1,2,3\n\n1,2", "line 4: a marker needs three numbers"),
            ("x,y,z\n1,2,nan", "line 2: \"nan\" is not a finite number"),
            ("x,y,z", "there is no marker"),
            ("hello", "there is no header"),
        ] {
            let message = parse(table).err().unwrap().message;
            assert!(message.starts_with(said), "{message}");
        }
    }
}
