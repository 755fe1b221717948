//! A line of a table as its cells, for the tables of rays, markers and points.

/// In the order in which they are preferred: the first three leave the comma free to be a decimal mark.
pub(crate) const SEPARATORS: [char; 5] = [';', '\t', '|', ' ', ','];

/// A space stands for any run of white space.
pub(crate) fn split(line: &str, separator: char) -> Vec<&str> {
    let (mut in_quotes, mut at_start) = (false, true);
    let splits = |letter: char| {
        // A quote inside a cell, as in 5" pipe, opens nothing. A doubled one closes and opens again.
        if letter == '"' && (in_quotes || at_start) {
            in_quotes = !in_quotes;
            at_start = true;
            return false;
        }
        let splits = !in_quotes && (letter == separator || (separator == ' ' && letter.is_whitespace()));
        at_start = splits || (at_start && letter == ' ');
        splits
    };
    let padding = |letter: char| letter.is_whitespace() || matches!(letter, '"' | '\'' | ',');
    let cells = line.split(splits).filter(|cell| separator != ' ' || !cell.trim_matches(',').is_empty());
    cells
        .map(|cell| cell.trim_end_matches(padding).trim_start_matches(|letter| letter != ',' && padding(letter)))
        .collect()
}

/// How many cells there are up to the last that is not empty.
pub(crate) fn filled_length(cells: &[&str]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// Such as `#DIV/0!`, `#NAME?` or `#N/A`, which must not pass for a comment or a title.
pub(crate) fn is_spreadsheet_error(cell: &str) -> bool {
    let is_code = |code: &str| code.ends_with(['!', '?']) && !code.contains(|c: char| c.is_lowercase() || c == ' ');
    cell.strip_prefix('#').is_some_and(|code| is_code(code) || ["N/A", "NV", "N/D", "N/B"].contains(&code))
}

/// The letters and digits of a column's name, up to a unit in brackets.
pub(crate) fn without_unit(name: &str) -> String {
    name.chars().take_while(|letter| !"([".contains(*letter)).filter(|letter| letter.is_alphanumeric()).collect()
}
