//! The flags about light, which the window and `render` share. Those of `args.rs` have the same promise.

use std::path::PathBuf;

use clap::Args;

use super::values;
use crate::editor::{EnvironmentChoice, LightRequest};
use crate::render::{Background, BuiltIn, Effect, Lighting, ToneMapping};

#[derive(Args)]
#[command(next_help_heading = "Light")]
pub(super) struct LightArgs {
    /// studio, daylight, overcast, sunset, none, or an equirectangular .hdr or .exr file [default: studio]
    #[arg(long, value_name = "NAME|FILE")]
    environment: Option<PathBuf>,
    /// Turn the environment about its up
    #[arg(long, value_name = "DEGREES", value_parser = values::number, allow_hyphen_values = true)]
    environment_rotation: Option<f64>,
    /// Each stop doubles the light [default: 0]
    #[arg(long, value_name = "STOPS", value_parser = stops, allow_hyphen_values = true)]
    exposure: Option<f32>,
    /// How bright light is fitted into the picture [default: neutral]
    #[arg(long, value_parser = values::choice(&ToneMapping::ALL, ToneMapping::name))]
    tone_mapping: Option<ToneMapping>,
    /// Add the file's punctual lights, with their shadows
    #[arg(long)]
    lights: bool,
    /// Leave out costly parts of the picture
    #[arg(long, value_name = "PART,...", value_delimiter = ',', value_parser = values::choice(&Effect::ALL, Effect::flag))]
    without: Vec<Effect>,
    /// Put in such parts, as the ground shadow on a transparent background
    #[arg(long, value_name = "PART,...", value_delimiter = ',', value_parser = values::choice(&Effect::ALL, Effect::flag))]
    with: Vec<Effect>,
}

fn stops(text: &str) -> Result<f32, String> {
    let (least, most) = Lighting::EXPOSURES.into_inner();
    let stops = Some(values::number(text)? as f32).filter(|stops| Lighting::EXPOSURES.contains(stops));
    stops.ok_or_else(|| format!("an exposure is from {least} to {most} stops"))
}

impl LightArgs {
    pub fn request(&self, background: Option<Background>) -> LightRequest {
        let choice = |name: &PathBuf| {
            let own = BuiltIn::ALL.into_iter().find(|own| name.as_os_str().eq_ignore_ascii_case(own.name()));
            own.map_or_else(|| EnvironmentChoice::File(name.clone()), EnvironmentChoice::BuiltIn)
        };
        let switched = |effects: &[Effect], is_on| effects.iter().map(|&effect| (effect, is_on)).collect::<Vec<_>>();
        LightRequest {
            environment: self.environment.as_ref().map(choice),
            rotation: self.environment_rotation.map(|degrees| degrees.rem_euclid(360.0) as f32),
            exposure: self.exposure,
            tone_mapping: self.tone_mapping,
            background,
            scene_lights: self.lights,
            effects: [switched(&self.with, true), switched(&self.without, false)].concat(),
        }
    }
}
