//! Opens the window, or says why it can't be opened.

use std::path::PathBuf;

use super::desktop::file_dialog::FileDialog;
use super::desktop::{self, Desktop};
use super::{App, endings, libraries, requests, settings};
use crate::editor::{LightRequest, RayFile};
use crate::formats;
use crate::pick::Rules;
use crate::render::Renderer;
use crate::view::ViewRequest;

const NEEDS: &str = if cfg!(target_os = "linux") {
    "a display (X11 or Wayland) and OpenGL 3.3. On Debian and Ubuntu, install libgl1, libegl1, libgl1-mesa-dri, \
     libxkbcommon-x11-0, libxcursor1 and libxi6, as scripts/run does; xvfb-run gives a display"
} else {
    "a desktop, and a graphics driver with OpenGL 3.3"
};

/// What the command line asks of the window.
#[derive(Default)]
pub(crate) struct Launch {
    pub files: Vec<PathBuf>,
    pub hit_log: Option<PathBuf>,
    pub rays: Option<RayFile>,
    /// The version to compare with, where `None` is an empty one.
    pub compare: Option<Option<PathBuf>>,
    pub allow_outside: bool,
    pub size: Option<[u32; 2]>,
    pub view: ViewRequest,
    pub rules: Rules,
    /// An animation's name or number, and a time.
    pub pose: Option<(String, f64)>,
    pub variant: Option<String>,
    pub light: LightRequest,
}

pub(crate) fn run(launch: Launch) -> Result<(), String> {
    open_window(launch).inspect_err(|message| desktop::show_failure(message))
}

fn open_window(launch: Launch) -> Result<(), String> {
    if let Some(log) = &launch.hit_log {
        let not_a_model = |model: &PathBuf| formats::refuse_input(log, &Default::default(), Some(model));
        launch.files.iter().try_for_each(not_a_model).map_err(|error| error.to_string())?;
    }
    let hit_log =
        launch.hit_log.as_deref().map(requests::open_hit_log).transpose().map_err(|error| error.to_string())?;
    // While the driver starts up.
    std::thread::spawn(|| crate::render::Environment::default().prepare());
    let remembered = || settings::Settings::load(&settings::Folders::of_user()).1.window_size;
    let size = launch.size.or_else(remembered).unwrap_or([1280, 800]).map(|side| side.min(16_384) as f32);
    let viewport = egui::ViewportBuilder::default()
        .with_title("raypick")
        .with_app_id("raypick")
        .with_inner_size(size)
        .with_icon(icon());
    let desktop = Desktop::listening();
    let create = |creation: &eframe::CreationContext| {
        let renderer = Renderer::new(creation.gl.clone().ok_or("there is no OpenGL context")?)?;
        let app = App::new(&creation.egui_ctx, launch, settings::Folders::of_user(), Some(renderer));
        endings::keep_work_at_the_end(app.autosave.keeper.clone());
        Ok(Box::new(App { hit_log, desktop, file_dialog: FileDialog::of_window(creation), ..app })
            as Box<dyn eframe::App>)
    };
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    libraries::reporting_missing_libraries(|| eframe::run_native("raypick", options, Box::new(create))).map_err(
        |cause| {
            format!(
                "can't open the window: {cause}. It needs {NEEDS}. \
             The subcommands info, get, pick, replay, check, diff, edit and convert need neither: see raypick --help"
            )
        },
    )
}

fn icon() -> egui::IconData {
    let pixels = image::load_from_memory(include_bytes!("../../assets/raypick.png"))
        .map(image::DynamicImage::into_rgba8)
        .unwrap_or_default();
    egui::IconData { width: pixels.width(), height: pixels.height(), rgba: pixels.into_raw() }
}
