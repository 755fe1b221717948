//! The backdrop: a copy of the picture so far, sharp and ever more blurred, in which glass looks up what is behind it.

use super::{Setup, Targets, tone};
use crate::render::gpu::programs::Shader;
use crate::render::gpu::target::Target;
use crate::render::{Frame, RenderError, Resources};

pub(super) fn copy_backdrop(
    resources: &mut Resources,
    frame: &Frame,
    setup: &Setup,
    targets: &mut Targets,
) -> Result<(), RenderError> {
    Target::sized(&mut targets.backdrop, &resources.gpu, targets.scene.size, &[glow::RGBA16F, glow::R32F])?;
    let Some(backdrop) = &targets.backdrop else { return Ok(()) };
    tone::gather(resources, frame, setup, targets, (Shader::Backdrop, backdrop))?;
    for texture in &backdrop.textures {
        texture.make_mipmaps(&resources.gpu);
    }
    resources.gpu.check_memory()
}
