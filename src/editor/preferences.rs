//! What is remembered between runs.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{EnvironmentChoice, PictureOptions};
use crate::analysis::Limits;
use crate::geom::{MOST_FITTED, VolumeKind};
use crate::render::{Lighting, PointLook, Shading};

const TEXT_SIZES: std::ops::RangeInclusive<f32> = 0.5..=3.0;

/// The absolute path, unless it is no Unicode, which is all that the settings' JSON holds.
pub(super) fn storable(path: &Path) -> Option<PathBuf> {
    Some(std::path::absolute(path).unwrap_or_else(|_| path.to_owned())).filter(|path| path.to_str().is_some())
}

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
    pub measurements: bool,
    pub fill_section: bool,
    pub limits: Limits,
    pub scene_lights: bool,
    pub environment: EnvironmentChoice,
    pub lighting: Lighting,
    pub points: PointLook,
    pub picture: PictureOptions,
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
    /// Without the text size's part in it. `None` until the window has been resized.
    pub window_size: Option<[u32; 2]>,
    /// A factor for all that the window shows.
    pub text_size: f32,
    /// The inspector shows transforms in the world, not in the parent.
    pub world_values: bool,
    /// A change of one scale or size changes the other two alike.
    pub uniform_scale: bool,
    /// The folder of parts.
    pub library: Option<PathBuf>,
    /// Where a file was last chosen.
    pub last_folder: Option<PathBuf>,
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
            measurements: true,
            fill_section: true,
            limits: Limits::default(),
            scene_lights: false,
            environment: EnvironmentChoice::default(),
            lighting: Lighting::default(),
            points: PointLook::default(),
            picture: PictureOptions::default(),
            statistics: false,
            working: false,
            disagreement: false,
            fit_kind: VolumeKind::Capsule,
            fit_count: 12,
            left_drag_selects: false,
            select_through: false,
            type_paths: false,
            local_axes: false,
            snap: Snap::Grid,
            grid_step: 0.25,
            angle_step: 15.0,
            align_to_normal: false,
            left_panel: true,
            right_panel: true,
            panel_sizes: [264.0, 300.0, 250.0],
            window_size: None,
            text_size: 1.0,
            world_values: false,
            uniform_scale: false,
            library: None,
            last_folder: None,
            recent: Vec::new(),
        }
    }
}

impl Preferences {
    pub fn is_sound(&self) -> bool {
        self.grid_step > 0.0
            && self.angle_step > 0.0
            && self.lighting.is_sound()
            && PointLook::SIZES.contains(&self.points.size)
            && self.picture.is_sound()
            && self.limits.min_wall.is_none_or(|least| least > 0.0)
            && (1..=MOST_FITTED).contains(&self.fit_count)
            && TEXT_SIZES.contains(&self.text_size)
            && self.window_size.is_none_or(|size| size.iter().all(|side| (100..=16_384).contains(side)))
            && self.panel_sizes.iter().all(|size| (0.0..10_000.0).contains(size))
    }

    pub fn remember(&mut self, path: &Path) {
        self.remember_folder_of(path);
        if let Some(path) = storable(path) {
            self.recent.retain(|known| *known != path);
            self.recent.insert(0, path);
            self.recent.truncate(10);
        }
    }

    pub fn remember_folder_of(&mut self, path: &Path) {
        self.last_folder = storable(path).and_then(|path| path.parent().map(Path::to_owned));
    }

    /// By tenths. With none it is back at its usual size.
    pub(super) fn step_text_size(&mut self, tenths: Option<f32>) {
        let stepped = tenths.map_or(1.0, |tenths| (self.text_size * 10.0 + tenths).round() / 10.0);
        self.text_size = stepped.clamp(*TEXT_SIZES.start(), *TEXT_SIZES.end());
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Snap {
    Off,
    /// Moves end on the world's grid. Turns go by the angle step, and scaling by tenths.
    Grid,
    /// Likewise, but moves go by whole steps from where they began.
    Steps,
    Vertex,
    Edge,
    Surface,
    Box,
}

impl Snap {
    pub const ALL: [Self; 7] = [Self::Off, Self::Grid, Self::Steps, Self::Vertex, Self::Edge, Self::Surface, Self::Box];

    pub fn name(self) -> &'static str {
        ["No snap", "Grid", "Steps", "Vertex", "Edge", "Surface", "Box"][self as usize]
    }

    pub fn has_steps(self) -> bool {
        matches!(self, Self::Grid | Self::Steps)
    }
}
