//! OBJ with MTL, STL and PLY.

use super::*;
use crate::scene::{AlphaMode, Color, MapKind, Material};

fn material_from(statements: &str) -> Material {
    let folder = Folder::new();
    folder.write("a.obj", format!("mtllib a.mtl\nusemtl a\n{TRIANGLE_OBJ}"));
    folder.write("a.mtl", format!("newmtl a\n{statements}"));
    folder.write("2026 Map.png", png([128, 128, 255, 255]));
    Material::clone(&folder.open("a.obj").scene.materials[0])
}

fn ply_colors(kind: &str, rows: [&str; 2]) -> Vec<Color> {
    let properties = ["x", "y", "z", "red", "green", "blue"].map(|name| format!("property {kind} {name}\n")).concat();
    let text =
        format!("ply\nformat ascii 1.0\nelement vertex 2\n{properties}end_header\n0 0 0 {}", rows.join("\n1 1 1 "));
    mesh_of(&scene_of("a.ply", text), NodeId(0)).colors.clone()
}

#[test]
fn d_wins_over_tr_and_a_lone_tr_1_is_solid() {
    for (statements, alpha) in [("d 0.25\nTr 0.5", 0.25), ("Tr 0.5\nd 1", 1.0), ("Tr 0.25", 0.75), ("Tr 1", 1.0)] {
        assert_eq!(material_from(statements).base_color.w, alpha, "{statements}");
    }
}

#[test]
fn texture_options_are_told_from_the_name() {
    let material = material_from("map_Kd -s 2 4 1 -clamp on C:\\Users\\me\\2026 map.PNG\nbump -bm 1 2026 Map.png");
    assert_eq!(material.map(MapKind::BaseColor).unwrap().transform.matrix2.to_cols_array(), [2.0, 0.0, 0.0, 4.0]);
    assert!(material.map(MapKind::Normal).is_some());
}

#[test]
fn zeros_after_a_name_do_not_make_text_binary() {
    let facet = "facet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet";
    let triangle = scene_of("a.obj", TRIANGLE_OBJ);
    assert_same_shape(&scene_of("a.obj", format!("o Part\0\n{TRIANGLE_OBJ}")), &triangle);
    assert_same_shape(&scene_of("a.stl", format!("{:\0<80}\n{facet}\nendsolid", "solid Part")), &triangle);
}

#[test]
fn solids_may_share_a_line() {
    let solid =
        "solid a facet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet endsolid a ";
    assert_eq!(scene_of("a.stl", solid.repeat(2)).roots().len(), 2);
}

#[test]
fn a_ply_file_has_one_range_for_all_its_colours() {
    let expected = ply_colors("uchar", ["255 51 0", "0 0 1"]);
    assert_eq!(ply_colors("float", ["255 51 0", "0 0 1"]), expected);
    assert_eq!(ply_colors("ushort", ["65535 13107 0", "0 0 257"]), expected);
    assert_eq!(ply_colors("float", ["1 0.2 0", "0 0 0.003921569"]), expected);
}

#[test]
fn big_endian_ply_with_its_own_names_and_order_is_read() {
    let header = "ply\nformat binary_big_endian 1.0\nelement face 1\nproperty list ushort short corners\n\
                  element vertex 3\nproperty short z\nproperty short heat\nproperty short y\nproperty short x\nend_header\n";
    let rows = [3_i16, 0, 1, 2, 0, 7, 0, 0, 0, 7, 0, 1, 0, 7, 1, 0].map(i16::to_be_bytes);
    let scene = scene_of("a.ply", [header.as_bytes(), rows.as_flattened()].concat());
    assert_same_shape(&scene, &scene_of("a.obj", TRIANGLE_OBJ));
    assert_says(&Folder::new().save(&scene, "a.obj"), "heat");
}

#[test]
fn polygons_and_survey_coordinates_survive_every_format() {
    let corners = [[0.001, 0.002], [2.003, 1.0], [4.0, 0.004], [2.0, 3.005]];
    let lines = corners.map(|[x, y]| format!("v {} {} 12.5\n", 500_000.0 + x, 5_400_000.0 + y)).concat();
    let (folder, scene) = (Folder::new(), scene_of("a.obj", lines + "f 1 2 3 4"));
    assert!(world_polygons(&scene)[0][0].abs_diff_eq(DVec3::new(500_000.001, 5_400_000.002, 12.5), 1e-6));
    for name in ["a.obj", "a.ply", "a.glb", "a.gltf"] {
        assert_same_shape(&folder.reopened(&scene, name), &scene);
    }
    assert!((area_of(&folder.reopened(&scene, "a.stl")) - area_of(&scene)).abs() < 1e-5);
}

#[test]
fn a_save_says_what_it_loses() {
    let folder = Folder::new();
    let warnings = folder.save(&scene_of("a.gltf", WORKSHOP), "a.stl");
    for loss in &["hierarchy", "textures", "animations"] {
        assert_says(&warnings, loss);
    }
    assert_says(&folder.save(&scene_of("a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nl 1 2\np 3"), "a.ply"), "points");
    assert_eq!(folder.save(&scene_of("a.obj", TRIANGLE_OBJ), "a.stl"), [""; 0]);
}

#[test]
fn map_d_cuts_holes_only_where_it_has_some() {
    let mode_with = |alphas: &[u8], maps: &str| {
        let folder = Folder::new();
        let grey = image::RgbaImage::from_fn(alphas.len() as u32, 1, |x, _| image::Rgba([alphas[x as usize]; 4]));
        folder.write("a.obj", format!("mtllib a.mtl # library\nusemtl a # material\n{TRIANGLE_OBJ}"));
        folder.write("a.mtl", format!("newmtl a\nmap_Kd blue.png # colour\nmap_d {maps}"));
        folder.write("blue.png", png([0, 0, 255, 255]));
        folder.write("grey.png", crate::formats::encode_png(&grey).unwrap());
        let loaded = folder.open("a.obj");
        assert_eq!(loaded.warnings, [""; 0]);
        loaded.scene.materials[0].alpha_mode
    };
    assert_eq!(mode_with(&[0], "blue.png"), AlphaMode::Opaque);
    assert_eq!(mode_with(&[100], "grey.png"), AlphaMode::Blend);
    assert_eq!(mode_with(&[0, 0, 100, 255, 255], "grey.png"), AlphaMode::Mask(0.5));
}

#[test]
fn a_conversion_says_what_only_obj_could_hold() {
    let folder = Folder::new();
    folder.write("a.obj", format!("mtllib own.mtl\nusemtl a\no a\ng b\n{TRIANGLE_OBJ}v 5 5 5"));
    folder.write("own.mtl", "newmtl a\nKs 1 1 1\nKa 0 0 0\nmap_Kd lost.png");
    let scene = folder.open("a.obj").scene;
    assert_eq!(Folder::new().save(&scene, "a.obj"), [""; 0]);
    let warnings = folder.save(&scene, "a.glb");
    let losses = ["statements ks, map_kd lost.png", "groups", "vertices that nothing uses"];
    for loss in &losses {
        assert_says(&warnings, loss);
    }
}

#[test]
fn written_coordinates_have_the_digits_that_were_read() {
    for vertices in [
        "v 1000.1 0.1 0.2\nv 0 0 0\nv 0 1 0\n",
        "v 500000.001 5400000.002 12.5\nv 500002.003 5400001 12.5\nv 500004 5400000.004 12.5\n",
        "v 540000.79 0 0\nv 500000 0 0\nv 500000 1 0\n",
    ] {
        let folder = Folder::new();
        folder.save(&scene_of("a.obj", format!("{vertices}f 1 2 3")), "a.obj");
        let written = String::from_utf8(folder.read("a.obj")).unwrap();
        assert!(written.contains(vertices), "{written}");
    }
}

fn ascii_ply(vertices: usize, body: &str) -> String {
    let properties = "property double x\nproperty double y\nproperty double z\nelement face 1\nproperty list uchar int vertex_indices";
    format!("ply\nformat ascii 1.0\ncomment EPSG 25832\nelement vertex {vertices}\n{properties}\nend_header\n{body}")
}

#[test]
fn a_stray_vertex_costs_a_survey_no_precision_and_its_comment_stays() {
    let scene = scene_of("a.ply", ascii_ply(4, "0 0 0\n0 5400000.1 0\n1 5400000.1 0\n0 5400000.3 0\n3 1 2 3"));
    let reopened = Folder::new().reopened(&scene, "a.ply");
    assert!((area_of(&reopened) - 0.1).abs() < 1e-7);
    let (saved, _) = crate::formats::save_to_memory(&reopened, "b.ply".as_ref()).unwrap();
    assert!(String::from_utf8_lossy(&saved).contains("\ncomment EPSG 25832\n"));
}

#[test]
fn oddly_laid_out_text_gives_the_same_triangle() {
    let facet = "facet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet";
    for (name, text) in [
        ("a.ply", ascii_ply(3, "0 0 0 1 0 0\n0 1\n0 3\n0 1 2\n")),
        ("a.obj", format!("o folder\\\n{TRIANGLE_OBJ}")),
        ("a.obj", format!("vn\n\u{FEFF}{TRIANGLE_OBJ}f\n")),
        ("a.stl", format!("solid a\n# vertex order\n; solid\n{facet}\nendsolid")),
    ] {
        assert_same_shape(&scene_of(name, text), &scene_of("a.obj", TRIANGLE_OBJ));
    }
    assert!(error_of("a.ply", ascii_ply(3, "0 0 0\n1 0\n0 1 0\n3 0 1 2\n   ")).contains("line 12"));
}

#[test]
fn a_textured_material_gets_the_coordinates_that_gltf_requires() {
    let folder = Folder::new();
    folder.write("a.obj", format!("mtllib a.mtl\nusemtl a\n{TRIANGLE_OBJ}"));
    folder.write("a.mtl", "newmtl a\nmap_Kd a.png");
    folder.write("a.png", png([0; 4]));
    folder.save(&folder.open("a.obj").scene, "a.gltf");
    assert!(folder.json("a.gltf")["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"].is_number());
}

#[test]
fn a_kept_comment_does_not_make_an_emptied_obj_a_material_library() {
    let emptied = edited(scene_of("a.obj", format!("# newmtl\n{TRIANGLE_OBJ}")), &[Edit::Delete(NodeId(0))]);
    assert!(Folder::new().reopened(&emptied, "a.obj").roots().is_empty());
}

#[test]
fn a_ply_keeps_its_other_columns_through_a_polygon_edit() {
    let header = "ply\nformat ascii 1.0\nobj_info scanner 7\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
                  property ushort intensity\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n";
    let scene = scene_of("a.ply", format!("{header}0 0 0 10\n1 0 0 11\n0 1 0 12\n1 1 0 13\n3 0 1 2\n3 1 3 2\n"));
    let (folder, edit) = (Folder::new(), Edit::DeletePolygons(NodeId(0), vec![crate::scene::PolygonId(0)]));
    assert_eq!(folder.save(&edited(scene, &[edit]), "a.ply"), [""; 0]);
    let saved = folder.read("a.ply");
    let rows = &saved[memchr::memmem::find(&saved, b"end_header\n").unwrap() + 11..];
    assert_eq!(rows.chunks(14).take(3).map(|row| row[12]).collect::<Vec<_>>(), [11, 12, 13]);
    for line in &["obj_info scanner 7", "property ushort intensity"] {
        assert!(String::from_utf8_lossy(&saved).contains(line));
    }
}

#[test]
fn rounding_colours_to_8_bits_is_warned_of() {
    let scene = |kind: &str, reds: &[u32]| {
        let properties =
            ["x", "y", "z", "red", "green", "blue"].map(|name| format!("property {kind} {name}\n")).concat();
        let rows: String = reds.iter().map(|red| format!("0 0 0 {red} 0 0\n")).collect();
        scene_of(
            "a.ply",
            format!("ply\nformat ascii 1.0\nelement vertex {}\n{properties}end_header\n{rows}", reds.len()),
        )
    };
    let (bytes, fine) = (scene("uchar", &Vec::from_iter(0..256)), scene("ushort", &[40_000]));
    for scene in [&bytes, &through(&bytes, "a.las"), &fine] {
        assert_eq!(saved(scene, "a.ply").1.iter().filter(|warning| warning.contains("rounded")).count(), 0);
    }
    assert_says(&saved(&through(&fine, "a.las"), "a.ply").1, "rounded to 8 bits");
}

#[test]
fn an_exr_texture_is_linear_and_a_ktx2_that_is_not_basis_says_so() {
    let (folder, pixels) = (Folder::new(), image::Rgb32FImage::from_pixel(2, 2, image::Rgb([0.216, 0.0, 7.0])));
    folder.write("a.exr", crate::scene::material::exr::encode(&pixels));
    folder.write(
        "b.ktx2",
        [&b"\xABKTX 20\xBB\r\n\x1A\n"[..], bytemuck::cast_slice(&[37_u32, 1, 1, 1, 0, 0, 1, 1, 0]), &[0; 80]].concat(),
    );
    folder.write("a.mtl", "newmtl a\nmap_Kd a.exr\nnewmtl b\nmap_Kd b.ktx2\n");
    folder.write(
        "a.obj",
        "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\nusemtl b\nf 3/1 2/1 1/1\n",
    );
    let Loaded { scene, warnings, .. } = folder.open("a.obj");
    assert_says(&warnings, "holds Vulkan format 37 and not Basis Universal");
    for scene in [through(&scene, "a.glb"), scene] {
        let map = scene.materials.iter().find_map(|material| material.map(crate::scene::MapKind::BaseColor)).unwrap();
        assert_eq!(map.texel(glam::Vec2::ZERO), [128, 0, 255, 255]);
    }
}

#[test]
fn obj_lines_read_the_same_however_they_are_spaced() {
    let random = &mut fastrand::Rng::with_seed(8);
    let corner = |random: &mut fastrand::Rng| {
        let [v, vt, vn] = [(); 3].map(|()| random.i32(1..=4) * if random.u8(..20) == 0 { -1 } else { 1 });
        let details =
            ["".into(), format!("/{vt}"), format!("//{vn}"), format!("/{vt}/{vn}"), "/".into(), "/9/9".into()];
        format!(" {v}{}", details[random.usize(..13) % 6])
    };
    let face = |_| {
        format!(
            "f{}{}",
            String::from_iter((0..random.usize(2..5)).map(|_| corner(random))),
            ["\n", "\r\n", " \n"][random.usize(..3)]
        )
    };
    let faces = String::from_iter((0..300).map(face));
    let lists = String::from_iter((0..4).map(|i| format!("v {i} {} 0\nvt {i} 0\nvn 0 {i} 1\n", i * i)));
    let [plain, other] = [" ", "\t"].map(|space| parse("a.obj", (lists.clone() + &faces).replace(' ', space)).unwrap());
    let content = |loaded: &Loaded| {
        let mesh = mesh_of(&loaded.scene, NodeId(0));
        (
            mesh.fingerprint(),
            mesh.uvs.clone(),
            mesh.normals.clone(),
            Vec::from_iter(loaded.warnings.iter().map(ToString::to_string)),
        )
    };
    assert_eq!(content(&plain), content(&other));
}
