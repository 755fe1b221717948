//! What is remembered between runs.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::geom::{MOST_FITTED, VolumeKind};
use crate::render::Shading;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Preferences {
    pub dark: bool,
    pub shading: Shading,
    pub grid: bool,
    pub wireframe: bool,
    pub xray: bool,
    pub spheres: bool,
    pub skeleton: bool,
    pub scene_lights: bool,
    pub statistics: bool,
    /// The steps of the pick under the pointer.
    pub working: bool,
    pub disagreement: bool,
    pub fit_kind: VolumeKind,
    pub fit_count: usize,
    pub left_drag_selects: bool,
    /// Box and lasso take what is hidden behind other things too.
    pub select_through: bool,
    pub type_paths: bool,
    pub local_axes: bool,
    pub snap: Snap,
    pub grid_step: f64,
    /// In degrees.
    pub angle_step: f64,
    pub align_to_normal: bool,
    pub left_panel: bool,
    pub right_panel: bool,
    /// The widths of the left and right panels, and the outliner's height.
    pub panel_sizes: [f32; 3],
    pub recent: Vec<PathBuf>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            dark: true,
            shading: Shading::Lit,
            grid: true,
            wireframe: false,
            xray: false,
            spheres: false,
            skeleton: false,
            scene_lights: false,
            statistics: false,
            working: false,
            disagreement: false,
            fit_kind: VolumeKind::Capsule,
            fit_count: 12,
            left_drag_selects: false,
            select_through: false,
            type_paths: false,
            local_axes: false,
            snap: Snap::Off,
            grid_step: 0.25,
            angle_step: 15.0,
            align_to_normal: false,
            left_panel: true,
            right_panel: true,
            panel_sizes: [264.0, 300.0, 250.0],
            recent: Vec::new(),
        }
    }
}

impl Preferences {
    pub fn is_sound(&self) -> bool {
        self.grid_step > 0.0
            && self.angle_step > 0.0
            && (1..=MOST_FITTED).contains(&self.fit_count)
            && self.panel_sizes.iter().all(|size| (0.0..10_000.0).contains(size))
    }

    pub fn remember(&mut self, path: &std::path::Path) {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        // The settings are JSON, which holds only Unicode.
        if path.to_str().is_some() {
            self.recent.retain(|known| *known != path);
            self.recent.insert(0, path);
            self.recent.truncate(10);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Snap {
    Off,
    /// Moves go by the grid step, turns by the angle step, and scaling by tenths.
    Grid,
    Vertex,
    Surface,
}

impl Snap {
    pub const ALL: [Self; 4] = [Self::Off, Self::Grid, Self::Vertex, Self::Surface];

    pub fn name(self) -> &'static str {
        ["No snap", "Snap to grid and angle", "Snap to vertex", "Snap to surface"][self as usize]
    }
}
