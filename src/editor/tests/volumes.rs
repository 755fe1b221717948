use glam::DQuat;

use super::*;
use crate::geom::{Volume, VolumeKind};

impl Editor {
    fn volumes(&self) -> &[Volume] {
        &self.scene().node(NodeId(0)).unwrap().volumes
    }
}

/// On a cube at 1, 0, 0 that is scaled by 2, and selected with the Volume tool.
fn editor_holding(volume: Volume) -> Editor {
    let mut editor = editor_with(&[[1.0, 0.0, 0.0]]);
    let edits = [Edit::Scale(NodeId(0), DVec3::splat(2.0)), Edit::AddVolume(NodeId(0), volume)];
    editor.apply([Action::Edit(Operation::new("Add", edits)), Action::Run(Command::UseTool(ToolKind::Volume))]);
    editor.click_at([1.0, 0.1, 0.0]);
    assert_eq!(editor.selection.volume(), Some((NodeId(0), 0)));
    editor
}

#[test]
fn a_capsules_handles_move_an_end_set_the_radius_and_move_it_all() {
    let mut editor = editor_holding(Volume::Capsule { ends: [DVec3::NEG_Y * 2.0, DVec3::Y * 2.0], radius: 1.5 });
    editor.drag_along(&[[4.0, 0.0, 0.0], [3.5, 1.0, 0.0], [3.0, 1.0, 0.0]]);
    editor.drag_along(&[[1.0, 4.0, 0.0], [1.0, 6.0, 0.0]]);
    editor.drag_along(&[[1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]]);
    let [Volume::Capsule { ends, radius }] = *editor.volumes() else { panic!() };
    assert!(
        ends[0].distance([-1.0, -2.0, 0.0].into()) + ends[1].distance([-1.0, 3.0, 0.0].into()) + (radius - 1.0).abs()
            < 1e-9
    );
    editor.assert_bounds(0, [-1.0, -2.0, -2.0], [3.0, 2.0, 2.0]);
    assert_eq!(editor.document.history().done(), 4);
}

#[test]
fn a_face_of_a_box_moves_alone_and_escape_puts_it_back() {
    let start = Volume::Box { center: DVec3::ZERO, half_size: DVec3::splat(1.5), rotation: DQuat::IDENTITY };
    let mut editor = editor_holding(start);
    editor.drag_through(Button::Left, Keys::default(), &[[-2.0, 0.0, 0.0], [-4.0, 0.0, 0.0]]);
    let [Volume::Box { center, half_size, .. }] = *editor.volumes() else { panic!() };
    assert!(center.distance(DVec3::X * -0.5) + half_size.distance([2.0, 1.5, 1.5].into()) < 1e-9);
    editor.commands(&[Command::Cancel]);
    assert_eq!(editor.volumes(), [start]);

    editor.apply([Action::ChooseToolOption(1)]);
    let on_ring = 1.68 * std::f64::consts::FRAC_1_SQRT_2;
    editor.drag_along(&[[1.0 + on_ring, on_ring, 0.0], [1.0 - on_ring, on_ring, 0.0]]);
    let [Volume::Box { center, rotation, .. }] = *editor.volumes() else { panic!() };
    assert!(center == DVec3::ZERO && (rotation * DVec3::X).distance(DVec3::Y) < 1e-9, "{rotation}");
}

#[test]
fn delete_and_duplicate_take_the_selected_volume_and_cut_takes_its_node() {
    let mut editor = editor_with(&[[0.0; 3]]);
    editor.select_named(&["cube 0"]);
    editor.commands(&[Command::AddVolume(VolumeKind::Box), Command::Duplicate]);
    let around = Volume::Box { center: DVec3::ZERO, half_size: DVec3::ONE, rotation: DQuat::IDENTITY };
    assert_eq!((editor.volumes(), editor.selection.volume()), (&[around; 2][..], Some((NodeId(0), 1))));
    editor.commands(&[Command::Delete]);
    assert_eq!((editor.volumes().len(), editor.selection.volume(), editor.rules.mode), (1, None, Mode::Volume));
    editor.apply([Action::SelectVolume(NodeId(0), 0), Action::Run(Command::Cut)]);
    assert!(editor.scene().node(NodeId(0)).is_none());
}
