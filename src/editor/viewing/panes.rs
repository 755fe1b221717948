//! Four views side by side. Each has a camera of its own, and the one under the pointer is the editor's.

use glam::DVec3;

use crate::editor::{Editor, Rig};
use crate::geom::Aabb;
use crate::scene::Projection;
use crate::view::{View, level_axes};

/// In the order in which they are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pane {
    Top,
    Free,
    Front,
    Side,
}

impl Pane {
    pub const ALL: [Self; 4] = [Self::Top, Self::Free, Self::Front, Self::Side];

    pub fn name(self) -> &'static str {
        ["Top", "Free", "Front", "Side"][self as usize]
    }

    /// From the target to the eye.
    pub fn side(self, up: DVec3) -> Option<DVec3> {
        let (right, ahead) = level_axes(up);
        [Some(up), None, Some(-ahead), Some(right)][self as usize]
    }
}

pub(crate) struct Panes {
    /// The active one's place is empty: the editor has that rig.
    rigs: [Rig; 4],
    pub active: Pane,
    /// The one that was last worked in, which the panels show.
    pub chosen: Pane,
}

impl Panes {
    /// `free` stays the editor's.
    pub(crate) fn around(free: &Rig, bounds: &Aabb) -> Self {
        let rig = |pane: Pane| {
            let (mut rig, View { target, size, scale, .. }) = (Rig::default(), free.view);
            if let Some(side) = pane.side(free.up) {
                let (eye, distance) = (target + side * free.view.distance(), free.view.distance());
                rig.up = free.up;
                rig.view = View { size, scale, ..rig.view };
                rig.set(View { eye, target, up: free.up, ..rig.view }.with_ortho(distance).framing(bounds));
            }
            rig
        };
        let mut rigs = Pane::ALL.map(rig);
        // One scale for the three, so that their sizes can be compared.
        let height_of =
            |rig: &Rig| if let Projection::Orthographic(height) = rig.view.projection { height } else { 0.0 };
        let height = rigs.iter().map(height_of).fold(0.0, f64::max);
        for rig in &mut rigs {
            rig.set(rig.view.with_ortho(height));
        }
        Self { rigs, active: Pane::Free, chosen: Pane::Free }
    }

    pub(crate) fn enter(&mut self, pane: Pane, rig: &mut Rig) {
        if pane != self.active {
            std::mem::swap(rig, &mut self.rigs[self.active as usize]);
            std::mem::swap(rig, &mut self.rigs[pane as usize]);
            self.active = pane;
        }
    }

    pub fn others(&self) -> impl Iterator<Item = (Pane, &Rig)> {
        Pane::ALL.into_iter().zip(&self.rigs).filter(|(pane, _)| *pane != self.active)
    }

    fn others_mut(&mut self) -> impl Iterator<Item = &mut Rig> {
        Pane::ALL.into_iter().zip(&mut self.rigs).filter(|(pane, _)| *pane != self.active).map(|(_, rig)| rig)
    }
}

impl Editor {
    /// Whether the view is one of the three that look along an axis, and don't turn.
    pub fn is_view_fixed(&self) -> bool {
        self.panes.as_ref().is_some_and(|panes| panes.active != Pane::Free)
    }

    /// Makes it the editor's, and the one that the panels show.
    pub(crate) fn choose_pane(&mut self, pane: Pane) {
        if let Some(panes) = &mut self.panes {
            panes.enter(pane, &mut self.rig);
            panes.chosen = pane;
        }
    }

    /// Showing them anew aims the three afresh.
    pub(crate) fn show_panes(&mut self, are_shown: bool) {
        self.choose_pane(Pane::Free);
        self.panes = are_shown.then(|| Panes::around(&self.rig, &self.workspace().bounds()));
        if are_shown {
            self.observer.show(false);
        }
    }

    pub(crate) fn rigs_mut(&mut self) -> impl Iterator<Item = &mut Rig> {
        std::iter::once(&mut self.rig).chain(self.panes.iter_mut().flat_map(Panes::others_mut))
    }

    pub fn is_gliding(&self) -> bool {
        self.rig.is_gliding() || self.panes.iter().flat_map(Panes::others).any(|(_, rig)| rig.is_gliding())
    }

    /// In every view.
    pub(crate) fn frame(&mut self, bounds: Aabb) {
        for rig in self.rigs_mut() {
            rig.frame(bounds);
        }
    }
}
