//! A renderer with no window to be seen.

use crate::render::Renderer;

/// Through EGL, which needs no display.
#[cfg(target_os = "linux")]
pub(crate) fn with_headless_renderer<T>(work: impl FnOnce(Renderer) -> T) -> Result<T, String> {
    use glutin::api::egl::device::Device;
    use glutin::api::egl::display::Display;
    use glutin::config::{ConfigSurfaceTypes, ConfigTemplateBuilder};
    use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};
    use glutin::prelude::*;

    let open = |device: Device| -> Result<_, Box<dyn std::error::Error>> {
        let template = ConfigTemplateBuilder::new()
            .with_surface_type(ConfigSurfaceTypes::empty())
            .with_depth_size(0)
            .with_stencil_size(0)
            .build();
        let attributes = ContextAttributesBuilder::new()
            .with_profile(GlProfile::Core)
            .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))));
        // SAFETY: the device comes from EGL itself, and no window or display handle is passed that could dangle.
        // The functions are loaded for the context that has just been made current.
        unsafe {
            let display = Display::with_device(&device, None)?;
            let config = display.find_configs(template)?.next().ok_or("it has no configuration")?;
            let context = display.create_context(&config, &attributes.build(None))?.make_current_surfaceless()?;
            let gl = glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name));
            Ok((context, Renderer::new(std::sync::Arc::new(gl))?))
        }
    };
    let mut cause = "there is no EGL device".to_owned();
    let devices = Device::query_devices().map_err(|_| cause = "the EGL library is missing".into());
    let opened =
        devices.into_iter().flatten().find_map(|device| open(device).map_err(|error| cause = error.to_string()).ok());
    let help =
        "On Debian and Ubuntu: apt install libegl1 libegl-mesa0 libgl1-mesa-dri. The other subcommands need no OpenGL";
    let (context, renderer) = opened.ok_or_else(|| format!("there is no usable OpenGL 3.3: {cause}. {help}"))?;
    let result = work(renderer);
    _ = context.make_not_current();
    Ok(result)
}

/// Other systems give a context only to a window, so this opens one that is never shown.
#[cfg(not(target_os = "linux"))]
pub(crate) fn with_headless_renderer<T>(work: impl FnOnce(Renderer) -> T) -> Result<T, String> {
    struct Closing;
    impl eframe::App for Closing {
        fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
            context.send_viewport_cmd(egui::ViewportCommand::Close);
        }

        fn ui(&mut self, _: &mut egui::Ui, _: &mut eframe::Frame) {}
    }
    let mut result = None;
    let options =
        eframe::NativeOptions { viewport: egui::ViewportBuilder::default().with_visible(false), ..Default::default() };
    let create = |creation: &eframe::CreationContext| {
        result = Some(work(Renderer::new(creation.gl.clone().ok_or("there is no OpenGL context")?)?));
        Ok(Box::new(Closing) as Box<dyn eframe::App>)
    };
    eframe::run_native("raypick", options, Box::new(create))
        .map_err(|error| format!("there is no usable OpenGL 3.3: {error}"))?;
    result.ok_or_else(|| "there is no usable OpenGL 3.3".into())
}
