//! A script as text: a verb on each line, followed by JSON values.

use std::fmt::Write;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::{ASIDE, END, FROM, IMPORT, IMPORT_ANIMATIONS, SET_TEXTURE, STEP, Script, Statement};
use crate::formats::text::{self, printable};
use crate::scene::{Line, Stamp, Start};

const HEADER: &str = "raypick-script";
const VERSION: u64 = 1;
const DEEPEST_BLOCK: usize = 64;

/// `None` for a blank line or a comment.
fn parse_line(text: &str) -> Result<Option<Line>, String> {
    let text = text.trim();
    let (verb, mut rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    if verb.is_empty() || verb.starts_with('#') {
        return Ok(None);
    }
    let mut values = Vec::new();
    loop {
        rest = rest.trim_start();
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter();
        match stream.next().filter(|_| !rest.starts_with('#')) {
            Some(Ok(value)) => values.push(value),
            Some(Err(_)) => {
                return Err(format!("{rest:.40} is not JSON: text stands in double quotes, and a vector in brackets"));
            }
            None if verb == "set" && values.len() == 1 && rest.starts_with('#') => {
                return Err(format!("{rest:.40} begins a comment: a colour stands in double quotes"));
            }
            None => return Ok(Some(Line::new(verb, values))),
        }
        rest = &rest[stream.byte_offset()..];
    }
}

impl Script {
    pub fn parse(script: &str) -> Result<Self, String> {
        let lines = (1..)
            .zip(text::lines(script.as_bytes()))
            .map(|(number, (start, line))| (number, &script[start..][..line.len()]));
        let mut lines = lines.filter_map(|(number, text)| Some((number, parse_line(text).transpose()?)));
        let header = lines.next().and_then(|(_, line)| line.ok()).filter(|line| line.verb == HEADER);
        match header.and_then(|line| line.values.first()?.as_u64()) {
            Some(1..=VERSION) => {}
            Some(version @ 1..) => {
                return Err(format!("the script has version {version}, which is newer than this raypick knows"));
            }
            _ => return Err(format!("this is not an edit script, which begins with \"{HEADER} {VERSION}\"")),
        }
        let (mut statements, mut open) = (Vec::new(), Vec::new());
        for (number, line) in lines {
            let statement = Statement {
                number: Some(number),
                ..Statement::new(line.map_err(|cause| format!("line {number}: {cause}"))?)
            };
            match statement.line.verb.as_str() {
                ASIDE | FROM if open.len() == DEEPEST_BLOCK => {
                    return Err(format!("line {number}: blocks are nested too deeply"));
                }
                ASIDE | FROM => open.push((statement, std::mem::take(&mut statements))),
                END => {
                    let (head, outer) = open.pop().ok_or_else(|| format!("line {number}: there is no block to end"))?;
                    let block = std::mem::replace(&mut statements, outer);
                    statements.push(Statement { block, ..head });
                }
                _ => statements.push(statement),
            }
        }
        match open.pop() {
            Some((head, _)) => Err(format!("line {}: this block has no \"{END}\"", head.number.unwrap_or_default())),
            None => Ok(Self { statements, ..Self::default() }),
        }
    }

    /// With its steps, and its files by their numbers.
    pub(in crate::document) fn text(&self) -> String {
        self.text_of(&|line| Ok(spelled(line))).unwrap_or_default()
    }

    /// For a file in this folder.
    pub(super) fn exported(&self, folder: &Path) -> Result<String, String> {
        self.text_of(&|line| {
            let first = line.values.first().unwrap_or(&Value::Null);
            match (line.verb.as_str(), self.file(first)) {
                (STEP, _) => Ok(format!("\n# {}", printable(first.as_str().unwrap_or_default()))),
                (verb @ (IMPORT | IMPORT_ANIMATIONS | FROM), Some(start)) => {
                    Ok(spelled(&Line::new(verb, vec![file_reference(start, verb == FROM, folder)?])))
                }
                (SET_TEXTURE, _) if let Some(start) = line.values.get(1).and_then(|file| self.file(file)) => {
                    Ok(spelled(&Line::new(SET_TEXTURE, vec![first.clone(), file_reference(start, false, folder)?])))
                }
                _ => Ok(spelled(line)),
            }
        })
    }

    fn text_of(&self, spell: &dyn Fn(&Line) -> Result<String, String>) -> Result<String, String> {
        let mut text = format!("{HEADER} {VERSION}\n");
        write_block(&mut text, &self.statements, 0, spell).map(|()| text)
    }

    pub(super) fn file(&self, reference: &Value) -> Option<&std::sync::Arc<Start>> {
        self.files.get(usize::try_from(reference["file"].as_u64()?).ok()?)
    }
}

fn spelled(line: &Line) -> String {
    line.values.iter().fold(line.verb.clone(), |text, value| format!("{text} {}", text::json_line(value)))
}

fn write_block(
    text: &mut String,
    statements: &[Statement],
    depth: usize,
    spell: &dyn Fn(&Line) -> Result<String, String>,
) -> Result<(), String> {
    let indent = "  ".repeat(depth);
    for statement in statements {
        _ = writeln!(text, "{indent}{}", spell(&statement.line)?);
        if [ASIDE, FROM].contains(&statement.line.verb.as_str()) {
            write_block(text, &statement.block, depth + 1, spell)?;
            _ = writeln!(text, "{indent}{END}");
        }
    }
    Ok(())
}

/// Its path from the folder. A file that has none is written out, and with `must_be_as_read` one that has changed.
fn file_reference(start: &Start, must_be_as_read: bool, folder: &Path) -> Result<Value, String> {
    let Some(file) = &start.file else { return Ok(Value::Null) };
    let is_there = |(path, stamp): &&(std::path::PathBuf, _)| {
        !must_be_as_read || file.content.is_none() || Stamp::of(path) == *stamp
    };
    let Some((path, _)) = file.on_disk.as_ref().filter(is_there) else {
        let bytes = file.content.as_ref().map(|content| content.whole()).transpose();
        let data = BASE64_STANDARD.encode(bytes.map_err(|error| error.to_string())?.unwrap_or_default());
        return Ok(json!({"name": file.name.to_string_lossy(), "data": data}));
    };
    let real = path
        .parent()
        .and_then(|parent| parent.canonicalize().ok())
        .map_or(path.clone(), |parent| parent.join(&file.name));
    let relative = pathdiff::diff_paths(&real, folder).unwrap_or(real);
    let text = dunce::simplified(&relative)
        .to_str()
        .ok_or_else(|| format!("a script can't spell the path {}", relative.display()))?;
    Ok(json!(text.replace(std::path::MAIN_SEPARATOR, "/")))
}
