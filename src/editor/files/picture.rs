//! What *Save a picture* asks.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PictureOptions {
    /// In pixels. `None` is the viewport's.
    pub size: Option<[u32; 2]>,
    pub transparent: bool,
    pub grid: bool,
    pub selection: bool,
    pub markers: bool,
    pub measurements: bool,
    /// Spheres, volumes and the skeleton, as far as the window shows them.
    pub volumes: bool,
    /// Those of lights and cameras.
    pub icons: bool,
    /// Loaded ones, and that of the hit log's row.
    pub rays: bool,
    /// The gizmo, or a measurement under way.
    pub tool: bool,
}

impl Default for PictureOptions {
    fn default() -> Self {
        Self {
            size: None,
            transparent: false,
            grid: false,
            selection: false,
            markers: true,
            measurements: true,
            volumes: false,
            icons: false,
            rays: false,
            tool: false,
        }
    }
}

impl PictureOptions {
    pub const SIDES: std::ops::RangeInclusive<u32> = 1..=16_384;

    pub fn is_sound(&self) -> bool {
        self.size.iter().flatten().all(|side| Self::SIDES.contains(side))
    }
}
