//! The application's icon: a ray that hits a polygon.

pub(super) fn icon() -> egui::IconData {
    let pixels = image::load_from_memory(include_bytes!("../../assets/raypick.png"))
        .map(image::DynamicImage::into_rgba8)
        .unwrap_or_default();
    egui::IconData { width: pixels.width(), height: pixels.height(), rgba: pixels.into_raw() }
}
