//! Changing bytes mostly breaks JSON's syntax, and never reaches what reads it. This changes its values.

use serde_json::{Value, json};

/// A libFuzzer mutator: `data[..size]` is the input, and the new size is returned.
pub fn mutate_json(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = fastrand::Rng::with_seed(seed.into());
    if let (true, Ok(mut root)) = (random.bool(), serde_json::from_slice::<Value>(&data[..size])) {
        let stranger = somewhere_in(&mut root, &mut random).clone();
        let odd = [json!(null), json!([]), json!({}), json!(""), json!(-1), json!(1e38), json!(u32::MAX), stranger];
        let place = somewhere_in(&mut root, &mut random);
        *place = match place.as_u64() {
            Some(number) if random.bool() => json!(number.saturating_add_signed(random.i64(-4..=4))),
            _ => odd[random.usize(..odd.len())].clone(),
        };
        let text = root.to_string();
        if text.len() <= max_size {
            data[..text.len()].copy_from_slice(text.as_bytes());
            return text.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
}

fn somewhere_in<'a>(value: &'a mut Value, random: &mut fastrand::Rng) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|members| members.len())).unwrap_or(0);
    if count == 0 || random.u8(..10) == 0 {
        return value;
    }
    let child = match value {
        Value::Object(members) => members.values_mut().nth(random.usize(..count)),
        items => items.get_mut(random.usize(..count)),
    };
    somewhere_in(child.expect("it has that many"), random)
}
