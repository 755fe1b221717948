//! What the window says when a system library is missing.

/// The windowing libraries panic when a system library that they load is missing. This turns such a panic
/// into a cause, and leaves any other alone.
pub(super) fn reporting_missing_libraries(run: impl FnOnce() -> eframe::Result) -> Result<(), String> {
    let usual = std::panic::take_hook();
    let is_about_a_library = |text: &str| text.contains(".so") || text.to_lowercase().contains("library");
    std::panic::set_hook(Box::new(move |info| {
        if !info.payload_as_str().is_some_and(is_about_a_library) {
            usual(info);
        }
    }));
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)) {
        // winit puts the place in its own source before the cause.
        Ok(result) => result.map_err(|error| {
            error
                .to_string()
                .rsplit_once(".rs:")
                .and_then(|(_, rest)| rest.split_once(": ").map(|(_, cause)| cause.to_owned()))
                .unwrap_or(error.to_string())
        }),
        Err(panic) => {
            match panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied()) {
                Some(text) if is_about_a_library(text) => Err(text.trim_end_matches('.').to_owned()),
                _ => std::panic::resume_unwind(panic),
            }
        }
    }
    .map_err(|cause| cause.trim_end_matches('.').to_owned())
}
