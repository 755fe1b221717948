//! What a command that is greyed out is waiting for, where its name doesn't tell.

use crate::editor::Command;

impl Command {
    pub fn needs(self) -> Option<&'static str> {
        use Command::*;
        Some(match self {
            CropToSelection => "Select what is to stay: points in Vertex mode (4), or polygons (2).",
            CropToSection => "Set a section plane, with the scene at rest.",
            Flip | Extrude | Separate => "Select polygons, in Polygon mode (2).",
            LayFlat | SectionOnPolygon => "Click a face first.",
            AddVolume(_) | FitVolumes | Repair | Weld | RecomputeNormals | RemoveSmallShells => "Select a mesh first.",
            Align(..) | Join => "Select two nodes or more.",
            Distribute(_) => "Select three nodes or more.",
            ReplaceByPart => "Choose a part in the library (A), and select the nodes to replace.",
            ExportColliders => "Give a node hit volumes first, in Volume mode (7).",
            AlignByMarkers => "Put three landmarks or more on each of two models (Shift+K).",
            GiveView | EditLens => "Select a camera, or look through one.",
            _ => return None,
        })
    }
}
