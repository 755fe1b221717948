//! Parsers for flags' values.

use glam::{DQuat, DVec2, DVec3};

use crate::geom::{Plane, Ray, Volume};
use crate::render::Background;

pub(super) fn number(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.abs() < 1e150)
        .ok_or_else(|| format!("\"{text}\" is not a finite number"))
}

fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let values = text.split(',').map(number).collect::<Result<Vec<_>, _>>()?;
    values.try_into().map_err(|_| format!("expected {N} numbers with commas between them"))
}

pub(super) fn distance(text: &str) -> Result<f64, String> {
    Some(number(text)?).filter(|&distance| distance >= 0.0).ok_or_else(|| "a distance must not be negative".into())
}

/// In bytes, from a number that may end in kB, MB or GB.
pub(super) fn bytes(text: &str) -> Result<usize, String> {
    let lower = text.trim().to_lowercase();
    let amount = lower.trim_end_matches('b');
    let unit = [('k', 1e3), ('m', 1e6), ('g', 1e9)]
        .into_iter()
        .find_map(|(letter, size)| Some((amount.strip_suffix(letter)?, size)));
    let (amount, unit) = unit.unwrap_or((amount, 1.0));
    distance(amount)
        .map(|amount| (amount * unit).round() as usize)
        .map_err(|_| format!("\"{text}\" is not a size such as 2500000 or 2.5MB"))
}

pub(super) fn rate(text: &str) -> Result<f64, String> {
    Some(number(text)?).filter(|&rate| rate >= 1e-6).ok_or_else(|| "a rate must be above zero".into())
}

pub(super) fn pixel(text: &str) -> Result<DVec2, String> {
    numbers(text).map(DVec2::from)
}

pub(super) fn vector(text: &str) -> Result<DVec3, String> {
    numbers(text).map(DVec3::from)
}

pub(super) fn ray(text: &str) -> Result<Ray, String> {
    let [x, y, z, direction @ ..] = numbers::<6>(text)?;
    Ray::new(DVec3::new(x, y, z), direction.into()).ok_or_else(|| "the direction must not be zero".into())
}

/// The ray from its first point, and its length.
pub(super) fn segment(text: &str) -> Result<(Ray, f64), String> {
    let [x, y, z, to @ ..] = numbers::<6>(text)?;
    Ok(Ray::between(DVec3::new(x, y, z), to.into()).ok_or("the two points must be apart")?)
}

pub(super) fn volume(text: &str) -> Result<Volume, String> {
    const FORMS: &str = "sphere:X,Y,Z,R, box:X,Y,Z,HALF_X,HALF_Y,HALF_Z or capsule:AX,AY,AZ,BX,BY,BZ,R";
    let (kind, values) = text.split_once(':').unwrap_or_default();
    let volume = match kind.trim().to_lowercase().as_str() {
        "sphere" => numbers(values).map(|[x, y, z, radius]| Volume::Sphere { center: [x, y, z].into(), radius }),
        "box" => numbers::<6>(values).map(|[x, y, z, half @ ..]| Volume::Box {
            center: [x, y, z].into(),
            half_size: half.into(),
            rotation: DQuat::IDENTITY,
        }),
        "capsule" => numbers::<7>(values)
            .map(|[x, y, z, to @ .., radius]| Volume::Capsule { ends: [[x, y, z].into(), to.into()], radius }),
        _ => Err(format!("\"{text}\" is no shape")),
    };
    let volume = volume.map_err(|cause| format!("{cause}: a shape is {FORMS}"))?;
    Ok(volume.check().map(|()| volume)?)
}

/// One plane, or the six sides of a box between two corners.
pub(super) fn planes(text: &str) -> Result<Vec<Plane>, String> {
    if text.split(',').count() == 4 {
        return plane(text).map(|plane| vec![plane]);
    }
    let corners = numbers::<6>(text).map_err(|cause| format!("{cause}, or 4 for a plane"))?;
    let (a, b) = (DVec3::from_slice(&corners), DVec3::from_slice(&corners[3..]));
    Ok(DVec3::AXES
        .into_iter()
        .flat_map(|axis| [Plane::through(a.min(b), 0.0 - axis), Plane::through(a.max(b), axis)])
        .collect())
}

pub(super) fn plane(text: &str) -> Result<Plane, String> {
    Some(Plane::from(numbers(text)?))
        .filter(|plane| plane.normal.try_normalize().is_some())
        .ok_or_else(|| "the normal must not be zero".into())
}

pub(super) fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.parse().ok().filter(|&pixels| pixels > 0);
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]))
        .ok_or_else(|| "expected a size such as 1280x800".into())
}

pub(super) fn direction(text: &str) -> Result<DVec3, String> {
    vector(text)?.try_normalize().ok_or_else(|| "a direction must not be zero".into())
}

/// The colour counts where the environment doesn't show, as in the unlit shadings.
pub(super) fn background(text: &str) -> Result<(Background, [u8; 4]), String> {
    match text {
        "environment" => Ok((Background::Environment, color("grey")?)),
        "blurred" => Ok((Background::Blurred, color("grey")?)),
        _ => Ok((Background::Plain, color(text)?)),
    }
}

/// sRGB with alpha.
fn color(text: &str) -> Result<[u8; 4], String> {
    let hex = text.strip_prefix('#').unwrap_or(text);
    let rgb = match text {
        "transparent" => return Ok([0; 4]),
        "black" => 0,
        "white" => 0xFF_FFFF,
        "grey" | "gray" => 0x50_5050,
        _ if hex.len() == 6 && hex.bytes().all(|digit| digit.is_ascii_hexdigit()) => {
            u32::from_str_radix(hex, 16).unwrap_or_default()
        }
        _ => {
            return Err(
                "expected transparent, black, white, grey, RRGGBB in hexadecimal, environment or blurred".into()
            );
        }
    };
    Ok((rgb << 8 | 0xFF).to_be_bytes())
}

/// One of `all`, by its name in lower case.
pub(super) fn choice<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl clap::builder::TypedValueParser<Value = T> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    let names = all.iter().map(|&choice| &*name(choice).to_lowercase().leak());
    PossibleValuesParser::new(names).try_map(move |text| {
        all.iter().copied().find(|&choice| name(choice).eq_ignore_ascii_case(&text)).ok_or("unknown")
    })
}
