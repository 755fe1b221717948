//! The library's front door.

use std::path::Path;

use glam::DVec2;

use crate::formats::{self, FileError, Loaded, OpenOptions, Progress};
use crate::geom::Ray;
use crate::pick::{self, Mode, Record, Rules};
use crate::scene::{Edit, EditError, NodeId};
use crate::view::{View, ViewError};
use crate::world::Stage;

/// An open scene. The default is an empty one.
///
/// A clone is cheap and independent, so keeping one is a way to undo.
#[derive(Clone, Default)]
pub struct Document {
    stage: Stage,
    warnings: Vec<String>,
}

impl Document {
    /// Opens a glTF, GLB, OBJ, STL or PLY file. Its content decides the format.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::open_with(path, OpenOptions::default())
    }

    /// As [`Self::open`], with options.
    pub fn open_with(path: impl AsRef<Path>, options: OpenOptions) -> Result<Self, FileError> {
        formats::open(path.as_ref(), options, &Progress::default()).map(Self::from_loaded)
    }

    /// Reads a file's content from memory. `name` stands for the file in messages; no side file is looked for.
    ///
    /// ```
    /// let error = raypick::Document::from_bytes("tri.obj", b"v 0 0 0\nf 1 2 3".to_vec()).err().unwrap();
    /// assert!(error.to_string().starts_with("tri.obj: line 2: vertex index 2 is out of range"));
    /// ```
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, FileError> {
        formats::parse(bytes.into(), Path::new(name), None, OpenOptions::default(), &Progress::default())
            .map(Self::from_loaded)
    }

    fn from_loaded(Loaded { scene, warnings }: Loaded) -> Self {
        Self { stage: Stage::new(scene), warnings }
    }

    /// What was odd about the file. The wording is for people and may change.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The shown nodes with their names, in the order of their numbers. Edits and saves don't change these numbers.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &str)> {
        self.stage.scene.all_nodes().filter(|&(id, _)| self.stage.shows(id)).map(|(id, node)| (id, node.name.as_str()))
    }

    /// Finds a node by its number, or by a name that only one node has.
    pub fn find(&self, name_or_number: &str) -> Result<NodeId, EditError> {
        self.stage.scene.find(name_or_number)
    }

    /// Applies an edit and returns its warnings. If it is refused, nothing has changed.
    pub fn apply(&mut self, edit: &Edit) -> Result<Vec<String>, EditError> {
        let mut scene = self.stage.scene.clone();
        let warnings = scene.apply(edit)?;
        self.stage = self.stage.with_scene(scene);
        Ok(warnings)
    }

    /// Saves atomically in the format of the path's extension, and returns warnings of what that format can't hold.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>, FileError> {
        formats::save(&self.stage.scene, path.as_ref(), &Progress::default()).map(|saved| saved.warnings)
    }

    /// Builds the trees that make many picks fast. Picks give the same answers without them.
    pub fn prepare(&self) {
        self.stage.prepare();
    }

    /// A perspective view of this many pixels that shows the whole scene. Its planes cut into nothing that a mode picks.
    pub fn overview(&self, size: [u32; 2]) -> View {
        let view = View { size, ..View::default() }.overview(&self.stage.bounds);
        let [near, far] = view.fitted_planes(&Mode::Sphere.reach(&self.stage));
        View { near, far, ..view }
    }

    /// Casts a ray, which is valid from its origin on. One without a direction hits nothing.
    pub fn pick_ray(&self, ray: Ray, rules: &Rules) -> Record {
        match Ray::new(ray.origin, ray.direction) {
            Some(ray) => pick::cast_ray(&self.stage, ray, rules),
            None => pick::cast_ray(&Stage::default(), ray, rules),
        }
    }

    /// Casts a pixel's ray, which is valid between the view's near and far planes.
    /// The centre of the top-left pixel is (0.5, 0.5).
    ///
    /// ```
    /// use raypick::{DVec2, DVec3, Document, Edit, Reason, Rules, Shape};
    ///
    /// let mut document = Document::default();
    /// document.apply(&Edit::Add(Shape::Cube, "Crate".into()))?;
    /// let mut view = document.overview([800, 600]);
    /// (view.eye, view.near, view.far) = (DVec3::new(0.0, 0.0, 5.0), 4.5, 10.0);
    /// let mut rules = Rules::default();
    /// rules.all = true;
    ///
    /// let record = document.pick_pixel(&view, DVec2::new(400.0, 300.0), &rules)?;
    /// assert_eq!((record.skipped[0].distance, record.skipped[0].reason), (4.0, Reason::Near));
    /// assert_eq!((record.hits[0].distance, record.hits[0].front), (6.0, Some(false)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pick_pixel(&self, view: &View, pixel: DVec2, rules: &Rules) -> Result<Record, ViewError> {
        view.check().map(|()| pick::cast_pixel(&self.stage, view, pixel, rules, usize::MAX))
    }
}
