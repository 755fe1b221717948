//! A scene with its source, its history and its scripts: the one door for the library, the command line and the editor.

mod editing;
mod history;
mod picking;
mod posing;
mod reading;
pub(crate) mod recovery;
mod script;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::{Arc, OnceLock};

pub(crate) use editing::Title;
pub(crate) use history::{BUDGET as HISTORY_BUDGET, History};
pub(crate) use script::{RunOptions, Script, Story};

use crate::formats::{self, FileError, Loaded, OpenOptions, Progress};
use crate::scene::{Clip, Finding, Journal, Names, Pose, Scene, SceneData, Start, VariantId};
use crate::world::Stage;

/// An open scene, and the edits that were made to it. The default is an empty one.
///
/// A clone is cheap and independent.
#[derive(Clone, Default)]
pub struct Document {
    start: Arc<Start>,
    scene: Scene,
    /// Both are matters of the view, which no step and no script holds.
    pose: Option<Pose>,
    variant: Option<VariantId>,
    /// The scene as it is shown. It is made on first use, and from then on kept up to date.
    stage: OnceLock<Arc<Stage>>,
    /// The edits of all steps, also of those that were undone.
    journal: Journal,
    history: History,
    transaction: Option<Box<editing::Transaction>>,
    names: Names,
    findings: Arc<[Finding]>,
    warnings: Arc<[String]>,
}

impl Document {
    /// Opens a glTF, GLB, FBX, OBJ, STL, PLY, OFF, 3MF, LAS, LAZ, E57, XYZ or PTS file. Its content decides the format.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::open_with(path, OpenOptions::default())
    }

    /// As [`Self::open`], with options.
    pub fn open_with(path: impl AsRef<Path>, options: OpenOptions) -> Result<Self, FileError> {
        formats::open(path.as_ref(), options, &Progress::default()).map(Self::without_file_bytes)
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

    pub(crate) fn from_loaded(Loaded { scene, file, warnings }: Loaded) -> Self {
        let messages = warnings.iter().map(Finding::to_string).collect();
        Self {
            findings: warnings.into(),
            warnings: messages,
            ..Self::starting_from(Arc::new(Start { file: Some(file), scene }))
        }
    }

    /// For a document that is never recovered, and so has no more use for what it has parsed.
    pub(crate) fn without_file_bytes(mut loaded: Loaded) -> Self {
        loaded.file.content = None;
        Self::from_loaded(loaded)
    }

    pub(crate) fn starting_from(start: Arc<Start>) -> Self {
        Self { scene: start.scene.clone(), names: Names::starting_at(&start.scene), start, ..Self::default() }
    }

    /// An empty one for parts of this one, in its coordinates.
    pub(crate) fn for_excerpt(&self) -> Self {
        let scene = SceneData { home: Arc::new(self.scene.home.of_excerpt()), ..SceneData::default() }.into();
        Self::starting_from(Arc::new(Start { file: None, scene }))
    }

    pub(crate) fn scene(&self) -> &Scene {
        &self.scene
    }

    pub(crate) fn scene_as_opened(&self) -> &Scene {
        &self.start.scene
    }

    pub(crate) fn stage(&self) -> &Arc<Stage> {
        self.stage.get_or_init(|| Arc::new(Stage::new(self.as_shown(&self.scene))))
    }

    /// Has all that was drawn of the stage drawn again.
    pub(crate) fn renew_stage(&mut self) {
        self.stage = Arc::new(self.stage().renewed()).into();
    }

    fn update_stage(&mut self) {
        if let Some(old) = self.stage.take() {
            self.stage = Arc::new(old.with_scene(self.as_shown(&self.scene))).into();
        }
    }

    /// All that its file shows, to import into another.
    pub(crate) fn file_as_clip(&self) -> Clip {
        Clip::of_file(self.start.clone())
    }

    /// What was odd about the file. The wording is for people and may change.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The same as [`Self::warnings`], each with its kind and its place.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Saves atomically in the format of the path's extension, in its unit and axes if it has them, and returns warnings
    /// of what that format can't hold.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>, FileError> {
        let saved = formats::save(&self.scene_for(path.as_ref()), path.as_ref(), &Progress::default())?;
        Ok(saved.warnings.iter().map(Finding::to_string).collect())
    }

    /// What a file of this name would hold, and warnings. A glTF or GLB has its side files in it. An OBJ or PLY goes
    /// without its materials and textures, which a warning names.
    pub fn to_bytes(&self, name: &str) -> Result<(Vec<u8>, Vec<Finding>), FileError> {
        formats::save_to_memory(&self.scene_for(Path::new(name)), Path::new(name))
    }
}
