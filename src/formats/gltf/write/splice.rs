//! Writes changed JSON into the original text, so that all else keeps its spelling, order and layout.

use std::collections::HashMap;

use serde_json::value::RawValue;
use serde_json::{Result, Value};

/// `text` is what `old` was parsed from.
pub(super) fn splice(text: &[u8], old: &Value, new: &Value) -> Result<Vec<u8>> {
    let root = serde_json::from_slice::<&RawValue>(text)?.get();
    let start = root.as_ptr().addr() - text.as_ptr().addr();
    let mut out = text[..start].to_vec();
    write_value(root, old, new, &mut out)?;
    out.extend(&text[start + root.len()..]);
    Ok(out)
}

/// Numbers and strings keep their spelling, which writing the values anew would not.
pub(super) fn without_spaces(mut text: Vec<u8>) -> Vec<u8> {
    let (mut is_in_string, mut is_escaped) = (false, false);
    text.retain(|&byte| {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_in_string || !byte.is_ascii_whitespace()
    });
    text
}

/// One member or item in the original text.
struct Entry<'a> {
    /// What stands between the comma or bracket before it and its value: spaces, and a member's key.
    lead: &'a str,
    value: &'a str,
}

/// A new entry: its key, its value, and the old entry that it continues, with that one's value.
type Planned<'a> = (Option<&'a str>, &'a Value, Option<(usize, &'a Value)>);

fn write_value(text: &str, old: &Value, new: &Value, out: &mut Vec<u8>) -> Result<()> {
    if old == new {
        out.extend(text.as_bytes());
        return Ok(());
    }
    let (values, plan): (Vec<&str>, Vec<Planned>) = match (old, new) {
        (Value::Object(old), Value::Object(new)) if !old.is_empty() => {
            let raw: HashMap<String, &RawValue> = serde_json::from_str(text)?;
            let mut values: Vec<_> = raw.values().map(|value| value.get()).collect();
            values.sort_by_key(|value| value.as_ptr());
            let place = |key: &String| {
                Some((values.partition_point(|value| value.as_ptr() < raw[key].get().as_ptr()), old.get(key)?))
            };
            let plan = new
                .iter()
                .map(|(key, value)| (Some(key.as_str()), value, old.contains_key(key).then(|| place(key)).flatten()))
                .collect();
            (values, plan)
        }
        (Value::Array(old), Value::Array(new)) if !old.is_empty() => {
            let (mut next, mut spare) = (0, old.len().saturating_sub(new.len()));
            let continued = |value| {
                // Where items were removed, the match is a little further on.
                let skipped =
                    old[next.min(old.len())..].iter().take(spare.min(64) + 1).position(|old| old == value).unwrap_or(0);
                next += skipped + 1;
                spare -= skipped;
                (None, value, old.get(next - 1).map(|old| (next - 1, old)))
            };
            (
                serde_json::from_str::<Vec<&RawValue>>(text)?.iter().map(|value| value.get()).collect(),
                new.iter().map(continued).collect(),
            )
        }
        _ => return serde_json::to_writer(out, new),
    };
    let mut end = 0;
    let entry = |value| {
        let start = str::as_ptr(value).addr() - text.as_ptr().addr();
        let gap = text[std::mem::replace(&mut end, start + value.len())..start].trim_start();
        Entry { lead: &gap[1..], value }
    };
    let entries: Vec<_> = values.into_iter().map(entry).collect();
    // A key that stands twice leaves its first value inside a lead, which can't be copied piece by piece.
    if entries.iter().any(|entry| entry.lead.matches("\":").count() > 1 || entry.lead.matches('"').count() > 2) {
        return serde_json::to_writer(out, new);
    }
    let last_lead = entries.last().map_or("", |entry| entry.lead);
    let indent = &last_lead[..last_lead.len() - last_lead.trim_start().len()];
    out.push(text.as_bytes()[0]);
    for (position, (key, value, continued)) in plan.into_iter().enumerate() {
        out.extend((position > 0).then_some(b','));
        if let Some((index, old)) = continued {
            out.extend(entries[index].lead.as_bytes());
            write_value(entries[index].value, old, value, out)?;
            continue;
        }
        out.extend(indent.as_bytes());
        if let Some(key) = key {
            serde_json::to_writer(&mut *out, key)?;
            out.extend(if indent.is_empty() { ":" } else { ": " }.as_bytes());
        }
        serde_json::to_writer(&mut *out, value)?;
    }
    out.extend(&text.as_bytes()[end..]);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::gltf::json::Json;

    #[test]
    fn untouched_text_keeps_its_spelling() {
        let text = "\n{ \"a\" : [1.50, 1E2,\n  {\"n\": \"\\u00e9\", \"gone\": 1} ],\n  \"big\": 123456789012345678901234567890 }\n";
        let old: Value = serde_json::from_str(text).unwrap();
        let mut new = old.clone();
        new["a"][2].remove_at(&["gone"]);
        new["a"][2]["x"] = 2.into();
        new["a"].items().remove(0);
        let expected =
            "\n{ \"a\" : [ 1E2,\n  {\"n\": \"\\u00e9\", \"x\": 2} ],\n  \"big\": 123456789012345678901234567890 }\n";
        assert_eq!(String::from_utf8(splice(text.as_bytes(), &old, &new).unwrap()).unwrap(), expected);
    }
}
