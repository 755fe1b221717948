//! Open a 3D scene or a scan, cast rays and pixels into it, edit it, and save it without disturbing the rest.
//!
//! This is the core of the `raypick` editor. Start at [`Document`]; an [`Edit`] is the only way to change one.
//! With `default-features = false`, the window and the command line are left out, with the crates that they need.
//!
//! ```
//! use raypick::{DVec3, Document, Edit, Ray, Rules, Shape};
//!
//! let mut document = Document::default();
//! document.apply(&Edit::Add(Shape::Cube, "Crate".into()))?;
//! let node = document.find("Crate")?;
//! document.apply(&Edit::Translate(node, DVec3::new(3.0, 0.0, 0.0)))?;
//!
//! let ray = Ray::new(DVec3::new(3.2, 0.3, 5.0), DVec3::NEG_Z).ok_or("no direction")?;
//! let record = document.pick_ray(ray, &Rules::default());
//! assert_eq!((record.hits[0].node, record.hits[0].distance), (node, 4.0));
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("yard.glb");
//! document.save(&path)?;
//! assert_eq!(Document::open(&path)?.pick_ray(ray, &Rules::default()).hits[0].name, "Crate");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(
    not(feature = "app"),
    allow(dead_code, unused_imports, reason = "the window and the command line use them")
)]

#[cfg(feature = "app")]
mod analysis;
#[cfg(feature = "app")]
mod app;
#[cfg(feature = "app")]
mod cli;
mod document;
#[cfg(feature = "app")]
mod editor;
mod formats;
mod geom;
mod pick;
#[cfg(feature = "app")]
mod render;
mod scene;
#[cfg(feature = "app")]
mod ui;
mod view;
mod world;

#[cfg(feature = "bench")]
#[doc(hidden)]
pub use app::bench::run as bench_window;
#[cfg(feature = "app")]
#[doc(hidden)]
pub use cli::run;
pub use document::Document;
pub use formats::{FileError, OpenOptions};
pub use geom::{Plane, Ray, Volume, VolumeKind};
#[doc(no_inline)]
pub use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};
pub use pick::{Backfaces, Fields, Hit, Mode, Reason, Record, Rules, Skipped};
pub use scene::{
    AnimationId, Clip, Compression, Defect, Edit, EditError, Finding, FindingKind, ImageEncoding, ImageFile, ImageId,
    KeyOffset, MaterialId, Motion, NodeId, Outcome, Place, Pointer, PolygonId, Pose, Shape, TriangleId, VariantId,
    VertexId,
};
#[doc(no_inline)]
pub use serde_json::{Value, json};
pub use view::{View, ViewError};
