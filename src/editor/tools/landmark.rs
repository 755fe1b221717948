//! A named marker in one click.

use glam::DVec2;

use super::aim::{Target, is_snapped};
use super::{Ink, Mark, Overlay, Tool};
use crate::editor::{Operation, Workspace, operations};
use crate::pick::Hit;
use crate::scene::Marker;

pub(super) struct Landmark;

impl Tool for Landmark {
    fn click(&mut self, _: Workspace, _: DVec2) -> bool {
        true
    }

    fn edit_at(&self, workspace: Workspace, pixel: DVec2) -> Option<Result<Operation, String>> {
        let aim = workspace.aim(pixel, true)?;
        if let Target::Marker(marker) = aim.on {
            return Some(Err(format!("{} is there already", marker.name)));
        }
        let (node, marker) = aim.marker(workspace)?;
        Some(Ok(operations::pin(node, &Marker { name: workspace.next_landmark_name(node), ..marker })))
    }

    fn hit_at(&self, workspace: Workspace, pixel: DVec2) -> Option<Option<Hit>> {
        Some(workspace.aim(pixel, true).map(|aim| aim.hit))
    }

    fn hint(&self) -> Option<String> {
        Some("Click to place a landmark. The same clicks in the same order on another model make pairs".into())
    }

    fn overlay(&self, _: Workspace, hovered: Option<&Hit>) -> Overlay {
        let mut overlay = Overlay::default();
        if let Some(hit) = hovered {
            overlay.draw(Mark::Dot(hit.point, if is_snapped(hit) { 4.5 } else { 2.5 }), Ink::Active);
        }
        overlay
    }
}
