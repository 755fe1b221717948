//! Where the section plane goes, and the arrow that drags it.

use glam::{DVec2, DVec3};

use crate::editor::Workspace;
use crate::editor::tools::{arm_length, gap_to};
use crate::geom::Plane;

impl Workspace<'_> {
    /// The foot and the tip of the arrow.
    pub fn section_handle(self) -> Option<[DVec3; 2]> {
        let (plane, middle) = (self.rules.section?.normalized(), self.bounds().non_empty()?.center());
        let foot = middle - plane.normal * plane.height(middle);
        Some([foot, foot + plane.normal * arm_length(foot, &self.rig.view.camera()).max(0.0) * 0.8])
    }

    pub(crate) fn is_on_section_handle(self, pixel: DVec2) -> bool {
        self.section_handle().and_then(|arrow| gap_to(&arrow, 0.0, &self.rig.view.camera(), pixel)).is_some()
    }

    /// That of the clicked polygon, or else of the first selected one.
    pub(crate) fn picked_plane(self) -> Option<Plane> {
        let selected = self.selection.polygons().next().map(|(node, all)| (node, all[0]));
        let (node, polygon) = self.picked.and_then(|hit| Some((hit.node, hit.polygon?))).or(selected)?;
        let instance = self.stage().instance(node, self.picked.and_then(|hit| hit.instance))?;
        let normal = instance.polygon_normal(polygon).try_normalize()?;
        // Just inside, so that the polygon itself is cut away whole instead of flickering.
        let inside = instance.vertex(instance.mesh().polygon(polygon)[0]) - normal * instance.bounds.radius() * 1e-4;
        Some(Plane::through(inside, normal))
    }

    /// Through the middle of the selection or the scene, cutting away the side that faces us.
    pub(crate) fn plane_across(self, axis: DVec3) -> Plane {
        let bounds = self.selection_bounds().non_empty().or(self.stage().bounds.non_empty());
        let normal = if axis.dot(self.rig.view.camera().forward) > 0.0 { -axis + 0.0 } else { axis };
        Plane::through(bounds.map_or(DVec3::ZERO, |bounds| bounds.center()), normal)
    }
}
