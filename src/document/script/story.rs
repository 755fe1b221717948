//! From a document's history to a script. Each paste is led up to by the lines that copy its nodes.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::{ASIDE, COPY, FROM, IMPORT, PASTE, SET_TEXTURE, STEP, Script, Statement};
use crate::document::{Document, History};
use crate::scene::{ClipRecord, Journal, Line, Start};

/// How a document came to be as it is. It is cheap to take, and holds none of its scenes but the first.
#[derive(Clone)]
pub(crate) struct Story {
    pub(in crate::document) start: Arc<Start>,
    journal: Journal,
    history: History,
}

impl Document {
    /// Without an open transaction.
    pub(crate) fn story(&self) -> Story {
        let mut journal = self.journal.clone();
        journal.truncate(self.history.lines_of(self.history.done()));
        Story { start: self.start.clone(), journal, history: self.history.clone() }
    }
}

type Clips<'a> = Vec<&'a Arc<ClipRecord>>;

impl Story {
    /// Differs between any two states of any documents that have steps.
    pub fn version(&self) -> Option<u64> {
        self.history.latest().map(|step| step.id)
    }

    /// The steps that are done, but for the first so many.
    pub fn script(&self, skipped: usize) -> Script {
        let first = self.history.lines_of(skipped);
        let (mut clips, mut writer) = (Vec::new(), Writer::default());
        collect_clips(&self.journal, first, &mut FxHashSet::default(), &mut clips);
        writer.numbers = clips.iter().map(|clip| Arc::as_ptr(clip)).zip(1..).collect();
        let own = take_from(&mut clips, |clip| Arc::ptr_eq(&clip.start, &self.start));
        let mut statements = Vec::new();
        while let Some(start) = clips.first().map(|clip| clip.start.clone()) {
            let block = writer.branch(take_from(&mut clips, |clip| Arc::ptr_eq(&clip.start, &start)), 0);
            let file = if start.file.is_some() { writer.file(&start) } else { Value::Null };
            statements.push(Statement { block, ..Statement::new(Line::new(FROM, vec![file])) });
        }
        let steps = (skipped..self.history.done())
            .map(|index| (self.history.lines_of(index), &*self.history.step(index).label));
        statements.extend(writer.block(&self.journal, first, own, &steps.collect()));
        Script { statements, files: writer.files, ..Script::default() }
    }
}

/// The clips that the lines paste. Each comes after those that were pasted on the way to it.
fn collect_clips<'a>(
    journal: &'a Journal,
    first: usize,
    seen: &mut FxHashSet<*const ClipRecord>,
    clips: &mut Clips<'a>,
) {
    for clip in journal.iter().skip(first).filter_map(|line| line.clip.as_ref()) {
        if clip.nodes.is_some() && seen.insert(Arc::as_ptr(clip)) {
            collect_clips(&clip.journal, first, seen, clips);
            clips.push(clip);
        }
    }
}

fn take_from<'a>(clips: &mut Clips<'a>, is_wanted: impl Fn(&ClipRecord) -> bool) -> Clips<'a> {
    clips.extract_if(.., |clip| is_wanted(clip)).collect()
}

/// How many lines the two have in common before they part.
fn shared_lines(a: &Journal, b: &Journal) -> usize {
    a.iter().zip(b.iter()).take_while(|(a, b)| Arc::ptr_eq(a, b)).count()
}

#[derive(Default)]
struct Writer {
    numbers: FxHashMap<*const ClipRecord, usize>,
    files: Vec<Arc<Start>>,
}

impl Writer {
    fn file(&mut self, start: &Arc<Start>) -> Value {
        let known = self.files.iter().position(|known| Arc::ptr_eq(known, start));
        if known.is_none() {
            self.files.push(start.clone());
        }
        json!({"file": known.unwrap_or(self.files.len() - 1)})
    }

    /// The lines that lead on from `first` to all these clips.
    fn branch(&mut self, clips: Clips, first: usize) -> Vec<Statement> {
        let longest = clips.iter().map(|clip| clip.journal.clone()).max_by_key(Journal::len).unwrap_or_default();
        self.block(&longest, first, clips, &BTreeMap::new())
    }

    /// The journal's lines from `first` on, with each clip copied where its own journal leaves this one.
    fn block(
        &mut self,
        journal: &Journal,
        first: usize,
        clips: Clips,
        steps: &BTreeMap<usize, &str>,
    ) -> Vec<Statement> {
        let mut leaving = BTreeMap::<usize, Clips>::new();
        for clip in clips {
            leaving.entry(shared_lines(journal, &clip.journal).max(first)).or_default().push(clip);
        }
        let mut statements = Vec::new();
        for place in first..=journal.len() {
            if let Some(label) = steps.get(&place) {
                statements.push(Statement::new(Line::new(STEP, vec![json!(label)])));
            }
            let mut clips = leaving.remove(&place).unwrap_or_default();
            for clip in take_from(&mut clips, |clip| clip.journal.len() <= place) {
                let values = vec![json!(self.numbers[&Arc::as_ptr(clip)]), json!(clip.nodes)];
                statements.push(Statement::new(Line::new(COPY, values)));
            }
            // The others were copied after steps that were then undone.
            while let Some(next) = clips.first().map(|clip| clip.journal[place].clone()) {
                let block = self.branch(take_from(&mut clips, |clip| Arc::ptr_eq(&clip.journal[place], &next)), place);
                statements.push(Statement { block, ..Statement::new(Line::new(ASIDE, Vec::new())) });
            }
            statements.extend(journal.get(place).map(|line| Statement::new(self.spelled(line))));
        }
        statements
    }

    fn spelled(&mut self, line: &Line) -> Line {
        match &line.clip {
            Some(clip) if line.verb == SET_TEXTURE => {
                Line::new(SET_TEXTURE, vec![line.values[0].clone(), self.file(&clip.start)])
            }
            Some(clip) if clip.nodes.is_none() => {
                Line::new(if line.verb == PASTE { IMPORT } else { &line.verb }, vec![self.file(&clip.start)])
            }
            Some(clip) => {
                let number = json!(self.numbers.get(&Arc::as_ptr(clip)));
                Line::new(&line.verb, std::iter::once(number).chain(line.values.iter().skip(1).cloned()).collect())
            }
            None => line.clone(),
        }
    }
}
