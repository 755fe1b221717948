//! Runs a script in a document.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{ASIDE, COPY, DROP, FROM, IMPORT, IMPORT_ANIMATIONS, SET_TEXTURE, STEP, Script, Statement};
use crate::document::{Document, Title};
use crate::formats::{self, OpenOptions, Progress};
use crate::scene::{Clip, Edit, Finding, FindingKind, ImageFile, Line, Names, Outcome, Place};

#[derive(Clone, Copy, Default)]
pub(crate) struct RunOptions {
    /// An edit that is refused becomes a finding, and the others are made all the same.
    pub keep_going: bool,
    /// For the files that the script names.
    pub open: OpenOptions,
    /// The document will be kept for recovery, which needs those files' bytes.
    pub keeps_bytes: bool,
}

struct Run<'a> {
    script: &'a Script,
    options: RunOptions,
    progress: &'a Progress,
    clips: FxHashMap<u64, Clip>,
    /// The label of the step that is under way.
    step: Option<&'a str>,
    /// Whether the script's steps become the document's.
    keeps_steps: bool,
}

impl Document {
    /// Adds the script's edits to the transaction, which the caller then commits or cancels. The error is the first
    /// refusal.
    pub(crate) fn run(
        &mut self,
        script: &Script,
        options: RunOptions,
        progress: &Progress,
    ) -> Result<Outcome, Finding> {
        let mut run = Run { script, options, progress, clips: FxHashMap::default(), step: None, keeps_steps: false };
        progress.begin("Applying");
        run.block(self, Names::starting_at(&self.scene), &script.statements, true)
    }

    /// Makes another document's steps in this one. Returns what could not be made, or `None` if it was cancelled.
    pub(crate) fn replay(&mut self, script: &Script, progress: &Progress) -> Option<Vec<Finding>> {
        let options = RunOptions { keep_going: true, keeps_bytes: true, ..RunOptions::default() };
        let mut run = Run { script, options, progress, clips: FxHashMap::default(), step: None, keeps_steps: true };
        progress.begin("Applying the edits to");
        let outcome = run.block(self, Names::starting_at(&self.scene), &script.statements, true).ok()?;
        self.commit(Title::Exact(run.step.unwrap_or_default()));
        Some(outcome.findings.into_iter().filter(|finding| finding.kind == FindingKind::Refused).collect())
    }
}

impl<'a> Run<'a> {
    fn block(
        &mut self,
        document: &mut Document,
        mut names: Names,
        statements: &'a [Statement],
        is_outermost: bool,
    ) -> Result<Outcome, Finding> {
        let mut outcome = Outcome::default();
        for (index, statement) in statements.iter().enumerate() {
            let fraction = if is_outermost { index as f64 / statements.len() as f64 } else { 0.0 };
            self.progress.advance(fraction).map_err(|error| self.refusal(statement, &error.message))?;
            if statement.line.verb == STEP {
                if self.keeps_steps && is_outermost {
                    document.commit(Title::Exact(self.step.unwrap_or_default()));
                }
                self.step = statement.line.values.first().and_then(Value::as_str);
                continue;
            }
            let done = match statement.line.verb.as_str() {
                ASIDE | FROM => self.side_block(document, &names, statement),
                _ => self.line(document, &mut names, &statement.line).map_err(|cause| self.refusal(statement, &cause)),
            };
            match done {
                Ok(more) => outcome.extend(more),
                Err(refusal) if self.options.keep_going && !self.progress.is_cancelled() => {
                    names.doubt(&document.scene, &statement.line.values);
                    outcome.findings.push(refusal);
                }
                Err(refusal) => return Err(refusal),
            }
        }
        Ok(outcome)
    }

    fn refusal(&self, statement: &Statement, cause: &str) -> Finding {
        let message = match (self.step, statement.number) {
            (Some(step), _) => format!("{step}: {cause}"),
            (None, Some(number)) => format!("line {number}: {:.40}: {cause}", statement.line.verb),
            (None, None) => cause.to_owned(),
        };
        Finding::new(FindingKind::Refused, statement.number.map_or(Place::File, Place::Line), message)
    }

    /// Only its clips and its refusals outlast it.
    fn side_block(&mut self, document: &Document, names: &Names, statement: &'a Statement) -> Result<Outcome, Finding> {
        let (mut side, names) = if statement.line.verb == ASIDE {
            (document.clone(), names.clone())
        } else {
            let file = statement.line.values.first().unwrap_or(&Value::Null);
            let other = self.open(file).map_err(|cause| self.refusal(statement, &cause))?;
            let names = Names::starting_at(&other.scene);
            (other, names)
        };
        let mut findings = self.block(&mut side, names, &statement.block, false)?.findings;
        findings.retain(|finding| finding.kind == FindingKind::Refused);
        Ok(Outcome { findings, ..Outcome::default() })
    }

    fn line(&mut self, document: &mut Document, names: &mut Names, line: &Line) -> Result<Outcome, String> {
        names.follow(&document.scene);
        let (mut odd, of_clip) =
            (Vec::new(), if line.verb == IMPORT_ANIMATIONS { Edit::ImportAnimations } else { Edit::Paste });
        let edit = match (line.verb.as_str(), &line.values[..]) {
            (IMPORT | IMPORT_ANIMATIONS, [file]) if !file.is_null() && !file.is_number() => {
                let other = self.open(file)?;
                let name = other.start.file.as_ref().map(|file| file.name.display().to_string()).unwrap_or_default();
                let in_file = |finding: &Finding| Finding::new(finding.kind, Place::File, format!("{name}: {finding}"));
                odd.extend(other.findings().iter().map(in_file));
                of_clip(other.file_as_clip())
            }
            (COPY, [Value::Number(number), nodes]) if let Some(number) = number.as_u64() => {
                self.clips.remove(&number);
                let nodes = Line::named_nodes(nodes, &document.scene, names).map_err(|error| error.to_string())?;
                self.clips.insert(number, document.copy(&nodes));
                return Ok(Outcome::default());
            }
            (SET_TEXTURE, [_, file]) => {
                line.edit(&document.scene, names, Some(&self.open_image(file)?.0)).map_err(|error| error.to_string())?
            }
            (DROP, [nodes]) => {
                let nodes = Line::named_nodes(nodes, &document.scene, names).map_err(|error| error.to_string())?;
                return document.drop_nodes(&nodes).map_err(|error| error.to_string());
            }
            (DROP, _) => return Err("it takes a node or a list of nodes".into()),
            (IMPORT | IMPORT_ANIMATIONS, values) if line.verb == IMPORT || !matches!(values, [Value::Number(_)]) => {
                return Err("it takes one path".into());
            }
            (COPY, _) => return Err("it takes a whole number and a list of nodes".into()),
            (_, values) => {
                let clip = values.first().and_then(Value::as_u64).and_then(|number| self.clips.get(&number));
                line.edit(&document.scene, names, clip).map_err(|error| error.to_string())?
            }
        };
        let mut outcome = document.try_push(&edit).map_err(|error| error.to_string())?;
        outcome.findings.extend(odd);
        Ok(outcome)
    }

    fn open(&self, reference: &Value) -> Result<Document, String> {
        if let Some(start) = self.script.file(reference) {
            return Ok(Document::starting_from(start.clone()));
        }
        let opened = match reference {
            Value::Null => return Ok(Document::default()),
            Value::String(path) => {
                let keep = if self.options.keeps_bytes { Document::from_loaded } else { Document::without_file_bytes };
                formats::open(&self.script.folder.join(Path::new(path)), self.options.open, self.progress).map(keep)
            }
            _ => written_out(reference).map(|(name, bytes)| Document::from_bytes(name, bytes))?,
        };
        opened.map_err(|error| error.to_string())
    }

    fn open_image(&self, reference: &Value) -> Result<ImageFile, String> {
        let opened = match (self.script.file(reference), reference) {
            (Some(start), _) => Ok(ImageFile::of(start.clone())),
            (_, Value::String(path)) => ImageFile::open(self.script.folder.join(Path::new(path))),
            _ => written_out(reference).map(|(name, bytes)| ImageFile::from_bytes(name, bytes))?,
        };
        opened.map_err(|error| error.to_string())
    }
}

/// The name and the content of a file that stands in the script itself.
fn written_out(reference: &Value) -> Result<(&str, Vec<u8>), String> {
    let file = reference["name"].as_str().zip(reference["data"].as_str());
    let (name, data) = file.ok_or_else(|| format!("{:.60} names no file", reference.to_string()))?;
    Ok((name, BASE64_STANDARD.decode(data).map_err(|error| format!("its data is damaged: {error}"))?))
}
