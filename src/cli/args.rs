//! The subcommands, the window's flags, and those that subcommands share. Their own are in their modules.
//!
//! Scripts depend on all of these: add to them, but never rename one or change its meaning.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use glam::DVec3;

use super::light_args::LightArgs;
use super::{Failure, values};
use crate::app::Launch;
use crate::document::Document;
use crate::editor::RayFile;
use crate::geom::Plane;
use crate::pick::{Backfaces, Mode, Rules};
use crate::render::Background;
use crate::scene::Projection;
use crate::view::ViewRequest;

const EXAMPLES: &str = "Examples:
  raypick                                   open the window on the demo scene
  raypick scan.ply --mode vertex --hit-log clicks.jsonl
  raypick level.glb --rays probes.csv
  raypick info ship.glb
  raypick pick ship.glb --ray 0,1,5,0,0,-1 --all
  raypick edit ship.glb -o ship.glb --translate Mast 0,0.5,0 --rename Mast Foremast
  raypick render ship.glb -o ship.png --background transparent

Exit status: 0 on success (a miss too), 1 if a file can't be read, edited or written, or if --strict or
--exit-code finds something, 2 for a wrong call.";

/// A 3D scene editor that picks exactly what is drawn, and says why.
#[derive(Parser)]
#[command(name = "raypick", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub window: WindowArgs,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Print counts, bounds, area, the node tree, animations and warnings
    #[command(after_help = "Example:\n  raypick info ship.glb --json")]
    Info(super::info::InfoArgs),
    /// Print a property or any other part of the scene as JSON; glTF's default where the file has none
    #[command(
        after_help = "POINTER is a JSON pointer into the scene laid out as glTF, whatever the file's format. A name that only
one item has may stand for its number.

Examples:
  raypick get ship.glb /materials/Hull/pbrMetallicRoughness/roughnessFactor
  raypick get ship.glb /nodes/Mast/extras"
    )]
    Get(GetArgs),
    /// Cast a pixel, a ray, a segment or a table of rays, and print what is hit
    #[command(after_help = "Examples:
  raypick pick ship.glb --ray 0,1,5,0,0,-1 --all
  raypick pick ship.glb --pixel 640,400 --eye 0,1,5 --target 0,1,0 --json
  raypick pick ship.glb --segment 0,1,5,0,1,0 --radius 0.25
  raypick pick ship.glb --rays probes.csv --csv")]
    Pick(super::pick::PickArgs),
    /// Cast each record of a hit log again, and name those that now differ
    #[command(after_help = "Example:\n  raypick replay ship.glb clicks.jsonl")]
    Replay(super::replay::ReplayArgs),
    /// Find holes, flipped and crossing polygons, thin walls, missing files and other problems
    #[command(after_help = "Examples:
  raypick check part.stl --min-wall 0.8
  raypick check prop.glb --strict --max-triangles 20000 --max-texture 2048 --max-bytes 5MB
  raypick edit part.stl -o mended.stl --repair 0")]
    Check(super::check::CheckArgs),
    /// List what has changed between two versions of a scene, whatever their formats and numbering
    #[command(after_help = "Example:\n  raypick diff ship-monday.glb ship.glb")]
    Diff(super::diff::DiffArgs),
    /// Apply edits in the order given, and save
    #[command(args = super::edit::flags(), after_help = "NODE is a node's number in FILE, a name that only one node has, or a path of names such as Left/Wheel.

Examples:
  raypick edit ship.glb -o out.glb --duplicate Mast Mizzen --translate Mizzen -3,0,0
  raypick edit ship.glb -o out.glb --set /materials/Hull/pbrMetallicRoughness/baseColorFactor '#203040' --record fixes.txt
  raypick edit exported-again.glb -o out.glb --script fixes.txt")]
    Edit(super::edit::EditArgs),
    /// Save in the format of OUT's extension, and warn of what it can't hold
    #[command(after_help = "Example:\n  raypick convert part.obj part.glb")]
    Convert(super::edit::ConvertArgs),
    /// Draw the scene into a PNG file, or numbered ones, with the window's renderer
    #[command(after_help = "Examples:
  raypick render part.stl -o part.png --shading clay --up 0,0,1 --size 1920x1080
  raypick render fox.glb -o 'walk-###.png' --animation Walk --fps 24
  raypick render part.stl -o turn.png --turntable 36 --up 0,0,1")]
    Render(super::render::RenderArgs),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  raypick completions bash > ~/.local/share/bash-completion/completions/raypick")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(super) struct WindowArgs {
    /// Models to open. The first is the document, and the others are imported into it
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Append each click's record to this file, as one line of JSON
    #[arg(long, value_name = "PATH")]
    hit_log: Option<PathBuf>,
    /// Cast, log and draw the rays of a table or a saved hit log; - is standard input
    #[arg(long, value_name = "TABLE")]
    rays: Option<PathBuf>,
    /// Open the Changes tab against this other version
    #[arg(long, value_name = "OLD")]
    compare: Option<PathBuf>,
    /// Read glTF buffers that lie outside the model's folder
    #[arg(long)]
    allow_outside: bool,
    /// What shows behind the scene
    #[arg(long, value_parser = values::choice(&Background::ALL, Background::name))]
    background: Option<Background>,
    #[command(flatten)]
    light: LightArgs,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    pose: PoseArgs,
    #[command(flatten)]
    variant: VariantArgs,
}

impl WindowArgs {
    pub fn launch(self) -> Result<Launch, Failure> {
        let is_bare_word =
            |file: &&PathBuf| file.extension().is_none() && file.components().count() == 1 && !file.exists();
        if let Some(word) = self.files.first().filter(is_bare_word) {
            let hint = "A subcommand comes before all flags: see raypick --help";
            return Err(Failure::WrongCall(format!("there is no file or subcommand \"{}\". {hint}", word.display())));
        }
        let (view, rules) = (self.view.request()?, self.rules.rules(&self.view, Mode::Object, false)?);
        let read = |path: PathBuf| super::pick::read_input(&path).map(|bytes| RayFile { path, bytes: Some(bytes) });
        Ok(Launch {
            rays: self.rays.map(read).transpose()?,
            files: self.files.into_iter().filter(|file| !super::diff::is_nothing(file)).collect(),
            compare: self.compare.map(|path| (!super::diff::is_nothing(&path)).then_some(path)),
            hit_log: self.hit_log,
            allow_outside: self.allow_outside,
            size: self.view.size,
            view,
            rules,
            pose: self.pose.wanted(),
            variant: self.variant.name,
            light: self.light.request(self.background),
        })
    }
}

#[derive(Args, Clone)]
pub(super) struct Input {
    /// A glTF, GLB, FBX, OBJ, STL, PLY, OFF, 3MF, LAS, LAZ, E57, XYZ or PTS file
    pub file: PathBuf,
    /// Read glTF buffers that lie outside the model's folder
    #[arg(long)]
    pub allow_outside: bool,
    /// Set by the subcommands that save.
    #[arg(skip)]
    pub keep_coordinates: bool,
}

#[derive(Args)]
pub(super) struct GetArgs {
    #[command(flatten)]
    pub input: Input,
    /// Such as /nodes/0/translation
    pub pointer: String,
}

/// Whatever is left out is fitted so that the whole scene shows.
#[derive(Args)]
#[command(next_help_heading = "View")]
pub(super) struct ViewArgs {
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
    target: Option<DVec3>,
    /// The direction that is up in the picture [default: 0,1,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
    up: Option<DVec3>,
    /// The vertical field of view [default: 45]
    #[arg(long, value_name = "DEGREES", value_parser = values::number, allow_hyphen_values = true, conflicts_with = "ortho")]
    fov: Option<f64>,
    /// An orthographic view of this full height, in scene units
    #[arg(long, value_name = "HEIGHT", value_parser = values::number, allow_hyphen_values = true)]
    ortho: Option<f64>,
    /// The near plane's depth
    #[arg(long, value_name = "N", value_parser = values::number, allow_hyphen_values = true)]
    near: Option<f64>,
    /// The far plane's depth
    #[arg(long, value_name = "F", value_parser = values::number, allow_hyphen_values = true)]
    far: Option<f64>,
    /// Look through a node's camera
    #[arg(long, value_name = "NODE")]
    camera: Option<String>,
    /// The size of the picture or the window [default: 1280x800]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// Physical pixels in a logical pixel, for the reach of points and lines (not for the window)
    #[arg(long, value_name = "S", default_value = "1", value_parser = values::distance)]
    display_scale: f64,
    /// Keep only the points with n·p ≤ D
    #[arg(long, value_name = "NX,NY,NZ,D", value_parser = values::plane, allow_hyphen_values = true)]
    pub section: Option<Plane>,
    /// Whether back faces are drawn and picked
    #[arg(long, default_value = "material", value_parser = values::choice(&Backfaces::ALL, Backfaces::name))]
    pub backfaces: Backfaces,
}

impl ViewArgs {
    pub fn request(&self) -> Result<ViewRequest, Failure> {
        let projection = self.fov.map(Projection::Perspective).or(self.ortho.map(Projection::Orthographic));
        let Self { eye, target, up, near, far, .. } = *self;
        let request = ViewRequest { eye, target, up, projection, near, far, camera: self.camera.clone() };
        request.check().map(|()| request).map_err(|error| Failure::WrongCall(error.to_string()))
    }

    pub fn resolve(
        &self,
        request: &ViewRequest,
        stage: &crate::world::Stage,
        bounds: [&crate::geom::Aabb; 2],
        input: &Input,
    ) -> Result<crate::view::View, Failure> {
        let view = request
            .resolve(stage, bounds, self.size.unwrap_or([1280, 800]))
            .map_err(|error| Failure::of_view(&input.file, error))?;
        let view = crate::view::View { scale: self.display_scale, ..view };
        view.check().map(|()| view).map_err(|error| Failure::WrongCall(error.to_string()))
    }
}

/// Without these the scene is at rest.
#[derive(Args)]
#[command(next_help_heading = "Pose")]
pub(super) struct PoseArgs {
    /// An animation's number, or a name that only one has [default with --time: 0]
    #[arg(long, value_name = "NAME")]
    animation: Option<String>,
    /// The time in it, as the file counts it [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = values::number, allow_hyphen_values = true)]
    time: Option<f64>,
}

impl PoseArgs {
    fn wanted(&self) -> Option<(String, f64)> {
        let is_posed = self.animation.is_some() || self.time.is_some();
        is_posed.then(|| (self.animation.clone().unwrap_or("0".into()), self.time.unwrap_or(0.0)))
    }

    /// The file's document, in this pose.
    pub fn open(&self, input: &Input) -> Result<&'static mut Document, Failure> {
        let document = input.open()?;
        if let Some((name, time)) = self.wanted() {
            document.pose_by_name(&name, time).map_err(|error| Failure::in_file(&input.file, error))?;
        }
        Ok(document)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Materials")]
pub(super) struct VariantArgs {
    /// A KHR_materials_variants variant, by its name or number
    #[arg(id = "variant", long, value_name = "NAME", allow_hyphen_values = true)]
    name: Option<String>,
}

impl VariantArgs {
    /// The file's document, in this variant and that pose.
    pub fn open(&self, input: &Input, pose: &PoseArgs) -> Result<&'static mut Document, Failure> {
        let document = pose.open(input)?;
        document.set_variant(self.name.as_deref()).map_err(|error| Failure::in_file(&input.file, error))?;
        Ok(document)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Pick")]
pub(super) struct RuleArgs {
    /// What a hit is [default: polygon; in the window, object]
    #[arg(long, value_parser = values::choice(&Mode::ALL, Mode::name))]
    mode: Option<Mode>,
    /// Pick nothing farther along the ray
    #[arg(long, value_name = "D", value_parser = values::number, allow_hyphen_values = true)]
    max_distance: Option<f64>,
    /// Sweep a ball of this radius along the ray, in object or polygon mode
    #[arg(long, value_name = "R", value_parser = values::distance, allow_hyphen_values = true)]
    radius: Option<f64>,
}

impl RuleArgs {
    pub fn rules(&self, view: &ViewArgs, default_mode: Mode, all: bool) -> Result<Rules, Failure> {
        let (mode, max_distance, radius) = (self.mode.unwrap_or(default_mode), self.max_distance, self.radius);
        if radius.is_some() && !mode.can_sweep() {
            return Err(Failure::WrongCall("--radius sweeps a ball in object or polygon mode only".into()));
        }
        Ok(Rules { mode, section: view.section, backfaces: view.backfaces, max_distance, all, radius })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_flags_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
