//! Numbers as people read and type them.

use glam::DVec3;

/// Each with the unit of the scene's file, if that has one.
impl super::Editor {
    pub fn length(&self, length: f64, digits: usize) -> String {
        self.scene().home.convention.with_unit(number(length, digits), 1)
    }

    pub fn area(&self, area: f64) -> String {
        self.scene().home.convention.with_unit(number(area, 6), 2)
    }

    pub fn volume(&self, volume: f64) -> String {
        self.scene().home.convention.with_unit(number(volume, 6), 3)
    }
}

/// At least `digits` significant digits, and of a large number enough decimals to tell survey points apart.
pub(crate) fn number(value: f64, digits: usize) -> String {
    let magnitude = value.abs().log10().floor();
    if value == 0.0 || !value.is_finite() {
        return (value + 0.0).to_string();
    }
    let trimmed = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    if !(-5.0..12.0).contains(&magnitude) {
        let text = format!("{value:.0$e}", digits - 1);
        return text
            .split_once('e')
            .map_or(text.clone(), |(mantissa, exponent)| format!("{}e{exponent}", trimmed(mantissa)));
    }
    trimmed(&format!("{value:.0$}", (digits as f64 - 1.0 - magnitude).max(digits.saturating_sub(3) as f64) as usize))
}

/// A typed number, or arithmetic such as `2*25.4`. A comma is a decimal mark.
pub(crate) fn evaluate(typed: &str) -> Option<f64> {
    // The parser goes one call deeper for each bracket.
    const LONGEST: usize = 200;
    let arithmetic = || {
        let plain = typed.replace(',', ".").replace('\u{2212}', "-").replace('×', "*").replace('÷', "/");
        exmex::eval_str(&plain).ok()
    };
    let number = crate::formats::text::number(typed.trim().as_bytes());
    number.or_else(|| (typed.len() <= LONGEST).then(arithmetic).flatten()).filter(|number| number.abs() < 1e100)
}

/// Rounding noise beside much larger components shows as zero.
pub(crate) fn vector(value: DVec3, digits: usize) -> String {
    let noise = value.abs().max_element() * 1e-13;
    value.to_array().map(|part| number(if part.abs() < noise { 0.0 } else { part }, digits)).join(", ")
}

/// For a point that was worked out from vertices, without what f32 has left of a zero.
pub(crate) fn place_on_mesh(point: DVec3, digits: usize) -> String {
    let noise = (point.length() * 1e-6).min(1e-4);
    vector(point.map(|along| if along.abs() < noise { 0.0 } else { along }), digits)
}

/// A share that is not none is never shown as 0%, nor one short of all as 100%.
pub(crate) fn percent(share: f64) -> String {
    match share * 100.0 {
        0.0 => "0%".into(),
        ..0.1 => "<0.1%".into(),
        percent if !(9.95..99.5).contains(&percent) && share < 1.0 => format!("{:.1}%", percent.min(99.9)),
        percent => format!("{percent:.0}%"),
    }
}

/// With commas between the thousands.
pub(crate) fn count(amount: usize) -> String {
    if amount < 1000 { amount.to_string() } else { format!("{},{:03}", count(amount / 1000), amount % 1000) }
}

/// Such as "1 node" or "2,000 nodes".
pub(crate) fn counted(amount: usize, one: &str, many: &str) -> String {
    format!("{} {}", count(amount), if amount == 1 { one } else { many })
}

/// As `#RRGGBB`, from that or from CSS's short form, with or without the sign.
pub(crate) fn hex_color(typed: &str) -> Option<String> {
    let digits = typed.trim().trim_start_matches('#').to_uppercase();
    let repeats = match digits.len() {
        3 => 2,
        6 => 1,
        _ => return None,
    };
    let whole = digits.chars().flat_map(|digit| std::iter::repeat_n(digit, repeats));
    digits.chars().all(|digit| digit.is_ascii_hexdigit()).then(|| std::iter::once('#').chain(whole).collect())
}

/// Such as "1.25 MB", in powers of ten.
pub(crate) fn bytes(amount: usize) -> String {
    let (unit, size) = [("GB", 1e9), ("MB", 1e6), ("kB", 1e3)]
        .into_iter()
        .find(|&(_, size)| amount as f64 >= size * 0.9995)
        .unwrap_or(("B", 1.0));
    format!("{} {unit}", number(amount as f64 / size, 3))
}

/// In the largest unit that fits.
pub(crate) fn duration(time: std::time::Duration) -> String {
    let units = [(86_400.0, "days"), (3600.0, "h"), (60.0, "min"), (1.0, "s"), (1e-3, "ms")];
    let (size, name) = units.into_iter().find(|(size, _)| time.as_secs_f64() >= *size).unwrap_or((1e-6, "µs"));
    format!("{} {name}", number(time.as_secs_f64() / size, 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_is_worked_out_and_anything_else_is_no_number() {
        for (typed, value) in [
            ("2*25.4", 50.8),
            (" 1,5 + 1", 2.5),
            ("-(3-1)/4", -0.5),
            ("1e3", 1000.0),
            ("8-2-1", 5.0),
            ("8/2/2", 2.0),
            (".5*-2", -1.0),
            ("1-2+3", 2.0),
            ("8/2*2", 8.0),
        ] {
            assert_eq!(evaluate(typed), Some(value), "{typed}");
        }
        for typed in ["", "5m", "1/0", "2*", "x", "(", "nan", "1 2", "-", "*"] {
            assert_eq!(evaluate(typed), None, "{typed}");
        }
        let (random, signs) = (&mut fastrand::Rng::with_seed(1), Vec::from_iter("12.+-*/() e^,é{}".chars()));
        for _ in 0..20_000 {
            let typed: String = (0..random.usize(..7)).filter_map(|_| random.choice(&signs)).collect();
            assert!(evaluate(&typed).is_none_or(f64::is_finite), "{typed}");
        }
    }

    #[test]
    fn numbers_keep_the_digits_that_matter() {
        let shown = [4.0, -0.0, 0.123456, 4649776.1, 1.5e-7, 100.0].map(|value| number(value, 5));
        assert_eq!(shown, ["4", "0", "0.12346", "4649776.1", "1.5e-7", "100"]);
        assert_eq!(count(1_002_000), "1,002,000");
        assert_eq!(
            [0.0, 1e-5, 0.0123, 0.456, 0.99999, 1.0].map(percent),
            ["0%", "<0.1%", "1.2%", "46%", "99.9%", "100%"]
        );
    }
}
