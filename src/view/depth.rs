//! What the depth buffers of games can tell apart.

use super::View;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DepthBuffer {
    Bits16,
    Bits24,
    /// An f32 that is 1 at the near plane and 0 at the far one.
    ReversedFloat,
}

impl DepthBuffer {
    pub const ALL: [Self; 3] = [Self::Bits16, Self::Bits24, Self::ReversedFloat];

    pub fn name(self) -> &'static str {
        ["16-bit", "24-bit", "Reversed float"][self as usize]
    }

    pub fn flag(self) -> &'static str {
        ["16", "24", "reversed"][self as usize]
    }

    /// How many even steps it has from near to far, if its steps are even.
    pub fn steps(self) -> Option<f64> {
        [Some(65_535.0), Some(16_777_215.0), None][self as usize]
    }

    /// The least distance along the view axis that always gives two surfaces at this depth different values.
    pub fn gap(self, view: &View, depth: f64) -> f64 {
        let View { near, far, .. } = *view;
        // What is stored, from 1 at near to 0 at far, and how fast that falls with depth.
        let (stored, slope) = if view.is_perspective() {
            (near / depth * (far - depth) / (far - near), near / depth * far / depth / (far - near))
        } else {
            ((far - depth) / (far - near), 1.0 / (far - near))
        };
        let step = self.steps().map_or_else(|| f32_step(stored), f64::recip);
        // No buffer is finer than the f32 depth that it is given.
        (step / slope).max(f32_step(depth))
    }
}

/// From one f32 of this size to the next.
fn f32_step(value: f64) -> f64 {
    value.abs().log2().floor().exp2() * f64::from(f32::EPSILON)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_the_width_of_a_step_of_the_buffer() {
        let perspective = View { near: 0.01, far: 5000.0, ..View::default() };
        for (view, depth) in [(perspective, 3.0), (perspective, 40.0), (perspective.with_ortho(1.0), 40.0)] {
            let from_far = |depth: f64| {
                (view.far - depth) / (view.far - view.near)
                    * if view.is_perspective() { view.near / depth } else { 1.0 }
            };
            for buffer in DepthBuffer::ALL {
                let stored = |depth: f64| match buffer.steps() {
                    Some(steps) => (from_far(depth) * steps).round() as u32,
                    None => (from_far(f64::from(depth as f32)) as f32).to_bits(),
                };
                let gap = buffer.gap(&view, depth);
                let mut values: Vec<_> = (-500..500).map(|at| stored(depth + gap * f64::from(at) / 100.0)).collect();
                values.dedup();
                assert!((9..=12).contains(&values.len()), "{buffer:?} at {depth}: {}", values.len());
            }
        }
        assert!((DepthBuffer::Bits24.gap(&View::default(), 100.0) - 0.00596).abs() < 1e-5);
    }
}
