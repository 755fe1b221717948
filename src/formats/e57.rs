//! E57, which is only read. Each scan is a node in its pose.

use std::io::{Read, Seek};
use std::sync::Arc;

use e57::{E57Reader, PointCloud, Record, RecordDataType, RecordName, RecordValue};
use glam::{DQuat, DVec3};
use serde_json::{Map, json};

use super::detect::Certainty;
use super::las::CoordinateSystem;
use super::table::Sign;
use super::text::xml::Xml;
use super::vertices::{FullColor, Meaning, Places, Positions, Vertices, unused_name};
use super::{Error, Located, Reading, limits};
use crate::scene::{
    FileContent, Home, MeshData, Model, Node, Properties, Scalar, Scale, SceneData, Transform, contain_panic,
};

pub(super) const SIGNS: &[Sign] = &[(Certainty::Certain, |sample| sample.file.starts_with(b"ASTM-E57"))];

/// In metres: finer than any scanner measures.
const TOLERANCE: f64 = 1e-5;

fn failure(error: e57::Error) -> Error {
    let cause = std::error::Error::source(&error).map_or(String::new(), |cause| format!(": {cause}"));
    Error::new(format!("{error}{cause}"))
}

pub(super) fn read(content: &FileContent, reading: &Reading) -> Result<SceneData, Error> {
    let promised = content.piece(16..24)?.first_chunk().map_or(48, |&bytes| u64::from_le_bytes(bytes));
    if promised > content.len() as u64 {
        return Err(Error::new(format!(
            "the header promises {promised} bytes, and there are {}: the file is cut off",
            content.len()
        )));
    }
    contain_panic(|| {
        // The crate's own parser has no limit on depth.
        let xml = E57Reader::raw_xml(content.reader()).map_err(failure)?;
        Xml::parse(&xml.into(), &[]).at(|| "its XML section".into())?;
        read_scans(E57Reader::new(content.reader()).map_err(failure)?, content.len(), reading)
    })
}

fn read_scans(mut reader: E57Reader<impl Read + Seek>, length: usize, reading: &Reading) -> Result<SceneData, Error> {
    let (scans, mut scene) = (reader.pointclouds(), SceneData::default());
    let total = scans.iter().fold(0, |sum: usize, scan| sum.saturating_add(scan.records as usize));
    // A position takes a bit at the very least.
    if total / 8 > length {
        return Err(Error::new(format!("its scans promise {total} points, which don't fit in {length} bytes")));
    }
    limits::VERTICES.check(total)?;
    let mut done = 0;
    for (index, scan) in scans.iter().enumerate() {
        let step = |row| reading.progress.step(row, || (done + row) as f64 / total as f64);
        let read = read_points(&mut reader, scan, step).and_then(|data| Ok((data, pose_of(scan)?)));
        let (data, transform) = read.at(|| format!("scan {index}"))?;
        done += scan.records as usize;
        let unnamed = || if scans.len() == 1 { reading.stand_in_name().into() } else { format!("Scan {}", index + 1) };
        scene.add_node(Node {
            model: (!data.positions.is_empty()).then(|| Model::new(reading.finish_mesh(data), vec![None])),
            properties: extras_of(scan),
            transform,
            ..Node::named(scan.name.clone().filter(|name| !name.trim().is_empty()).unwrap_or_else(unnamed))
        });
    }
    let stated = reader.coordinate_metadata().map(str::trim).filter(|text| !text.is_empty());
    let coordinate_system = stated.map(|text| CoordinateSystem::from_wkt(text).map_or(text.into(), |own| own.name));
    let photos =
        Some(reader.images().len()).filter(|&count| count > 0).map(|count| format!("the scanner's photos ({count})"));
    scene.unkept =
        Arc::new(coordinate_system.iter().map(|name| format!("the coordinate system, {name}")).chain(photos).collect());
    scene.home = Arc::new(Home { coordinate_system, ..Home::default() });
    Ok(scene)
}

fn pose_of(scan: &PointCloud) -> Result<Transform, Error> {
    let Some(e57::Transform { rotation: turn, translation: shift }) = &scan.transform else {
        return Ok(Transform::default());
    };
    let rotation =
        glam::dvec4(turn.x, turn.y, turn.z, turn.w).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
    let pose = Transform::Parts { translation: DVec3::new(shift.x, shift.y, shift.z), rotation, scale: DVec3::ONE };
    Some(pose).filter(Transform::is_in_range).ok_or_else(|| Error::new("its pose is out of range"))
}

fn extras_of(scan: &PointCloud) -> Properties {
    let texts = [
        ("description", &scan.description),
        ("sensor_vendor", &scan.sensor_vendor),
        ("sensor_model", &scan.sensor_model),
        ("sensor_serial_number", &scan.sensor_serial),
    ];
    let stated = texts
        .into_iter()
        .filter_map(|(key, text)| Some((key.into(), text.clone().filter(|text| !text.is_empty())?.into())));
    let extras: Map<_, _> = stated.collect();
    if extras.is_empty() { Properties::NONE } else { json!({"extras": extras}).into() }
}

/// `None` for a value that only says whether there is a point, and for a second kind of position.
fn meaning_of(record: &Record, is_cartesian: bool) -> Option<Meaning> {
    use RecordName::*;
    let axis = |names: [RecordName; 3]| names.iter().position(|name| *name == record.name);
    let position = if is_cartesian {
        [CartesianX, CartesianY, CartesianZ]
    } else {
        [SphericalRange, SphericalAzimuth, SphericalElevation]
    };
    let field = match &record.name {
        _ if let Some(axis) = axis(position) => return Some(Meaning::Position(axis)),
        _ if let Some(channel) = axis([ColorRed, ColorGreen, ColorBlue]) => return Some(Meaning::Color(channel)),
        Unknown { name, .. }
            if let Some(axis) = ["normalX", "normalY", "normalZ"].iter().position(|own| own == name) =>
        {
            return Some(Meaning::Normal(axis));
        }
        Unknown { name, .. } => name,
        Intensity => "intensity",
        IsIntensityInvalid => "is_intensity_invalid",
        IsColorInvalid => "is_color_invalid",
        RowIndex => "row_index",
        ColumnIndex => "column_index",
        ReturnCount => "return_count",
        ReturnIndex => "return_index",
        TimeStamp => "time_stamp",
        IsTimeStampInvalid => "is_time_stamp_invalid",
        _ => return None,
    };
    Some(Meaning::Field(field.into()))
}

fn stored_as(kind: &RecordDataType) -> (Scalar, Option<Scale>) {
    match *kind {
        RecordDataType::Single { .. } => (Scalar::F32, None),
        RecordDataType::Double { .. } => (Scalar::F64, None),
        RecordDataType::Integer { min, max } => (Scalar::spanning(min as f64, max as f64), None),
        RecordDataType::ScaledInteger { min, max, scale, offset } => {
            (Scalar::spanning(min as f64, max as f64), Some(Scale { factor: scale, offset }))
        }
    }
}

fn read_points(
    reader: &mut E57Reader<impl Read + Seek>,
    scan: &PointCloud,
    step: impl Fn(usize) -> Result<(), Error>,
) -> Result<MeshData, Error> {
    let (is_cartesian, count, kinds) = (scan.has_cartesian(), scan.records as usize, &scan.prototype);
    Vertices::check_room(count, kinds.len())?;
    let meanings: Vec<_> = kinds.iter().map(|record| meaning_of(record, is_cartesian)).collect();
    let places =
        Places::of(meanings.iter().map(Option::as_ref)).ok_or_else(|| Error::new("its points have no position"))?;
    let is_constant = |record: &Record| match record.data_type {
        RecordDataType::Integer { min, max } | RecordDataType::ScaledInteger { min, max, .. } => min >= max,
        _ => false,
    };
    // The crate would unpack these without end.
    if kinds.iter().all(is_constant) {
        return Err(Error::new("none of its values takes any bits"));
    }
    let scalar_of = |column: usize| match stored_as(&kinds[column].data_type) {
        (_, Some(_)) if places.color.contains(&column) => Scalar::F64,
        (scalar, _) => scalar,
    };
    let mut vertices = places.vertices(Positions::new(count, true, DVec3::splat(TOLERANCE)), scalar_of);
    for (index, (column, name)) in places.fields.iter().enumerate() {
        let name = unused_name(name, |name| vertices.fields[..index].iter().any(|field| field.name == name));
        (vertices.fields[index].name, vertices.fields[index].scale) = (name, stored_as(&kinds[*column].data_type).1);
    }
    let state = if is_cartesian { RecordName::CartesianInvalidState } else { RecordName::SphericalInvalidState };
    let (state, mut row) = (kinds.iter().position(|record| record.name == state), vec![0.0; kinds.len()]);
    for (index, values) in reader.pointcloud_raw(scan).map_err(failure)?.enumerate() {
        step(index)?;
        let values = values.map_err(failure).at(|| format!("point {index} of {count}"))?;
        for ((number, value), record) in row.iter_mut().zip(&values).zip(kinds) {
            *number = value.to_f64(&record.data_type).unwrap_or(f64::NAN);
        }
        // A scanner's grid has a row also where nothing came back.
        if state.is_some_and(|column| row[column] != 0.0) {
            continue;
        }
        if !is_cartesian {
            let [range, azimuth, elevation] = places.position.map(|column| row[column]);
            let position = range * (glam::DVec2::from_angle(azimuth) * elevation.cos()).extend(elevation.sin());
            (0..3).for_each(|axis| row[places.position[axis]] = position[axis]);
        }
        vertices.push(&places, &row);
        for (field, (column, _)) in vertices.fields.iter_mut().zip(&places.fields) {
            match values[*column] {
                RecordValue::Integer(whole) | RecordValue::ScaledInteger(whole) => {
                    field.bits.push(field.scalar.extended(whole as u64))
                }
                _ => field.push(row[*column]),
            }
        }
    }
    let stated = || scan.color_limits.as_ref()?.red_max.as_ref()?.to_f64(&kinds[*places.color.first()?].data_type).ok();
    let full =
        stated().filter(|white| white.is_normal() && *white > 0.0).map(|white| FullColor { white, opaque: white });
    let full = full.unwrap_or_else(|| vertices.colors.full());
    Ok(vertices.finish(&[], full))
}
