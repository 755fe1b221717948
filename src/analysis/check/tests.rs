//! Closed meshes are damaged, checked and repaired.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::TAU;

use fastrand::Rng;
use glam::DVec3;
use serde_json::json;

use super::*;
use crate::document::Document;
use crate::formats::tests::{Folder, assert_says, case, overweight_workshop, workshop};
use crate::scene::{Edit, Mesh};

/// Polygons by their corners' places, as a file without shared vertices has them.
type Soup = Vec<Vec<DVec3>>;

const NODE: NodeId = NodeId(0);

/// Quads that face the way of the first step across the second.
fn grid([columns, rows]: [usize; 2], point: impl Fn(usize, usize) -> DVec3) -> Soup {
    let quad = |u: usize, v: usize| vec![point(u, v), point(u + 1, v), point(u + 1, v + 1), point(u, v + 1)];
    (0..columns * rows).map(|cell| quad(cell % columns, cell / columns)).collect()
}

/// From −1 to 1, with so many quads along each edge.
fn cube(steps: usize) -> Soup {
    let along = |step: usize| step as f64 * 2.0 / steps as f64 - 1.0;
    let face = |axis: usize, sign: f64| {
        let [normal, u, v] = [0, 1, 2].map(|next| DVec3::AXES[(axis + next) % 3]);
        grid([steps; 2], |a, b| (normal + u * along(a)) * sign + v * along(b))
    };
    (0..6).flat_map(|side| face(side / 2, [1.0, -1.0][side % 2])).collect()
}

fn torus([columns, rows]: [usize; 2]) -> Soup {
    grid([columns, rows], |u, v| {
        let (around, through) = ((u % columns) as f64 * TAU / columns as f64, (v % rows) as f64 * TAU / rows as f64);
        DVec3::new(around.cos(), around.sin(), 0.0) * (1.0 + 0.4 * through.cos()) + DVec3::Z * 0.4 * through.sin()
    })
}

fn mapped(soup: Soup, map: impl Fn(DVec3) -> DVec3) -> Soup {
    soup.into_iter().map(|polygon| polygon.into_iter().map(&map).collect()).collect()
}

fn turned(soup: Soup) -> Soup {
    soup.into_iter().map(|polygon| polygon.into_iter().rev().collect()).collect()
}

fn obj_of(soup: &Soup) -> String {
    let polygon = |corners: &Vec<DVec3>| {
        let vertices: String = corners.iter().map(|at| format!("v {:.5} {:.5} {:.5}\n", at.x, at.y, at.z)).collect();
        let face: String = (1..=corners.len()).rev().map(|back| format!(" -{back}")).collect();
        format!("{vertices}f{face}\n")
    };
    soup.iter().map(polygon).collect::<String>().replace("-0.00000", "0.00000")
}

fn open(soup: &Soup) -> Document {
    Document::from_bytes("a.obj", obj_of(soup).into_bytes()).unwrap()
}

fn saved_as(document: &Document, name: &str) -> Document {
    Document::from_bytes(name, document.to_bytes(name).unwrap().0).unwrap()
}

fn check_with(document: &Document, limits: Limits) -> Report {
    let options = CheckOptions { limits, file_bytes: Some(1000), ..CheckOptions::default() };
    Report::default().next(document.stage(), options, &Cancel::default())
}

fn check(document: &Document) -> Report {
    check_with(document, Limits::default())
}

fn counts(report: &Report) -> Vec<(&'static str, usize)> {
    let mut counts = BTreeMap::new();
    for problem in &report.problems {
        *counts.entry(problem.kind.name).or_default() += problem.sites.len();
    }
    counts.into_iter().collect()
}

fn mesh_of(document: &Document) -> &Mesh {
    document.scene().node(NODE).unwrap().mesh().unwrap()
}

fn soup_of(document: &Document) -> Soup {
    let mesh = mesh_of(document);
    mesh.polygons().map(|polygon| mesh.polygon(polygon).iter().map(|&corner| mesh.position(corner)).collect()).collect()
}

/// Returns what the edit warned of.
fn apply(document: &mut Document, edit: Edit) -> Vec<String> {
    document.apply(&edit).unwrap()
}

fn repair(document: &mut Document) -> Vec<String> {
    apply(document, Edit::Repair(vec![NODE]))
}

#[track_caller]
fn assert_sound(document: &Document, volume: f64, within: f64) {
    let report = check(document);
    assert_eq!(counts(&report), []);
    assert!((report.meshes[0].volume.unwrap() - volume).abs() <= within, "{:?}, not {volume}", report.meshes[0].volume);
}

fn solid_at_random(random: &mut Rng) -> Soup {
    let (steps, bumps) = (random.usize(5..9), random.f64() * 0.08);
    let quads = match random.u8(..3) {
        0 => cube(steps),
        1 => mapped(cube(steps), |at| at.normalize() * (1.0 + bumps * (3.0 * at.x).sin() * (2.0 * at.y).cos())),
        _ => torus([steps * 3, steps * 2]),
    };
    let mut halve = |quad: Vec<DVec3>| match random.u8(..3) {
        0 => vec![quad],
        first => [[0, 1, 2], [0, 2, 3]].map(|half| half.map(|at| quad[(at + usize::from(first)) % 4]).to_vec()).into(),
    };
    quads.into_iter().flat_map(&mut halve).collect()
}

#[derive(Default)]
struct Damaged {
    soup: Soup,
    /// The kind of each fault, with its polygons. Holes and edges are told by their number alone.
    faults: BTreeMap<&'static str, Vec<Vec<usize>>>,
    /// The polygons that no repair may touch.
    intact: Vec<usize>,
}

impl Damaged {
    fn add(&mut self, kind: &'static str, polygons: Soup) {
        self.faults.entry(kind).or_default().push((self.soup.len()..self.soup.len() + polygons.len()).collect());
        self.soup.extend(polygons);
    }

    /// Adds one shell with a few faults, none of which touches another.
    fn add_shell(&mut self, mut rest: Soup, random: &mut Rng) {
        let is_inside_out = random.u8(..4) == 0;
        rest = if is_inside_out { turned(rest) } else { rest };
        let (first, mut taken, mut is_open) = (self.soup.len(), Vec::<DVec3>::new(), false);
        let is_near = |a: &DVec3, b: &DVec3| a.abs_diff_eq(*b, 1e-9);
        for _ in 0..random.usize(..7) {
            let (seed, takes_fan) = (rest[random.usize(..rest.len())].clone(), random.bool());
            let is_in = |own: &Vec<DVec3>| *own == seed || (takes_fan && own.iter().any(|at| is_near(at, &seed[0])));
            let corners = rest.iter().filter(|own| is_in(own)).flatten();
            if corners.clone().any(|corner| taken.iter().any(|other| is_near(corner, other))) {
                continue;
            }
            taken.extend(corners);
            match random.u8(..4) {
                0 => {
                    rest.retain(|own| !is_in(own));
                    self.add("hole", Vec::new());
                    is_open = true;
                }
                1 => self.add("flipped", turned(rest.extract_if(.., |own| is_in(own)).collect())),
                2 => self.add("degenerate", vec![vec![seed[0], seed[1], seed[1]]]),
                _ => {
                    self.soup.extend(rest.extract_if(.., |own| *own == seed));
                    // A quad's diagonal is an edge of triangles too.
                    (0..seed.len() * 2 - 3).for_each(|_| self.add("nonmanifold", Vec::new()));
                    self.add("duplicate", vec![seed]);
                }
            }
        }
        self.intact.extend((self.soup.len()..).take(if is_inside_out { 0 } else { rest.len() }));
        self.soup.extend(rest);
        // An open shell shows which way it faces only once it has been closed.
        if is_inside_out && !is_open {
            let needless: Vec<_> = ["degenerate", "duplicate"]
                .iter()
                .filter_map(|kind| self.faults.get(kind))
                .flatten()
                .flatten()
                .collect();
            let own = (first..self.soup.len()).filter(|polygon| !needless.contains(&polygon)).collect();
            self.faults.entry("inside_out").or_default().push(own);
        }
    }
}

#[test]
fn random_damage_is_found_where_it_is_and_repaired() {
    let mut seen = BTreeSet::new();
    for seed in 0..120 {
        let (random, mut damaged, mut whole) = (&mut Rng::with_seed(seed), Damaged::default(), Soup::new());
        for shell in 0..random.u8(1..4) {
            let (size, place) = (0.5 + random.f64(), DVec3::X * 5.0 * f64::from(shell));
            let solid = mapped(solid_at_random(random), |at| at * size + place);
            whole.extend(solid.clone());
            damaged.add_shell(solid, random);
        }
        let sound = check(&open(&whole));
        assert_eq!(counts(&sound), [], "seed {seed}");

        let name = ["a.obj", "a.glb", "a.ply"][seed as usize % 3];
        let mut document = saved_as(&open(&damaged.soup), name);
        let (report, before) = (check(&document), soup_of(&document));
        let expected: Vec<_> = damaged.faults.iter().map(|(kind, places)| (*kind, places.len())).collect();
        assert_eq!(counts(&report), expected, "seed {seed}");
        for problem in report.problems.iter().filter(|problem| !["hole", "nonmanifold"].contains(&problem.kind.name)) {
            let found = problem.sites.iter().map(|site| site.polygons.iter().map(|own| own.index()).collect());
            let expected = BTreeSet::from_iter(damaged.faults[problem.kind.name].clone());
            assert_eq!(found.collect::<BTreeSet<Vec<_>>>(), expected, "seed {seed}: {}", problem.kind.name);
        }
        seen.extend(damaged.faults.into_keys());

        // All at once, or as the rows of the Problems tab offer it.
        if random.bool() {
            repair(&mut document);
        }
        for _ in 0..8 {
            let problems = check(&document).problems;
            if let Some(fix) = problems.iter().rev().find_map(|problem| problem.fix_for(&problem.sites)) {
                assert_eq!(apply(&mut document, fix), [""; 0], "seed {seed}");
            }
        }
        let (document, volume) = (saved_as(&document, name), sound.meshes[0].volume.unwrap());
        assert_eq!(counts(&check(&document)), [], "seed {seed}");
        assert_sound(&document, volume, volume * 0.03);
        let after = soup_of(&document);
        let mut rest = after.iter();
        assert!(damaged.intact.iter().all(|&kept| rest.any(|own| *own == before[kept])), "seed {seed}");
    }
    assert_eq!(Vec::from_iter(seen), ["degenerate", "duplicate", "flipped", "hole", "inside_out", "nonmanifold"]);
}

#[test]
fn random_fins_and_spikes_are_found_and_left_alone() {
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let ball = mapped(cube(random.usize(4..8)), DVec3::normalize);
        let [a, b] = random.choice(&ball).map(|polygon| [polygon[0], polygon[1]]).unwrap();
        let (soup, kind) = if seed % 2 == 0 {
            ([ball, vec![vec![a, b, a + b]]].concat(), "nonmanifold")
        } else {
            let through = -1.5 * a + crate::pick::tests::random_vector(random) * 0.05;
            (mapped(ball, |at| if at.abs_diff_eq(a, 1e-9) { through } else { at }), "self_intersection")
        };
        let mut document = open(&soup);
        let before = soup_of(&document);
        assert_eq!(counts(&check(&document)), [(kind, 1)], "seed {seed}");
        assert_says(&repair(&mut document), "nothing that a repair mends");
        assert_eq!(soup_of(&document), before, "seed {seed}");
    }
}

#[test]
fn a_cavity_is_no_fault_and_is_turned_with_its_shell() {
    let hollow = [cube(1), turned(mapped(cube(1), |at| at * 0.5))].concat();
    assert_sound(&open(&hollow), 7.0, 1e-9);
    let mut document = open(&turned(hollow));
    assert_eq!(counts(&check(&document)), [("inside_out", 1)]);
    repair(&mut document);
    assert_sound(&document, 7.0, 1e-9);
}

#[test]
fn a_missing_ring_is_filled_as_a_ring() {
    let is_on_top = |quad: &Vec<DVec3>| quad.iter().all(|at| at.z == 1.0);
    let (outer, inner) = (cube(1), turned(mapped(cube(1), |at| at * DVec3::new(0.5, 0.5, 0.75) + DVec3::Z * 0.25)));
    let mut cup = open(&[outer, inner].concat().into_iter().filter(|quad| !is_on_top(quad)).collect());
    assert_eq!(counts(&check(&cup)), [("hole", 2)]);
    repair(&mut cup);
    assert_sound(&cup, 6.5, 1e-9);
}

#[test]
fn what_cannot_be_mended_well_says_so_and_stays() {
    let strip = grid([12, 1], |u, v| {
        let (angle, across) = (u as f64 * TAU / 12.0, v as f64 - 0.5);
        let outward = DVec3::new(angle.cos(), angle.sin(), 0.0);
        outward * 3.0 + (outward * (angle / 2.0).cos() + DVec3::Z * (angle / 2.0).sin()) * across
    });
    let sheet = grid([3, 3], |u, v| DVec3::new(u as f64, v as f64, 0.0));
    for (soup, said) in [(strip, "only one side"), (sheet, "edge of a sheet")] {
        let mut document = open(&soup);
        let before = soup_of(&document);
        assert_says(&repair(&mut document), said);
        assert_eq!((soup_of(&document), document.history().done()), (before, 0));
    }
}

#[test]
fn removing_a_sliver_leaves_no_crack() {
    let mut soup = cube(1);
    let [a, b, c, d] = soup.pop().unwrap()[..] else { panic!("it has quads") };
    let middle = (a + b) / 2.0;
    soup.extend([vec![a, middle, d], vec![middle, b, c], vec![middle, c, d], vec![a, b, middle]]);
    let mut document = open(&soup);
    assert_eq!(counts(&check(&document)), [("degenerate", 1)]);
    repair(&mut document);
    for name in ["a.obj", "a.glb", "a.stl"] {
        assert_sound(&saved_as(&document, name), 8.0, 1e-9);
    }
}

#[test]
fn a_lid_has_its_rims_material_and_the_rest_keeps_its_coordinates() {
    let mut text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nvt 1 0\nvt 0.25 1\nvt 0.5 0.5\n".to_owned();
    text += "usemtl Tin\nf 1/1 3/3 2/2\nf 1/1 2/2 4/4\nusemtl Gold\nf 1/1 4/4 3/3\n";
    for name in ["a.obj", "a.glb"] {
        let folder = Folder::new();
        folder.write("first.obj", &text);
        folder.save(&folder.open("first.obj").scene, name);
        let mut document = Document::open(folder.path(name)).unwrap();
        let dressed = |scene: &crate::scene::Scene| {
            let model = scene.node(NODE).unwrap().model.clone().unwrap();
            let polygon = |polygon| {
                let material = scene.material(model.material(model.mesh.slot_of(polygon))).unwrap();
                let corners = model.mesh.polygon(polygon).iter();
                (material.name().to_owned(), Vec::from_iter(corners.map(|&at| model.mesh.uvs[0][at as usize])))
            };
            Vec::from_iter(model.mesh.polygons().map(polygon))
        };
        let before = dressed(document.scene());
        repair(&mut document);
        let mut after = dressed(&folder.reopened(document.scene(), name));
        after.retain(|polygon| !before.contains(polygon));
        assert_eq!((mesh_of(&document).polygon_count(), after.len(), &*after[0].0), (4, 1, "Tin"), "{name}");
    }
}

#[test]
fn welding_closes_cracks_and_small_shells_can_go() {
    let mut cracked = cube(1);
    cracked[0].iter_mut().for_each(|corner| corner.x += 0.001);
    cracked.extend(mapped(cube(1), |at| at * 0.05 + 3.0));
    for name in ["a.obj", "a.glb", "a.stl"] {
        let mut document = saved_as(&open(&cracked), name);
        assert_eq!(counts(&check(&document)), [("hole", 2)]);
        apply(&mut document, Edit::Weld(NODE, 0.0005));
        assert_eq!(counts(&check(&document)), [("hole", 2)]);
        apply(&mut document, Edit::Weld(NODE, 0.002));
        assert!(document.apply(&Edit::RemoveSmallShells(NODE, 5.0)).is_err());
        apply(&mut document, Edit::RemoveSmallShells(NODE, 0.2));
        let document = saved_as(&document, name);
        assert_sound(&document, 8.0, 0.005);
        assert_eq!(check(&document).meshes[0].shells, 1);
    }
}

#[test]
fn normals_are_smooth_up_to_the_angle() {
    for (name, degrees, along_axis) in
        [("a.obj", 80.0, 1.0), ("a.glb", 80.0, 1.0), ("a.glb", 100.0, 3_f32.sqrt().recip())]
    {
        let mut document = saved_as(&open(&cube(1)), name);
        let before = soup_of(&document);
        apply(&mut document, Edit::RecomputeNormals(NODE, degrees));
        let document = saved_as(&document, name);
        let mesh = mesh_of(&document);
        assert_eq!((soup_of(&document), mesh.normals.len()), (before, mesh.positions.len()));
        assert!(mesh.normals.iter().zip(mesh.positions.iter()).all(|(normal, position)| {
            (normal.abs().max_element() - along_axis).abs() < 1e-5 && normal.dot(*position) > 0.0
        }));
    }
}

#[test]
fn a_mirrored_node_has_its_meshs_problems_and_its_own_volume() {
    let mut document = open(&cube(1));
    apply(&mut document, Edit::Scale(NODE, DVec3::new(-2.0, 1.0, 1.0)));
    assert_sound(&document, 16.0, 1e-9);
    assert!((check(&document).meshes[0].area - 40.0).abs() < 1e-9);
}

#[test]
fn a_wall_at_the_limit_passes() {
    let plate = open(&mapped(cube(2), |at| at * DVec3::new(5.0, 5.0, 0.4) + 20.0));
    let thin = |least| counts(&check_with(&plate, Limits { min_wall: Some(least), ..Limits::default() }));
    assert_eq!((thin(0.8), thin(0.81)), (vec![], vec![("thin_wall", 2)]));
}

#[test]
fn what_is_wrong_with_a_file_is_found_and_fixed() {
    let (folder, mut json) = (Folder::new(), workshop());
    json["images"][0] = json!({"uri": "gone.png"});
    json["materials"].as_array_mut().unwrap().push(json!({"name": "Spare"}));
    folder.write("a.gltf", json.to_string());
    let mut document = Document::open(folder.path("a.gltf")).unwrap();
    apply(
        &mut document,
        Edit::SetTexture(
            "/materials/1/emissiveTexture".into(),
            crate::ImageFile::open(case("../samples/kit/palette.png")).unwrap(),
        ),
    );
    let limits = Limits { max_triangles: Some(1), max_texture: Some(1), max_bytes: Some(999), min_wall: None };
    let of_file = |document: &Document| {
        let problems = check_with(document, limits).problems.into_iter().filter(|problem| problem.node.is_none());
        problems.map(|problem| problem.kind.name).collect::<Vec<_>>()
    };
    assert_eq!(of_file(&document), ["missing_file", "unused", "triangle_budget", "texture_budget", "size_budget"]);
    for fix in Problem::fixes_for_all(&check_with(&document, limits).problems) {
        apply(&mut document, fix);
    }
    assert_eq!(of_file(&document), ["missing_file", "triangle_budget", "size_budget"]);
}

#[test]
fn a_position_that_is_no_number_is_named_as_such() {
    let text = obj_of(&cube(1)) + "v nan 0 0\nf 1 2 -1\n";
    let mut document = Document::from_bytes("a.obj", text.into_bytes()).unwrap();
    assert!(counts(&check(&document)).contains(&("non_finite", 1)));
    repair(&mut document);
    assert_sound(&document, 8.0, 1e-9);
}

#[test]
fn weights_that_do_not_add_up_are_found_and_normalised() {
    let json = overweight_workshop();
    let mut document = Document::from_bytes("a.gltf", json.to_string().into_bytes()).unwrap();
    let weights =
        |document: &Document| check(document).problems.into_iter().find(|own| own.kind.name == "skin_weights");
    let (fix, area) =
        (weights(&document).unwrap().fix_for(&[]).unwrap(), check(&document).facts_of(NodeId(3)).unwrap().area);
    apply(&mut document, fix);
    let saved = saved_as(&document, "a.glb");
    assert!(weights(&saved).is_none() && check(&saved).facts_of(NodeId(3)).unwrap().area == area);
}

#[test]
fn a_script_of_version_1_repairs() {
    let mut document = Document::from_bytes("a.gltf", workshop().to_string().into_bytes()).unwrap();
    let findings = document.apply_script(case("../samples/script-1-repair.txt")).unwrap().findings;
    assert!(findings.iter().all(|finding| finding.kind != crate::FindingKind::Refused), "{findings:?}");
    let report = check(&document);
    let facts = report.facts_of(document.find("Crate").unwrap()).unwrap();
    assert_eq!((facts.shells, facts.volume), (1, Some(8.0)));
}

#[test]
fn a_triangle_through_a_polygon_of_many_corners_is_found() {
    let corner =
        |step: u32| glam::DVec2::from_angle(f64::from(step) * TAU / 600.0).extend(0.0) * [9.0, 10.0][step as usize % 2];
    let nail = |x: f64| vec![DVec3::new(x, 1.0, -1.0), DVec3::new(x + 0.1, 1.0, 1.0), DVec3::new(x, 1.1, 1.0)];
    for (x, crossings) in [(-4.0, 1), (3.0, 1), (8.0, 1), (11.0, 0)] {
        let found = counts(&check(&open(&vec![(0..600).map(corner).collect(), nail(x)])));
        assert_eq!(found.iter().filter(|(kind, _)| *kind == "self_intersection").count(), crossings, "{x}");
    }
}
