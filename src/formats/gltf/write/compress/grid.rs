//! The grids that compression rounds values to, and finding the one that values were rounded to before.

use crate::formats::gltf::accessor::Accessor;

/// So many steps along a mesh's longest side, or more, make the error at most 1/32,000 of that side.
pub(super) const POSITION_STEPS: f64 = 16_383.0;
/// Likewise across a texture.
const UV_STEPS: f64 = 4095.0;
/// Finer than this, f32 itself is the grid.
const MOST_BITS: u32 = 22;

/// For texture coordinates that span this much. Those of a tiled texture need be no finer than the positions.
pub(super) fn uv_step(span: f64) -> f64 {
    (span.min(1.0) / UV_STEPS).max(span / POSITION_STEPS)
}

/// The least and the greatest of each component.
#[derive(Clone)]
pub(super) struct Bounds(Vec<[f64; 2]>);

impl Bounds {
    pub fn around<'a>(lists: impl IntoIterator<Item = &'a Accessor>) -> Self {
        let mut lanes = Vec::new();
        for list in lists {
            lanes.resize(lanes.len().max(list.layout.width), [f64::INFINITY, f64::NEG_INFINITY]);
            for (lane, number) in (0..list.layout.width).cycle().zip(list.numbers()) {
                let [least, most] = lanes[lane];
                lanes[lane] = [least.min(number.into()), most.max(number.into())];
            }
        }
        Self(lanes)
    }

    pub fn longest(&self) -> f64 {
        self.0.iter().map(|[least, most]| most - least).fold(0.0, f64::max)
    }

    fn least(&self) -> Vec<f64> {
        self.0.iter().map(|lane| lane[0]).collect()
    }

    /// How far the arithmetic of a decoder may have put a value from its grid.
    fn noise(&self) -> f64 {
        3.0 * f64::from(f32::EPSILON)
            * self.0.as_flattened().iter().fold(self.longest(), |most, end| most.max(end.abs()))
    }
}

/// A cube of 2^bits points on a side, as Draco has it.
pub(super) struct Grid {
    pub origin: Vec<f64>,
    step: f64,
    pub bits: u32,
}

impl Grid {
    /// The smallest one with this step that covers the bounds. `None` if that is as good as no rounding.
    pub fn over(bounds: &Bounds, step: f64) -> Option<Self> {
        Self::through(&bounds.least(), step, bounds)
    }

    fn through(point: &[f64], step: f64, bounds: &Bounds) -> Option<Self> {
        let snapped = |(&[least, _], on): (&[f64; 2], &f64)| on + ((least - on) / step).round() * step;
        let origin: Vec<_> = bounds.0.iter().zip(point).map(snapped).collect();
        let steps = bounds
            .0
            .iter()
            .zip(&origin)
            .map(|([_, most], origin)| ((most - origin) / step).round())
            .fold(1.0, f64::max);
        let bits = (steps + 1.0).log2().ceil() as u32;
        (step > 0.0 && bits <= MOST_BITS).then_some(Self { origin, step, bits })
    }

    /// The grid that `old` lies on, made finer than `step` if some of `new` lie off it. So what an edit has left
    /// alone is not rounded a second time.
    pub fn continuing(old: &Accessor, new: &Accessor, step: f64) -> Option<Self> {
        let (before, bounds) = (Bounds::around([old]), Bounds::around([new]));
        let (least, noise) = (before.least(), before.noise());
        let lies_on = |numbers: &[f32], step: f64| {
            let is_on = |(&number, least): (&f32, &f64)| {
                let steps = (f64::from(number) - least) / step;
                (steps - steps.round()).abs() * step <= noise
            };
            numbers.iter().zip(least.iter().cycle()).all(is_on)
        };
        let (numbers, longest) = (old.numbers(), before.longest());
        // Nearly all are ruled out by the first numbers.
        let mut own = (1..1 << MOST_BITS)
            .map(|steps| longest / f64::from(steps))
            .find(|&step| longest == 0.0 || lies_on(&numbers, step))?;
        if !lies_on(&new.numbers(), own) {
            own /= (own / step).log2().ceil().max(0.0).exp2();
        }
        // A step that the noise could fill means that they had not been rounded.
        if longest > 0.0 && own < 4.0 * noise {
            return None;
        }
        Self::through(&least, own, &bounds).or_else(|| Self::over(&bounds, step))
    }

    /// The corner opposite its origin.
    pub fn end(&self) -> Vec<f64> {
        self.origin.iter().map(|origin| origin + self.step * f64::from((1 << self.bits) - 1)).collect()
    }
}
