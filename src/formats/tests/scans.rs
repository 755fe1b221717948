//! LAS, LAZ and E57. The files are made by the crates' own writers, which share no code with ours.

use std::io::Cursor;

use e57::{Record, RecordDataType, RecordName, RecordValue};

use super::*;
use crate::geom::Plane;

const FEET: &str = r#"PROJCS["Test / East (ft)",GEOGCS["A",UNIT["degree",0.017]],UNIT["foot",0.3048]]"#;

/// Points a little over a unit apart along X, far from the origin, with a record of the scanner's own.
pub(crate) fn las(format: u8, count: u32) -> Vec<u8> {
    let mut builder = ::las::Builder::from((1, 4));
    builder.point_format = ::las::point::Format::new(format).unwrap();
    builder.point_format.extra_bytes = 1;
    builder.transforms.x = ::las::Transform { scale: 0.001, offset: 500_000.0 };
    let record = |user_id: &str, record_id, data: &str| ::las::Vlr {
        user_id: user_id.into(),
        record_id,
        data: data.into(),
        ..Default::default()
    };
    builder.vlrs.push(record("LASF_Projection", 2112, FEET));
    builder.evlrs.push(record("Scanner", 7, "calibration"));
    let kind = builder.point_format;
    let mut writer = ::las::Writer::new(Cursor::new(Vec::new()), builder.into_header().unwrap()).unwrap();
    for index in 0..count {
        let point = ::las::Point {
            x: 500_000.0 + f64::from(index) * 1.001,
            y: f64::from(index % 7) * 9_000.001,
            z: f64::from(index % 3),
            intensity: index as u16,
            return_number: 1 + index as u8 % 2,
            number_of_returns: 2,
            classification: ::las::point::Classification::new(2 + index as u8 % 5).unwrap(),
            is_withheld: index == 1,
            gps_time: kind.has_gps_time.then_some(3e8 + f64::from(index) * 1e-6),
            color: kind.has_color.then(|| ::las::Color::new(index as u16 * 7, 65535, 0)),
            nir: kind.has_nir.then_some(9),
            waveform: kind.has_waveform.then(Default::default),
            extra_bytes: vec![index as u8],
            ..Default::default()
        };
        writer.write_point(point).unwrap();
    }
    writer.into_inner().unwrap().into_inner()
}

fn records(file: &[u8]) -> &[u8] {
    let header = ::las::raw::Header::read_from(file).unwrap();
    &file[header.offset_to_point_data as usize..header.evlr.map_or(file.len(), |own| own.start_of_first_evlr as usize)]
}

#[test]
fn every_point_format_keeps_each_bit_through_las_and_laz() {
    for format in 0..=10 {
        let file = las(format, 2500);
        let scene = scene_of("a.las", &file);
        let second = &fields_of(&scene)[1];
        let values =
            ["intensity", "return_number", "classification", "withheld", "extra_byte_0"].map(|name| &second[name]);
        assert_eq!(json!(values), json!([1, 2, 3, 1, 1]), "format {format}");
        let (again, warnings) = saved(&through(&scene, "a.laz"), "a.las");
        assert!(records(&again) == records(&file) && again.ends_with(b"calibration"), "format {format}");
        assert!(warnings.is_empty(), "{warnings:?}");
    }
}

#[test]
fn a_large_file_is_read_from_disk_in_pieces_and_can_be_saved_over() {
    let (folder, file) = (Folder::new(), las(7, 9000));
    folder.write("a.las", &file);
    let Loaded { scene, file: opened, .. } = folder.open("a.las");
    assert!(matches!(opened.content, Some(crate::scene::FileContent::OnDisk { .. })));
    for name in ["a.ply", "a.xyz", "a.laz"] {
        let again = folder.reopened(&scene, name);
        assert!(
            fields_of(&again)
                .iter()
                .zip(fields_of(&scene))
                .all(|(a, b)| a["gps_time"].as_f64() == b["gps_time"].as_f64()),
            "{name}"
        );
        assert_eq!(world_points(&again).len(), 9000);
    }
    folder.save(&edited(scene, &[Edit::KeepVertices(NodeId(0), vec![crate::VertexId(5)])]), "a.las");
    assert_eq!(opened.content.unwrap().whole().unwrap(), file);
}

#[test]
fn a_crop_keeps_its_points_records_and_makes_the_header_true() {
    let file = las(7, 100);
    let scene = scene_of("a.las", &file);
    assert_eq!(
        (scene.home.coordinate_system.as_deref(), scene.home.convention.unit),
        (Some("Test / East (ft)"), Some(0.3048))
    );
    let cropped = edited(scene, &[Edit::Crop(NodeId(0), vec![Plane { normal: DVec3::X, offset: 500_010.5 }])]);
    let (bytes, _) = saved(&cropped, "b.las");
    assert_eq!(records(&bytes), &records(&file)[..11 * 37]);
    let header = ::las::Reader::new(Cursor::new(bytes)).unwrap().header().clone();
    assert_eq!((header.number_of_points(), header.number_of_points_by_return(2)), (11, Some(5)));
    assert!((header.bounds().max.x - 500_010.01).abs() < 1e-6);
    assert_says(&saved(&cropped, "b.ply").1, "not saved: the coordinate system, Test / East (ft)");
}

#[test]
fn a_move_past_what_whole_numbers_reach_gets_a_new_offset() {
    let moved = edited(scene_of("a.las", las(0, 2)), &[Edit::Translate(NodeId(0), DVec3::X * 9e6)]);
    assert_eq!(
        String::from_utf8(saved(&through(&moved, "a.las"), "a.pts").0).unwrap(),
        "2\n9500000 0 0 0\n9500001.001 9000.001 1 1\n"
    );
}

#[test]
fn values_that_las_has_no_room_for_go_into_extra_bytes() {
    let table = "x y z r g b Intensity classification range\n0 0 0 255 0 9 -0.5 300 1.25\n1 2 3 0 1 2 0.5 2 2.5\n";
    let (bytes, warnings) = saved(&scene_of("a.xyz", table), "a.laz");
    assert_says(&warnings, "saved whole, as original_classification");
    let scene = scene_of("a.laz", bytes);
    let names = ["intensity", "original_Intensity", "original_classification", "range", "return_number"];
    let values =
        Vec::from_iter(fields_of(&scene).iter().map(|fields| names.map(|name| fields[name].as_f64().unwrap())));
    assert_eq!(values, [[0.0, -0.5, 300.0, 1.25, 1.0], [65535.0, 0.5, 2.0, 2.5, 1.0]]);
    assert_eq!(mesh_of(&scene, NodeId(0)).colors, mesh_of(&scene_of("a.xyz", table), NodeId(0)).colors);
}

#[test]
fn counts_are_checked_before_they_are_believed() {
    let file = las(6, 50);
    let laz = saved(&scene_of("a.las", &file), "a.laz").0;
    let with = |file: &[u8], at: usize, bytes: &[u8]| [&file[..at], bytes, &file[at + bytes.len()..]].concat();
    let start = ::las::raw::Header::read_from(&laz[..]).unwrap().offset_to_point_data as usize;
    for (bytes, words) in [
        (with(&file, 247, &400_000_000_u64.to_le_bytes()), "promises 400000000 points"),
        (with(&laz, 247, &5000_u64.to_le_bytes()), "lacks 3976 of the 5000 points"),
        (with(&laz, start + 8 + 31 + 4, &[0xFF; 4]), "layers are longer than the chunk"),
        (with(&file, 100, &[0xFF, 0xFF]), "record"),
        (with(&file, 104, &[42]), "42 is not a point format"),
        (with(&file, 105, &[3]), "a point has 3 bytes"),
        (with(&file, 131, &[0; 8]), "the scale is zero"),
        (with(&file, 131, &1e290_f64.to_le_bytes()), "the offset is out of range"),
        (file[..200].to_vec(), "cut off"),
    ] {
        assert_says(&[error_of("a.las", bytes)], words);
    }
}

/// One scan in spherical coordinates with a row that has no point, and one that is turned and moved.
pub(super) fn e57() -> Vec<u8> {
    use RecordValue::{Double, Integer};
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = e57::E57Writer::new(&mut bytes, "file").unwrap();
    let intensity = Record { name: RecordName::Intensity, data_type: RecordDataType::Integer { min: -5, max: 900 } };
    let kinds = vec![
        Record::SPHERICAL_RANGE_F64,
        Record::SPHERICAL_AZIMUTH_F64,
        Record::SPHERICAL_ELEVATION_F64,
        Record::SPHERICAL_INVALID_STATE,
        intensity,
    ];
    let mut scan = writer.add_pointcloud("a", kinds).unwrap();
    for (azimuth, state, intensity) in [(0.0, 2, 0), (std::f64::consts::FRAC_PI_2, 0, -5)] {
        scan.add_point(vec![Double(2.0), Double(azimuth), Double(0.0), Integer(state), Integer(intensity)]).unwrap();
    }
    scan.finalize().unwrap();
    let kinds = [
        Record::CARTESIAN_X_F64,
        Record::CARTESIAN_Y_F64,
        Record::CARTESIAN_Z_F64,
        Record::COLOR_RED_U8,
        Record::COLOR_GREEN_U8,
        Record::COLOR_BLUE_U8,
    ];
    let mut scan = writer.add_pointcloud("b", kinds.into()).unwrap();
    scan.set_name(Some("Hall".into()));
    let rotation = e57::Quaternion { w: 0.5_f64.sqrt(), x: 0.0, y: 0.0, z: 0.5_f64.sqrt() };
    scan.set_transform(Some(e57::Transform { rotation, translation: e57::Translation { x: 10.0, y: 0.0, z: 1.0 } }));
    scan.add_point(vec![Double(1.0), Double(0.0), Double(0.0), Integer(255), Integer(0), Integer(0)]).unwrap();
    scan.finalize().unwrap();
    writer.finalize().unwrap();
    drop(writer);
    bytes.into_inner()
}

#[test]
fn each_scan_of_an_e57_is_a_node_in_its_pose() {
    let scene = scene_of("a.e57", e57());
    assert_eq!([0, 1].map(|node| scene.name(NodeId(node))), ["Scan 1", "Hall"]);
    assert_near(&world_points(&scene), &[[0., 2., 0.], [10., 1., 1.]]);
    assert_eq!(fields_of(&scene), [json!({"intensity": -5})]);
    assert_eq!(mesh_of(&scene, NodeId(1)).colors, [[u16::MAX, 0, 0, u16::MAX]]);
    assert_near(&world_points(&through(&scene, "a.glb")), &[[0., 0., -2.], [10., 1., -1.]]);
    assert_says(&[error_of("a.e57", &e57()[..1500])], "the file is cut off");
}
