//! `raypick render`.

use std::sync::Arc;

use super::args::RenderArgs;
use super::{Failure, warn};
use crate::formats;
use crate::pick::Rules;
use crate::render::{Frame, Look};

pub(super) fn run(args: &RenderArgs) -> Result<(), Failure> {
    args.view.request()?;
    if !args.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(Failure::WrongCall(format!("{}: the name must end in .png", args.output.display())));
    }
    let (sender, receiver) = std::sync::mpsc::channel();
    // The driver starts up while the file is read.
    let drawn = std::thread::scope(|scope| {
        let loading = scope.spawn(move || frame(args).map(|frame| _ = sender.send(frame)));
        let drawn = crate::app::with_headless_renderer(|mut renderer| {
            renderer.picture(&receiver.recv().map_err(|error| error.to_string())?)
        });
        loading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(|()| drawn)
    })?;
    let pixels = drawn.map_err(Failure::Failed)?.map_err(|error| Failure::in_file(&args.output, error))?;
    let png = formats::encode_png(&pixels).map_err(|error| Failure::in_file(&args.output, error))?;
    Ok(formats::write_atomically(&args.output, &png)?)
}

fn frame(args: &RenderArgs) -> Result<Frame, Failure> {
    let stage = args.input.stage()?;
    formats::refuse_input(&args.output, &stage.scene, Some(&args.input.file))?;
    warn(&args.input.file, &stage.decode_images());
    let rules =
        Rules { section: args.view.section, backfaces: args.view.backfaces, mode: args.mode, ..Rules::default() };
    let look = Look {
        shading: args.shading,
        background: [args.background; 2],
        scene_lights: args.lights,
        ..Look::of_rules(&rules)
    };
    Ok(Frame::plain(Arc::new(stage.clone()), args.view.resolve(stage, &stage.bounds, &args.input)?, look))
}
