//! The inspector's fields, on one node and on several.

use serde_json::{Value, json};

use super::*;
use crate::editor::{Action, Operation};
use crate::formats::tests::{Folder, workshop};
use crate::pick::Combine;
use crate::scene::{Edit, NodeId};

impl Window {
    /// Tall enough for the whole inspector.
    fn inspecting(mut self, names: &[&str]) -> Self {
        self.harness.set_size(vec2(1280.0, 2400.0));
        let nodes = names.iter().map(|name| self.editor().scene().find(name).unwrap()).collect();
        self.harness.state_mut().editor.apply([Action::SelectNodes(nodes, Combine::Replace)]);
        self.settle();
        self
    }

    fn get(&self, pointer: &str) -> Value {
        self.editor().document.get(pointer).unwrap_or_default()
    }

    fn differs(&self, label: &str) -> bool {
        let field = self.harness.get_all_by_label(label).last().unwrap();
        egui_kittest::kittest::NodeT::accesskit_node(&field).value().as_deref() == Some("—")
    }
}

#[test]
fn several_nodes_show_what_differs_and_a_typed_value_goes_to_all() {
    let mut window = Window::demo().inspecting(&["Crate", "Ring"]);
    assert_eq!(
        ["Position X", "Rotation X", "Rotation Z", "Roughness"].map(|label| window.differs(label)),
        [true, true, false, true]
    );
    // It is the very value that the last one has.
    window.fill("Position X", "3");
    window.fill("Rotation Y", "0");
    window.fill("Roughness", "0.5");
    assert_eq!(
        [window.get("/nodes/Crate/translation"), window.get("/nodes/Ring/translation")],
        [json!([3.0, 0.55, -2.0]), json!([3.0, 0.8, 1.9])]
    );
    assert!(
        window.get("/nodes/Crate/rotation/3") == 1.0 && window.get("/nodes/Ring/rotation/0").as_f64().unwrap() > 0.7
    );
    assert_eq!(
        ["Crate", "Ring"].map(|name| window.get(&format!("/materials/{name}/pbrMetallicRoughness/roughnessFactor"))),
        [0.5; 2]
    );
    assert!(!window.differs("Position X") && window.editor().document.history().done() == 3);
}

#[test]
fn extras_are_added_changed_and_removed_as_a_tree() {
    let mut window = Window::demo().inspecting(&["Crate", "Ring"]);
    window.press("EXTRAS");
    window.fill("Add to extras", r#"stock = {"count": 3, "bin": "7"}"#);
    window.fill("extras/stock/count", "4");
    window.fill("extras/stock/bin", "8");
    window.fill("Add to extras", "note = fragile");
    assert_eq!(window.get("/nodes/Crate/extras"), json!({"stock": {"count": 4, "bin": "8"}, "note": "fragile"}));
    window.press("Remove extras/stock");
    assert_eq!(window.get("/nodes/Ring/extras"), json!({"note": "fragile"}));
}

#[test]
fn lenses_lights_weights_and_extensions_have_fields_from_the_table() {
    let folder = Folder::new();
    folder.write("a.gltf", workshop().to_string());
    let mut window = Window::open(&folder.path("a.gltf")).inspecting(&["Lamp"]);
    window.fill("Lens field °", "90");
    window.fill("Light intensity", "12");
    window.fill("Lens near", "-1");
    assert!(window.shows("a number above 0"));
    assert_eq!(
        [window.get("/cameras/0/perspective/yfov"), window.get("/extensions/KHR_lights_punctual/lights/0/intensity")],
        [std::f64::consts::FRAC_PI_2, 12.0]
    );

    let mut window = window.inspecting(&["Plate"]);
    window.press("Add a section");
    window.press("Clearcoat");
    window.fill("Clearcoat amount", "0.75");
    window.fill("Target 0", "0.125");
    assert_eq!(
        [
            window.get("/materials/0/extensions/KHR_materials_clearcoat/clearcoatFactor"),
            window.get("/nodes/Plate/weights/0")
        ],
        [0.75, 0.125]
    );
}

#[test]
fn a_new_colour_goes_to_the_specular_glossiness_model_too() {
    let (folder, mut json) = (Folder::new(), workshop());
    json["materials"][0] = json!({"alphaMode": "BLEND", "extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [1, 0, 0, 1]}}});
    folder.write("a.gltf", json.to_string());
    let mut window = Window::open(&folder.path("a.gltf")).inspecting(&["Plate"]);
    window.fill("Opacity", "0.5");
    for pointer in
        ["pbrMetallicRoughness/baseColorFactor", "extensions/KHR_materials_pbrSpecularGlossiness/diffuseFactor"]
    {
        assert_eq!(window.get(&format!("/materials/0/{pointer}")), json!([1.0, 0.0, 0.0, 0.5]));
    }
}

#[test]
fn all_of_a_large_selection_is_compared() {
    let mut window = Window::demo();
    let first = window.editor().scene().nodes.len();
    let nodes: Vec<_> = (first..first + 2500).map(NodeId::at).collect();
    let added = nodes.iter().map(|node| Edit::AddEmpty(format!("empty {node}")));
    // The comparison starts from the active node, which is the last.
    let edits = added.chain([Edit::Translate(nodes[0], DVec3::Y)]);
    let actions = [Action::Edit(Operation::new("Add", edits)), Action::SelectNodes(nodes.clone(), Combine::Replace)];
    window.harness.state_mut().editor.apply(actions);
    window.settle();
    assert_eq!(["Position X", "Position Y"].map(|label| window.differs(label)), [false, true]);
}
