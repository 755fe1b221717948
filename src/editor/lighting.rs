//! Choosing the environment and the light that the window shows a scene in.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::preferences::storable;
use super::{Editor, Level, Request};
use crate::formats::FileError;
use crate::formats::images::panorama;
use crate::render::{Background, BuiltIn, Effect, Environment, Lighting, ToneMapping};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum EnvironmentChoice {
    BuiltIn(BuiltIn),
    File(PathBuf),
}

impl Default for EnvironmentChoice {
    fn default() -> Self {
        Self::BuiltIn(BuiltIn::default())
    }
}

pub(crate) fn open_environment(path: &Path) -> Result<Environment, FileError> {
    panorama::open(path).map(|pixels| Environment::of_pixels(&pixels))
}

/// What the command line asks for. What it leaves out stays as it is.
#[derive(Default)]
pub(crate) struct LightRequest {
    pub environment: Option<EnvironmentChoice>,
    pub rotation: Option<f32>,
    pub exposure: Option<f32>,
    pub tone_mapping: Option<ToneMapping>,
    pub background: Option<Background>,
    pub scene_lights: bool,
    /// The later of two for one effect counts.
    pub effects: Vec<(Effect, bool)>,
}

impl LightRequest {
    pub fn applied_to(&self, old: Lighting) -> Lighting {
        let mut effects = old.effects;
        for &(effect, is_on) in &self.effects {
            *effects.switch(effect) = is_on;
        }
        Lighting {
            rotation: self.rotation.unwrap_or(old.rotation),
            exposure: self.exposure.unwrap_or(old.exposure),
            tone_mapping: self.tone_mapping.unwrap_or(old.tone_mapping),
            background: self.background.unwrap_or(old.background),
            effects,
        }
    }
}

impl Editor {
    /// At the start: the command line's flags, over what the settings remember.
    pub fn request_light(&mut self, request: &LightRequest) {
        self.preferences.lighting = request.applied_to(self.preferences.lighting);
        self.preferences.scene_lights |= request.scene_lights;
        self.use_environment(request.environment.clone().unwrap_or_else(|| self.preferences.environment.clone()));
    }

    /// A file counts once it is read.
    pub(super) fn use_environment(&mut self, choice: EnvironmentChoice) {
        self.coming_environment = None;
        match choice {
            EnvironmentChoice::BuiltIn(own) => {
                self.environment = Environment::BuiltIn(own);
                self.preferences.environment = choice;
            }
            EnvironmentChoice::File(path) => {
                self.coming_environment = Some(path.clone());
                self.requests.push(Request::LoadEnvironment(path));
            }
        }
    }

    pub fn finish_environment(&mut self, path: PathBuf, result: Result<Environment, FileError>) {
        // The user has chosen another meanwhile.
        if self.coming_environment.take_if(|coming| *coming == path).is_none() {
            return;
        }
        match (result, &self.environment) {
            (Ok(environment), _) => {
                self.environment = environment;
                self.preferences.environment = storable(&path).map(EnvironmentChoice::File).unwrap_or_default();
            }
            (Err(error), shown) => {
                // A remembered file that is gone is complained of once.
                if let Environment::BuiltIn(own) = *shown {
                    self.preferences.environment = EnvironmentChoice::BuiltIn(own);
                }
                self.notify(Level::Error, error);
            }
        }
    }
}
