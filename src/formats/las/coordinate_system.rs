//! The name and the unit of a scan's coordinate system, from its WKT or its GeoTIFF keys.

use super::envelope::{Envelope, text_of};

const OWNER: &str = "LASF_Projection";

pub(in crate::formats) struct CoordinateSystem {
    pub name: String,
    /// In metres. There is none if positions are angles, or if heights have another.
    pub unit: Option<f64>,
}

fn common_unit(across: Option<f64>, up: Option<f64>) -> Option<f64> {
    // Files mix the two feet, which differ by two parts in a million.
    across.filter(|across| up.is_none_or(|up| (up / across - 1.0).abs() < 1e-5))
}

impl CoordinateSystem {
    pub(super) fn of(envelope: &Envelope) -> Option<Self> {
        let from_wkt = envelope.record((OWNER, 2112)).and_then(|wkt| Self::from_wkt(&text_of(wkt)));
        from_wkt.or_else(|| {
            Self::from_keys(envelope.record((OWNER, 34735))?, envelope.record((OWNER, 34737)).unwrap_or_default())
        })
    }

    pub fn from_wkt(wkt: &str) -> Option<Self> {
        let name = wkt.split('"').nth(1)?.to_owned();
        let heights = ["VERT_CS", "VERTCS", "VERTCRS"].iter().find_map(|word| wkt.find(word));
        let (across, up) = wkt.split_at(heights.unwrap_or(wkt.len()));
        let last_length = |text: &str| {
            let mut units = text
                .rmatch_indices("UNIT[")
                .filter(|(at, _)| !["ANGLE", "SCALE"].iter().any(|kind| text[..*at].ends_with(kind)));
            let mut parts = text[units.next()?.0..].split([',', ']']);
            let is_angle = parts.next()?.to_lowercase().contains("deg");
            parts.next()?.trim().parse().ok().filter(|&metres: &f64| metres > 1e-9 && metres < 1e9 && !is_angle)
        };
        let has_lengths =
            ["PROJCS", "PROJCRS", "GEOCCS", "LOCAL_CS", "ENGCRS"].iter().any(|word| across.contains(word));
        Some(Self { name, unit: common_unit(last_length(across).filter(|_| has_lengths), last_length(up)) })
    }

    fn from_keys(directory: &[u8], texts: &[u8]) -> Option<Self> {
        let numbers: Vec<_> = directory.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
        // Each is its number, where its value is, how long that is, and the value or its start.
        let key = |wanted| numbers.as_chunks::<4>().0.iter().skip(1).find(|[number, ..]| *number == wanted).copied();
        let unit = |wanted| match key(wanted)?[3] {
            9001 => Some(1.0),
            9002 => Some(0.3048),
            9003 => Some(1200.0 / 3937.0),
            _ => None,
        };
        let citation = [3073, 1026, 2049].into_iter().find_map(|wanted| {
            let [.., length, start] = key(wanted)?.map(usize::from);
            Some(text_of(texts.get(start..start + length)?).split('|').next()?.to_owned())
                .filter(|text| !text.is_empty())
        });
        let code =
            [3072, 2048].into_iter().find_map(key).map(|[.., code]| code).filter(|code| (1..32767).contains(code));
        let name = match (citation, code) {
            (Some(citation), Some(code)) => format!("{citation} (EPSG:{code})"),
            (citation, code) => {
                citation.or(code.map(|code| format!("EPSG:{code}"))).or(unit(3076).map(|_| "unnamed".into()))?
            }
        };
        let is_geographic = key(1024).is_some_and(|[.., model]| model == 2);
        Some(Self { name, unit: common_unit(unit(3076).filter(|_| !is_geographic), unit(4099)) })
    }
}
