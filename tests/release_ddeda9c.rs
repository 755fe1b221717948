//! A program written against release ddeda9c, which names all of that release's public API. It is never changed: if it
//! stops compiling or passing, so do users' programs.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::collections::{BTreeSet, HashSet};
use std::error::Error;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;

use raypick::{
    Backfaces, DVec2, DVec3, Document, Edit, EditError, FileError, Hit, MaterialId, Mode, NodeId, OpenOptions, Plane,
    PolygonId, Ray, Reason, Record, Rules, Shape, Skipped, TriangleId, VertexId, View, ViewError,
};

const SQUARE: &[u8] = b"o square\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";

fn down_z(x: f64, y: f64) -> Ray {
    Ray { origin: DVec3::new(x, y, 5.0), direction: DVec3::NEG_Z }
}

#[test]
fn types_keep_their_traits() {
    fn portable<T: Clone + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
    fn comparable<T: PartialEq + std::fmt::Debug>() {}
    fn stored<T: serde::Serialize + serde::de::DeserializeOwned>() {}
    fn copied<T: Copy>() {}
    fn error<T: Error>() {}
    portable::<(Document, Edit, EditError, FileError, OpenOptions, Record, Rules, Shape, View, ViewError)>();
    comparable::<(Edit, EditError, Hit, Plane, Ray, Record, Rules, Shape, Skipped, View, ViewError)>();
    stored::<(Backfaces, Hit, Mode, NodeId, Plane, Ray, Reason, Record, Rules, Skipped, View)>();
    copied::<(Backfaces, Mode, NodeId, OpenOptions, Plane, Ray, Reason, Rules, Shape, View)>();
    error::<EditError>();
    error::<FileError>();
    error::<ViewError>();
    let numbers = (NodeId(1), PolygonId(2), TriangleId(3), VertexId(4), MaterialId(5));
    assert_eq!((BTreeSet::from([numbers]).len(), HashSet::from([numbers]).len()), (1, 1));
    assert_eq!(format!("{} {}", numbers.0, numbers.4.0), "1 5");
}

#[test]
fn every_edit_is_built_matched_and_applied() -> Result<(), Box<dyn Error>> {
    let mut document = Document::from_bytes("square.obj", SQUARE.to_vec())?;
    let (square, cube, copy) = (document.find("square")?, NodeId(1), NodeId(2));
    let edits = [
        Edit::Add(Shape::Cube, "cube".to_owned()),
        Edit::Translate(cube, DVec3::X * 5.0),
        Edit::Rotate(cube, DVec3::Y * 90.0),
        Edit::Scale(cube, DVec3::splat(2.0)),
        Edit::Duplicate(cube, "copy".to_owned()),
        Edit::Parent(copy, Some(square)),
        Edit::Parent(copy, None),
        Edit::DeletePolygons(copy, vec![PolygonId(0)]),
        Edit::Delete(copy),
        Edit::Hide(cube),
        Edit::Show(cube),
        Edit::Rename(cube, "crate".to_owned()),
        Edit::FlipPolygons(square, vec![PolygonId(0)]),
    ];
    let before = document.clone();
    for edit in &edits {
        let warnings: Vec<String> = document.apply(edit)?;
        assert!(warnings.is_empty());
    }
    assert!(matches!(&edits[1], Edit::Translate(NodeId(1), DVec3 { x: 5.0, .. })));
    assert_eq!(document.nodes().collect::<Vec<(NodeId, &str)>>(), [(square, "square"), (cube, "crate")]);
    assert_eq!(before.nodes().count(), 1);
    assert!((document.pick_ray(down_z(5.2, 0.3), &Rules::default()).hits[0].distance - 3.0).abs() < 1e-12);
    assert_eq!(document.pick_ray(down_z(0.2, 0.3), &Rules::default()).hits[0].front, Some(false));

    let refusal: EditError = document.apply(&Edit::Delete(NodeId(9))).unwrap_err();
    assert_eq!(refusal.to_string(), "there is no node 9");
    for shape in [Shape::Sphere, Shape::Plane, Shape::Cylinder, Shape::Cone, Shape::Torus, Shape::Polygon(5)] {
        Document::default().apply(&Edit::Add(shape, String::new()))?;
    }
    Ok(())
}

#[test]
fn rays_and_pixels_give_their_records() -> Result<(), Box<dyn Error>> {
    let document = Document::from_bytes("square.obj", SQUARE.to_vec())?;
    document.prepare();
    let (mut rules, ray) = (Rules::default(), Ray::new(DVec3::new(0.2, 0.3, 5.0), -DVec3::Z * 2.0).unwrap());
    let Record { version, pixel, view, hits, .. } = document.pick_ray(ray, &rules);
    assert_eq!((version, pixel, view), (1, None, None));
    let Hit { node, name, instance, polygon, triangle, distance, point, normal, front, material, uv, .. } = &hits[0];
    assert_eq!((*node, name.as_str(), *instance, *polygon), (NodeId(0), "square", None, Some(PolygonId(0))));
    assert_eq!((*triangle, *distance, *point, *normal), (Some(TriangleId(1)), 5.0, ray.at(5.0), Some(DVec3::Z)));
    assert_eq!((*front, *material, *uv, hits[0].barycentric.is_some()), (Some(true), None, None, true));

    rules.all = true;
    for mode in [Mode::Object, Mode::Polygon, Mode::Sphere, Mode::Box, Mode::Edge, Mode::Vertex] {
        rules.mode = mode;
        let record = document.pick_ray(ray, &rules);
        assert_eq!((record.rules, record.ray), (rules, ray));
        assert_eq!(
            (record.hits[0].edge.is_some(), record.hits[0].vertex.is_some()),
            (mode == Mode::Edge, mode == Mode::Vertex)
        );
    }
    rules.mode = Mode::Polygon;
    rules.backfaces = Backfaces::Show;
    rules.max_distance = Some(9.0);
    rules.section = Some(Plane { normal: DVec3::X, offset: 0.0 });
    let Skipped { node, name, instance, polygon, distance, reason, .. } =
        document.pick_ray(ray, &rules).skipped.remove(0);
    assert_eq!((node, name, instance, polygon), (NodeId(0), "square".to_owned(), None, Some(PolygonId(0))));
    assert_eq!((distance, reason), (5.0, Reason::Section));
    assert_eq!(<[f64; 4]>::from(Plane::from([0.0, 1.0, 0.0, 2.0])), [0.0, 1.0, 0.0, 2.0]);
    let others =
        [Reason::Hidden, Reason::Locked, Reason::Near, Reason::Far, Reason::Range, Reason::Backface, Reason::Alpha];
    assert!(!others.contains(&reason) && ![Backfaces::Material, Backfaces::Hide].contains(&rules.backfaces));

    let mut view: View = document.overview([100, 100]).with_fov(30.0).with_ortho(4.0);
    (view.eye, view.target, view.up) = (DVec3::Z * 5.0, DVec3::ZERO, DVec3::Y);
    (view.near, view.far, view.scale) = (1.0, 9.0, 1.0);
    let middle = DVec2::new(view.size[0].into(), view.size[1].into()) * 0.5;
    assert_eq!(document.pick_pixel(&view, middle, &Rules::default())?.hits[0].point, DVec3::ZERO);
    view.far = 0.5;
    assert!(document.pick_pixel(&view, middle, &Rules::default()).is_err());
    assert!(document.pick_pixel(&View::default(), middle, &Rules::default()).is_ok());
    Ok(())
}

#[test]
fn files_are_saved_opened_and_refused() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("square.glb");
    let warnings: Vec<String> = Document::from_bytes("square.obj", SQUARE.to_vec())?.save(&path)?;
    let mut options = OpenOptions::default();
    options.allow_outside = true;
    let opened = Document::open_with(&path, options)?;
    let own: &[String] = opened.warnings();
    assert!(warnings.is_empty() && own.is_empty() && opened.find("0")? == NodeId(0));
    let error: FileError = Document::open("no such file.glb").err().unwrap();
    assert_eq!((error.path(), error.needs_allow_outside()), (Path::new("no such file.glb"), false));
    Ok(())
}
