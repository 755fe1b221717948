//! Changes in words, for the window and the command line alike.

use serde_json::Value;

use crate::analysis::{Change, ChangeKind};
use crate::editor::words::number;
use crate::scene::{Owner, Pointer};

/// In letters: a longer value is cut short.
const LONGEST: usize = 120;

fn spelled(value: &Value) -> String {
    let text = match value {
        Value::Null => "none".into(),
        Value::Number(own) if own.is_f64() => number(own.as_f64().unwrap_or_default(), 6),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().take(LONGEST).map(spelled)).join(", ")),
        Value::Object(members) => {
            let member = |(key, value): (&String, _)| format!("{}: {}", Value::from(key.as_str()), spelled(value));
            format!("{{{}}}", Vec::from_iter(members.iter().take(LONGEST).map(member)).join(", "))
        }
        other => other.to_string(),
    };
    if text.chars().count() > LONGEST { format!("{text:.LONGEST$}…") } else { text }
}

impl Change {
    pub fn sign(&self) -> char {
        match self.change {
            ChangeKind::Added => '+',
            ChangeKind::Removed => '-',
            ChangeKind::Changed => '~',
        }
    }

    /// Such as "node Wheel" or "material 3".
    pub fn subject_label(&self) -> String {
        match (self.subject, self.name.as_str()) {
            ((Owner::Root, _), _) => "the file".into(),
            ((owner, index), "") => format!("{} {index}", owner.word()),
            ((owner, _), name) => format!("{} {name}", owner.word()),
        }
    }

    /// Such as "translation: [3, 0, 0] → [3, 1, 0]", or "added".
    pub fn describe(&self) -> String {
        let pointer = Pointer::from(self.pointer.as_str());
        let path = pointer.split().map_or(&self.pointer[..], |(.., rest)| rest).trim_start_matches('/');
        let what = match (&self.old, &self.new, self.deviation) {
            (_, _, Some(deviation)) if self.parts == ["shape"] => {
                format!("another shape, up to {} away", number(deviation, 4))
            }
            (Some(old), Some(new), _) if old != new => format!("{} → {}", spelled(old), spelled(new)),
            (Some(same), Some(_), _) => format!("other {} in {}", self.parts.join(", "), spelled(same)),
            (Some(old), None, _) => format!("removed {}", spelled(old)),
            (None, Some(new), _) => format!("added {}", spelled(new)),
            _ if self.change == ChangeKind::Changed => format!("other {}", self.parts.join(", ")),
            _ if self.change == ChangeKind::Added => "added".into(),
            _ => "removed".into(),
        };
        if path.is_empty() { what } else { format!("{path}: {what}") }
    }
}
