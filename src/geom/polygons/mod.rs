//! Cutting polygons and closed outlines into triangles.

pub(super) mod loops;
pub(super) mod sweep_line;
pub(super) mod triangulate;
