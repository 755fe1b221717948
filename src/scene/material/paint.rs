//! Colours that stand for findings. They are never in a document's own scene.

/// sRGB, from what needs attention to what needs none.
pub(crate) const RAMP: [[u8; 3]; 5] = [[226, 58, 52], [244, 140, 56], [244, 220, 96], [104, 196, 160], [74, 130, 214]];
/// For where there is no value.
pub(crate) const NO_VALUE: [u8; 3] = [170, 172, 178];

/// A material that has one keeps its colour in every shading, so that a legend holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Paint {
    Tint,
    /// The mesh's vertex colours.
    Values,
    /// It lies on the section plane, which doesn't cut it.
    Section,
}
