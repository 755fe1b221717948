//! Makes `assets/demo.glb`. To write it again: `RAYPICK_WRITE_DEMO=1 cargo test demo`.

mod sprout;

use std::f32::consts::TAU;
use std::path::Path;
use std::sync::Arc;

use glam::{DQuat, DVec3, EulerRot, Vec2, Vec3};

use crate::formats::{self, OpenOptions, Progress};
use crate::scene::{
    AnimationId, Material, MaterialId, Mesh, MeshData, Model, Node, NodeId, Pose, Projection, Provenance, Scene,
    SceneData, Shape, StoredView, Transform, linear_from_srgb,
};
use crate::world::{Stage, Summary};

struct Builder {
    scene: SceneData,
    group: Option<NodeId>,
}

impl Builder {
    fn group(&mut self, name: &str) {
        self.group = Some(self.scene.add_node(Node::named(name)));
    }

    /// `finish` is metallic and roughness.
    fn material(&mut self, name: &str, color: u32, finish: [f32; 2]) -> MaterialId {
        let [_, red, green, blue] = color.to_be_bytes().map(|byte| linear_from_srgb(f32::from(byte) / 255.0));
        self.scene.add_material(
            name,
            Material { metallic: finish[0], roughness: finish[1], ..Material::plain(Vec3::new(red, green, blue)) },
            Provenance::New,
        )
    }

    fn add(&mut self, name: &str, mesh: Mesh, color: u32, finish: [f32; 2], [at, degrees, scale]: [[f64; 3]; 3]) {
        let material = self.material(name, color, finish);
        let [x, y, z] = degrees.map(f64::to_radians);
        let transform = Transform::Parts {
            translation: at.into(),
            rotation: DQuat::from_euler(EulerRot::ZYX, z, y, x),
            scale: scale.into(),
        };
        self.scene.add_node(Node {
            parent: self.group,
            transform,
            ..Node::with_model(name, Model::new(mesh, vec![Some(material)]))
        });
    }
}

fn star() -> Mesh {
    let mut data = MeshData::default();
    data.push_flat(
        (0..10).map(|i| {
            (Vec2::from_angle(i as f32 * TAU / 10.0).perp() * if i % 2 == 0 { 1.0 } else { 0.45 }).extend(0.0)
        }),
    );
    Mesh::new(data)
}

fn demo() -> Scene {
    let mut builder = Builder { scene: SceneData::default(), group: None };
    builder.group("Polygons");
    let polygons = [
        ("Triangle", 3, 0xE8607A),
        ("Square", 4, 0xE9E4D8),
        ("Pentagon", 5, 0xB5D65A),
        ("Heptagon", 7, 0x55BE7C),
        ("12 sides", 12, 0x3FB0AC),
        ("29 sides", 29, 0x4C7FE0),
    ];
    for (row, (name, sides, color)) in polygons.into_iter().enumerate() {
        let (row, size) = (row as f64, 0.8 + row as f64 * 0.14);
        builder.add(
            name,
            Shape::Polygon(sides).mesh(),
            color,
            [0.0, 0.65],
            [[-1.5 - row * 0.16, size + 0.05, 1.9 - row * 0.85], [0.0; 3], [size; 3]],
        );
    }
    builder.add("Concave star", star(), 0xB07BE0, [0.0, 0.55], [[1.0, 2.15, -2.6], [0.0; 3], [1.15; 3]]);
    builder.group("Models");
    builder.add("Black sphere", Shape::Sphere.mesh(), 0x0A0A0C, [0.0, 0.2], [[0.75, 0.7, 0.3], [0.0; 3], [0.7; 3]]);
    builder.add("Crate", Shape::Cube.mesh(), 0xC9955C, [0.0, 0.7], [[2.5, 0.55, -2.0], [0.0, 28.0, 0.0], [0.55; 3]]);
    builder.add("Ring", Shape::Torus.mesh(), 0xFFD98A, [1.0, 0.28], [[3.0, 0.8, 1.9], [90.0, 12.0, 0.0], [0.8; 3]]);
    builder.add("Pole", Shape::Cylinder.mesh(), 0xF0F2F6, [1.0, 0.35], [[3.7, 1.4, -2.5], [0.0; 3], [0.07, 1.4, 0.07]]);
    builder.add("Cone", Shape::Cone.mesh(), 0xE9EBEF, [0.0, 0.45], [[1.5, 0.42, 2.9], [0.0; 3], [0.36, 0.42, 0.36]]);
    let green = builder.material("Sprout", 0x7CCB4E, [0.0, 0.5]);
    sprout::add(&mut builder.scene, green);
    let (eye, target) = (DVec3::new(2.6, 4.0, 10.6), DVec3::new(0.1, 0.55, 0.0));
    let start = StoredView {
        name: "Start".into(),
        eye,
        target,
        up: DVec3::Y,
        projection: Projection::Perspective(45.0),
        planes: None,
    };
    SceneData { views: Arc::new(vec![start]), ..builder.scene }.into()
}

#[test]
fn the_shipped_demo_is_the_one_made_here() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/demo.glb");
    if std::env::var_os("RAYPICK_WRITE_DEMO").is_some() {
        formats::save(&demo(), &path, &Progress::default()).unwrap();
    }
    let shipped = formats::open(&path, OpenOptions::default(), &Progress::default()).unwrap();
    let (shipped_stage, made_stage) = (Stage::new(shipped.scene), Stage::new(demo()));
    let (is, should_be) = (Summary::of(&shipped_stage), Summary::of(&made_stage));
    assert_eq!((is.polygons, is.nodes.len(), shipped.warnings.len()), (should_be.polygons, should_be.nodes.len(), 0));
    assert!((is.area - should_be.area).abs() < 1e-4);
    assert!(shipped_stage.scene.views == made_stage.scene.views);
    for pose in [0, 1].map(|animation| Some(Pose::new(AnimationId::at(animation), 0.7))) {
        let [is, should_be] = [&shipped_stage, &made_stage].map(|stage| stage.with_pose(stage.scene.at(pose)));
        let [is, should_be] = [is, should_be].map(|stage| stage.deformed_meshes()[0].bounds.center());
        assert!(is.abs_diff_eq(should_be, 1e-5) && is != shipped_stage.deformed_meshes()[0].bounds.center());
    }
}
