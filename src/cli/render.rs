//! `raypick render`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::ScopedJoinHandle;

use clap::Args;
use glam::DVec3;

use super::args::{Input, PoseArgs, VariantArgs, ViewArgs};
use super::film::{Film, MOST_FRAMES};
use super::light_args::LightArgs;
use super::{Failure, values, warn};
use crate::analysis::{Cancel, CheckOptions, Cut, Painting, Report, WallColors};
use crate::editor::EnvironmentChoice;
use crate::editor::words::number;
use crate::formats::{self, FileError};
use crate::pick::{Mode, Rules};
use crate::render::{Background, Environment, Frame, Lighting, Look, PointLook, Shading};
use crate::scene::{NodeId, Scene};
use crate::view::DepthBuffer;
use crate::world::{ColorBy, Coloring, Stage};

#[derive(Args)]
pub(super) struct RenderArgs {
    #[command(flatten)]
    pub input: Input,
    /// The picture to write. In a row of them the number replaces ### in the name, or else follows it
    #[arg(short, long, value_name = "OUT.png")]
    pub output: PathBuf,
    /// How surfaces are coloured
    #[arg(long, default_value = "lit", value_parser = values::choice(&Shading::ALL, Shading::flag))]
    pub shading: Shading,
    /// With --shading ids: polygon gives each polygon a colour, and any other mode each node
    #[arg(long, default_value = "object", value_parser = values::choice(&Mode::ALL, Mode::name))]
    pub mode: Mode,
    /// transparent, black, white, grey, RRGGBB in hexadecimal, or the environment: environment, blurred
    #[arg(long, value_name = "COLOUR", default_value = "grey", value_parser = values::background)]
    pub background: (Background, [u8; 4]),
    /// The direction of the environment's top [default: 0,1,0 for a file; for a built-in one, --up]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::direction, allow_hyphen_values = true)]
    pub environment_up: Option<DVec3>,
    /// Let surfaces hide each other only as well as they would in such a depth buffer
    #[arg(long, value_name = "KIND", value_parser = values::choice(&DepthBuffer::ALL, DepthBuffer::flag))]
    pub depth_buffer: Option<DepthBuffer>,
    /// With --shading weights: the joint whose weights show
    #[arg(long, value_name = "NODE")]
    pub joint: Option<String>,
    /// With --shading thickness: the wall that is shown red
    #[arg(long, value_name = "D", value_parser = values::distance)]
    pub min_wall: Option<f64>,
    /// Colour point clouds by height, or by the field of this name
    #[arg(long, value_name = "height|FIELD")]
    pub color_by: Option<String>,
    /// The size of points, in pixels from 1 to 12
    #[arg(long, value_name = "PIXELS", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=12))]
    pub point_size: u8,
    /// Fill the cut of --section, and draw its outline
    #[arg(long, requires = "section")]
    pub fill_section: bool,
    /// Write the animation from --time to its end as numbered pictures, so many a second
    #[arg(long, value_name = "RATE", value_parser = values::rate)]
    pub fps: Option<f64>,
    /// Write one turn around the model as so many numbered pictures; with --fps the animation plays meanwhile
    #[arg(long, value_name = "FRAMES", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_FRAMES)))]
    pub turntable: Option<u32>,
    #[command(flatten)]
    pub light: LightArgs,
    #[command(flatten)]
    pub view: ViewArgs,
    #[command(flatten)]
    pub pose: PoseArgs,
    #[command(flatten)]
    pub variant: VariantArgs,
}

pub(super) fn run(args: &RenderArgs) -> Result<(), Failure> {
    args.view.request()?;
    if !args.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(Failure::WrongCall(format!("{}: the name must end in .png", args.output.display())));
    }
    if (args.shading == Shading::Weights) != args.joint.is_some() {
        return Err(Failure::WrongCall("--shading weights and --joint go together".into()));
    }
    let (sender, receiver) = sync_channel(1);
    // The driver starts up while the file and the environment are read, and each pose is made while the last is drawn.
    std::thread::scope(|scope| {
        let environment = scope.spawn(|| environment(args));
        let posing = scope.spawn(move || send_frames(args, environment, &sender));
        let drawn = crate::app::with_headless_renderer(move |mut renderer| {
            let mut told = BTreeSet::new();
            receiver.into_iter().try_for_each(|(path, frame): (PathBuf, Frame)| {
                let pixels = renderer.picture(&frame).map_err(|error| Failure::in_file(&path, error))?;
                warn(&path, &renderer.take_notices().filter(|notice| told.insert(notice.clone())).collect::<Vec<_>>());
                let png = formats::encode_png(&pixels).map_err(|error| Failure::in_file(&path, error))?;
                Ok(formats::write_atomically(&path, &png)?)
            })
        });
        posing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        drawn.map_err(Failure::Failed)?
    })
}

fn environment(args: &RenderArgs) -> Result<Environment, FileError> {
    let environment = match args.light.request(None).environment.unwrap_or_default() {
        EnvironmentChoice::BuiltIn(own) => Environment::BuiltIn(own),
        EnvironmentChoice::File(path) => crate::editor::open_environment(&path)?,
    };
    environment.prepare();
    Ok(environment)
}

fn send_frames(
    args: &RenderArgs,
    environment: ScopedJoinHandle<Result<Environment, FileError>>,
    sender: &SyncSender<(PathBuf, Frame)>,
) -> Result<(), Failure> {
    let document = args.variant.open(&args.input, &args.pose)?;
    let film = Film::new(args, document)?;
    for frame in 0..film.count {
        formats::refuse_input(&film.path(frame), document.scene(), Some(&args.input.file))?;
    }
    warn(&args.input.file, &document.stage().decode_images());
    let rules =
        Rules { section: args.view.section, backfaces: args.view.backfaces, mode: args.mode, ..Rules::default() };
    let joint = args.joint.as_ref().map(|name| joint(document.stage(), name)).transpose();
    let environment = environment.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    let (light, mut lighting) = (args.light.request(Some(args.background.0)), Lighting::default());
    // A picture that is cut out has nothing around the model, unless that is asked for.
    lighting.effects.ground_shadow = args.background.1[3] > 0;
    let up = args.view.request()?.up.filter(|_| matches!(environment, Environment::BuiltIn(_)));
    let look = Look {
        shading: args.shading,
        background: [args.background.1; 2],
        scene_lights: light.scene_lights,
        lighting: light.applied_to(lighting),
        up: args.environment_up.or(up).unwrap_or(DVec3::Y),
        depth_buffer: args.depth_buffer,
        points: PointLook { size: args.point_size, ..PointLook::default() },
        joint: joint.map_err(|cause| Failure::in_file(&args.input.file, cause))?,
        ..Look::of_rules(&rules)
    };
    let walls = (args.shading == Shading::Thickness).then(|| wall_colors(document.scene(), args.min_wall));
    let coloring = args
        .color_by
        .as_ref()
        .map(|name| coloring(document.stage(), name, args.view.request()?.up, &args.input.file))
        .transpose()?;
    for frame in 0..film.count {
        document
            .set_pose(film.pose(frame).or(document.pose()))
            .map_err(|error| Failure::in_file(&args.input.file, error))?;
        let cut = rules.section.filter(|_| args.fill_section).map(|plane| Cut::of(document.stage(), plane));
        let plain = Frame::plain(painted(document.stage(), walls.as_ref(), cut), film.view(frame, document)?, look);
        let picture = Frame { environment: environment.clone(), coloring: coloring.clone(), ..plain };
        // The other thread has failed, and says why.
        if sender.send((film.path(frame), picture)).is_err() {
            break;
        }
    }
    Ok(())
}

/// Says on standard error what the colours mean, since the picture has no legend.
fn wall_colors(scene: &Scene, min_wall: Option<f64>) -> WallColors {
    let options = CheckOptions { measures_walls: true, ..CheckOptions::default() };
    let report = Report::default().next(&Stage::new(scene.clone()), options, &Cancel::default());
    let colors = WallColors::of(&report, scene, min_wall);
    let [thin, thick] = colors.range.map(|thickness| number(thickness, 4));
    super::report("note", &format!("walls are red up to {thin}, and blue from {thick}"));
    colors
}

/// Likewise. A field that is called "height" comes before the height.
fn coloring(stage: &Stage, name: &str, up: Option<DVec3>, file: &std::path::Path) -> Result<Arc<Coloring>, Failure> {
    let fields = stage.field_names();
    let by = if name == "height" && !fields.contains(&name) { ColorBy::Height } else { ColorBy::Field(name.into()) };
    let up = up.or(stage.scene.home.up).and_then(DVec3::try_normalize).unwrap_or(DVec3::Y);
    let choices = std::iter::once("height").chain(fields).collect::<Vec<_>>().join(", ");
    let missing =
        || Failure::in_file(file, format!("no point cloud has values of \"{name}\": --color-by takes {choices}"));
    let coloring = Coloring::of(stage, by, up).ok_or_else(missing)?;
    if coloring.classes.is_empty() {
        let [low, high] = coloring.range.map(|value| number(value, 6));
        super::report("note", &format!("points are violet up to {low}, and yellow from {high}"));
    }
    Ok(Arc::new(coloring))
}

fn painted(stage: &Arc<Stage>, walls: Option<&WallColors>, cut: Option<Cut>) -> Arc<Stage> {
    if walls.is_none() && cut.is_none() {
        return stage.clone();
    }
    let mut painting = Painting::on(&stage.scene);
    if let Some(walls) = walls {
        painting.walls(walls);
    }
    if let Some(cut) = cut {
        painting.section(&cut, true);
    }
    Arc::new(stage.with_scene(painting.finish()))
}

fn joint(stage: &Stage, name: &str) -> Result<NodeId, String> {
    let node = stage.scene.find(name).map_err(|error| error.to_string())?;
    stage.is_joint(node).then_some(node).ok_or_else(|| format!("{} is no joint", stage.scene.label(node)))
}
