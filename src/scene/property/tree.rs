//! Reading and changing JSON by a list of keys, as a pointer gives them.

use serde_json::{Map, Value};

pub(crate) fn at<'a>(json: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().try_fold(json, |value, key| match value {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        _ => value.get(key),
    })
}

fn at_mut<'a>(json: &'a mut Value, keys: &[&str]) -> Option<&'a mut Value> {
    keys.iter().try_fold(json, |value, key| match value {
        Value::Array(items) => items.get_mut(key.parse::<usize>().ok()?),
        _ => value.get_mut(key),
    })
}

/// Makes the objects on the way. `-`, or the index after the last, appends to a list.
pub(crate) fn put(json: &mut Value, keys: &[&str], value: Value) -> Result<(), String> {
    let Some((&key, rest)) = keys.split_first() else {
        *json = value;
        return Ok(());
    };
    if json.is_null() {
        *json = if key == "-" { Value::Array(Vec::new()) } else { Value::Object(Map::new()) };
    }
    match json {
        Value::Object(members) => put(members.entry(key).or_insert(Value::Null), rest, value),
        Value::Array(items) => {
            let index = if key == "-" { Some(items.len()) } else { key.parse().ok() };
            let count = items.len();
            let index = index.filter(|&index| index <= count);
            let index = index.ok_or_else(|| format!("\"{key}\" is no place in a list of {count}, counted from 0"))?;
            items.resize(count.max(index + 1), Value::Null);
            put(&mut items[index], rest, value)
        }
        plain => Err(format!("{:.40} is neither an object nor a list, so it can't hold \"{key}\"", plain.to_string())),
    }
}

/// Returns whether it was there.
pub(crate) fn remove(json: &mut Value, keys: &[&str]) -> bool {
    let Some((key, above)) = keys.split_last() else { return false };
    match at_mut(json, above) {
        Some(Value::Object(members)) => members.shift_remove(*key).is_some(),
        Some(Value::Array(items)) => {
            key.parse().ok().filter(|&index: &usize| index < items.len()).map(|index| items.remove(index)).is_some()
        }
        _ => false,
    }
}

pub(crate) fn remove_if_empty(json: &mut Value, keys: &[&str]) -> bool {
    at(json, keys).and_then(Value::as_object).is_some_and(Map::is_empty) && remove(json, keys)
}

/// Makes in `json` the changes that lead from the object `old` to `new`. Whatever else it holds stays.
pub(crate) fn patch(json: &mut Value, old: &Value, new: &Value) {
    if !json.is_object() {
        *json = Value::Object(Map::new());
    }
    for (key, was) in old.as_object().into_iter().flatten().filter(|(key, _)| new.get(key).is_none()) {
        match json.get_mut(key) {
            Some(member) if was.is_object() => {
                patch(member, was, &Value::Null);
                remove_if_empty(json, &[key]);
            }
            _ => _ = remove(json, &[key]),
        }
    }
    for (key, is) in new.as_object().into_iter().flatten().filter(|(key, is)| old.get(key) != Some(is)) {
        if is.is_object() {
            patch(&mut json[key], &old[key], is);
        } else {
            json[key] = is.clone();
        }
    }
}

/// In materials and their extensions, a member whose name ends in "Texture" names a texture.
pub(crate) fn map_textures(material: &mut Value, map: &mut dyn FnMut(usize) -> usize) {
    for (key, member) in material.as_object_mut().into_iter().flatten().filter(|(key, _)| *key != "extras") {
        let Some(index) = member.get_mut("index").filter(|_| key.ends_with("Texture")) else {
            map_textures(member, map);
            continue;
        };
        let Some(old) = texture_index(index) else { continue };
        let new = map(old);
        if new != old {
            *index = new.into();
        }
    }
}

/// The slots that [`map_textures`] visits: the path of each, and its texture.
pub(crate) fn texture_slots(material: &Value) -> Vec<(String, usize)> {
    let mut slots = Vec::new();
    for (key, member) in material.as_object().into_iter().flatten().filter(|(key, _)| *key != "extras") {
        match member.get("index").filter(|_| key.ends_with("Texture")) {
            Some(index) => slots.extend(texture_index(index).map(|index| (key.clone(), index))),
            None => {
                slots.extend(texture_slots(member).into_iter().map(|(path, index)| (format!("{key}/{path}"), index)))
            }
        }
    }
    slots
}

fn texture_index(index: &Value) -> Option<usize> {
    index.as_f64().filter(|index| index.fract() == 0.0 && (0.0..4e9).contains(index)).map(|index| index as usize)
}
