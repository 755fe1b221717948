//! The editor, driven by actions as the window drives it.

mod arranging;
mod cropping;
mod editing;
mod facets;
mod gestures;
mod history;
mod lenses;
mod logging;
mod measuring;
mod playing;
mod rays;
mod saving;
mod volumes;

use glam::{DVec2, DVec3};

use super::*;
use crate::scene::{Edit, Model, Node, NodeId, Owner, Pointer, SceneData, Shape, Start, Transform};
use crate::view::View;

/// Cubes at these places, seen along −Z with 50 pixels to a unit.
fn editor_with(places: &[[f64; 3]]) -> Editor {
    let mut scene = SceneData::default();
    for (index, &place) in places.iter().enumerate() {
        scene.add_node(Node {
            transform: Transform::at(place.into()),
            ..Node::with_model(format!("cube {index}"), Model::new(Shape::Cube.mesh(), vec![None]))
        });
    }
    editor_of(scene)
}

fn editor_of(scene: impl Into<Scene>) -> Editor {
    editor_on(Document::starting_from(Arc::new(Start { file: None, scene: scene.into() })))
}

fn editor_on(document: Document) -> Editor {
    let mut editor = Editor::new(Preferences { snap: Snap::Off, ..Preferences::default() });
    editor.document = OpenDocument::new(document, None);
    editor.input(Input::Resize { size: [800, 800], scale: 1.0 });
    editor.rig.set(View { eye: DVec3::Z * 20.0, ..View::default() }.with_ortho(16.0));
    editor.apply([]);
    editor
}

fn set(owner: Owner, index: usize, path: &str, value: serde_json::Value) -> Operation {
    Operation::new("Set", [Edit::Set(Pointer::to(owner, index).path(path), value)])
}

fn place(node: NodeId, at: DVec3) -> Operation {
    set(Owner::Node, node.index(), "translation", serde_json::json!(at))
}

impl Editor {
    fn card(&self) -> (String, String) {
        self.tools.active().overlay(self.workspace(), None).card.unwrap()
    }

    fn study(&self) -> &Study {
        self.log.current().unwrap().study.as_ref().unwrap()
    }

    fn pixel_of(&self, point: [f64; 3]) -> DVec2 {
        self.rig.view.camera().project(point.into()).unwrap()
    }

    fn select_named(&mut self, names: &[&str]) {
        let nodes = names.iter().map(|name| self.scene().find(name).unwrap()).collect();
        self.apply([Action::SelectNodes(nodes, Combine::Replace)]);
    }

    fn commands(&mut self, commands: &[Command]) {
        for &command in commands {
            self.apply([Action::Run(command)]);
        }
    }

    fn click_at(&mut self, point: [f64; 3]) {
        self.apply(
            [Input::Point(Some(self.pixel_of(point))), Input::Click(self.pixel_of(point), Keys::default())]
                .map(Action::Input),
        );
    }

    /// Leaves the button down.
    fn drag_through(&mut self, button: Button, keys: Keys, points: &[[f64; 3]]) {
        let pixels: Vec<_> = points.iter().map(|&point| self.pixel_of(point)).collect();
        self.apply([Action::Input(Input::DragStart(pixels[0], button, keys))]);
        for &pixel in &pixels[1..] {
            self.apply([Action::Input(Input::DragTo(pixel))]);
        }
    }

    fn drag_along(&mut self, points: &[[f64; 3]]) {
        self.drag_through(Button::Left, Keys::default(), points);
        self.apply([Action::Input(Input::DragEnd)]);
    }

    #[track_caller]
    fn assert_bounds(&self, node: u32, min: [f64; 3], max: [f64; 3]) {
        let bounds = self.stage().instance(NodeId(node), None).unwrap().bounds;
        assert!(bounds.min.abs_diff_eq(min.into(), 1e-5) && bounds.max.abs_diff_eq(max.into(), 1e-5), "{bounds:?}");
    }

    fn polygon_count(&self, node: u32) -> usize {
        self.stage().instance(NodeId(node), None).unwrap().mesh().polygon_count()
    }
}
