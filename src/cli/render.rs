//! `raypick render`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};

use super::args::RenderArgs;
use super::film::Film;
use super::{Failure, warn};
use crate::formats;
use crate::pick::Rules;
use crate::render::{Frame, Look, Shading};
use crate::scene::NodeId;
use crate::world::Stage;

pub(super) fn run(args: &RenderArgs) -> Result<(), Failure> {
    args.view.request()?;
    if !args.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(Failure::WrongCall(format!("{}: the name must end in .png", args.output.display())));
    }
    if (args.shading == Shading::Weights) != args.joint.is_some() {
        return Err(Failure::WrongCall("--shading weights and --joint go together".into()));
    }
    let (sender, receiver) = sync_channel(1);
    // The driver starts up while the file is read, and each pose is made while the last is drawn.
    std::thread::scope(|scope| {
        let posing = scope.spawn(move || send_frames(args, &sender));
        let drawn = crate::app::with_headless_renderer(move |mut renderer| {
            receiver.into_iter().try_for_each(|(path, frame): (PathBuf, Frame)| {
                let pixels = renderer.picture(&frame).map_err(|error| Failure::in_file(&path, error))?;
                let png = formats::encode_png(&pixels).map_err(|error| Failure::in_file(&path, error))?;
                Ok(formats::write_atomically(&path, &png)?)
            })
        });
        posing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        drawn.map_err(Failure::Failed)?
    })
}

fn send_frames(args: &RenderArgs, sender: &SyncSender<(PathBuf, Frame)>) -> Result<(), Failure> {
    let document = args.variant.open(&args.input, &args.pose)?;
    let film = Film::new(args, document)?;
    for frame in 0..film.count {
        formats::refuse_input(&film.path(frame), document.scene(), Some(&args.input.file))?;
    }
    warn(&args.input.file, &document.stage().decode_images());
    let rules =
        Rules { section: args.view.section, backfaces: args.view.backfaces, mode: args.mode, ..Rules::default() };
    let joint = args.joint.as_ref().map(|name| joint(document.stage(), name)).transpose();
    let look = Look {
        shading: args.shading,
        background: [args.background; 2],
        scene_lights: args.lights,
        depth_buffer: args.depth_buffer,
        joint: joint.map_err(|cause| Failure::in_file(&args.input.file, cause))?,
        ..Look::of_rules(&rules)
    };
    for frame in 0..film.count {
        document
            .set_pose(film.pose(frame).or(document.pose()))
            .map_err(|error| Failure::in_file(&args.input.file, error))?;
        let picture = Frame::plain(Arc::clone(document.stage()), film.view(frame, document)?, look);
        // The other thread has failed, and says why.
        if sender.send((film.path(frame), picture)).is_err() {
            break;
        }
    }
    Ok(())
}

fn joint(stage: &Stage, name: &str) -> Result<NodeId, String> {
    let node = stage.scene.find(name).map_err(|error| error.to_string())?;
    stage.is_joint(node).then_some(node).ok_or_else(|| format!("{} is no joint", stage.scene.label(node)))
}
