//! A sampler's keys, and the values between them.

use std::sync::Arc;

use glam::DQuat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Each value stands between its two tangents.
    CubicSpline,
}

impl Interpolation {
    pub const ALL: [Self; 3] = [Self::Step, Self::Linear, Self::CubicSpline];

    /// As glTF spells it.
    pub fn name(self) -> &'static str {
        ["STEP", "LINEAR", "CUBICSPLINE"][self as usize]
    }
}

#[derive(Clone)]
pub(crate) struct Keys {
    /// In seconds. A list that can't be read is empty.
    pub times: Arc<[f32]>,
    pub values: Arc<[f32]>,
    pub interpolation: Interpolation,
    /// Which of the file's samplers it is, or was made from.
    pub in_file: Option<usize>,
}

impl PartialEq for Keys {
    /// By bits, so that damaged keys equal themselves.
    fn eq(&self, other: &Self) -> bool {
        let is_same = |a: &Arc<[f32]>, b: &Arc<[f32]>| {
            Arc::ptr_eq(a, b) || bytemuck::cast_slice::<_, u32>(a) == bytemuck::cast_slice::<_, u32>(b)
        };
        (self.interpolation, self.in_file) == (other.interpolation, other.in_file)
            && is_same(&self.times, &other.times)
            && is_same(&self.values, &other.values)
    }
}

/// Where a time is among the keys.
#[derive(Clone, Copy)]
struct Segment {
    /// The last key that isn't later, or else the first.
    key: usize,
    /// Zero on a key and outside the keys.
    share: f64,
    seconds: f64,
}

impl Keys {
    #[cfg(test)]
    pub fn new(times: impl Into<Arc<[f32]>>, values: impl Into<Arc<[f32]>>, interpolation: Interpolation) -> Self {
        Self { times: times.into(), values: values.into(), interpolation, in_file: None }
    }

    pub fn values_a_key(&self) -> usize {
        if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 }
    }

    /// Fails if they can't be played as values of so many numbers.
    pub fn check(&self, width: usize) -> Result<(), String> {
        let needed = self.times.len() * self.values_a_key() * width;
        if self.times.is_empty() {
            return Err("it has no keys".into());
        }
        if !self.times.iter().all(|time| time.is_finite()) {
            return Err("a key's time is not a number".into());
        }
        // Equal times break glTF's rule too, but exporters write them for a jump, and they play well.
        if !self.times.is_sorted() {
            return Err("its times are out of order".into());
        }
        let Some(values) = self.values.get(..needed) else {
            return Err(format!("it has too few values: {} numbers, where its keys need {needed}", self.values.len()));
        };
        if values.iter().all(|value| value.is_finite()) { Ok(()) } else { Err("a key's value is not a number".into()) }
    }

    fn segment(&self, time: f64) -> Segment {
        // Keys are f32, so a typed 0.1 must count as on the key at 0.1.
        let next = self.times.partition_point(|&key| key <= time as f32);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.times[key] == time as f32 {
            return Segment { key, share: 0.0, seconds: 0.0 };
        }
        let (start, end) = (f64::from(self.times[key]), f64::from(self.times[next]));
        Segment { key, share: (time - start) / (end - start), seconds: end - start }
    }

    /// One number of a key's value.
    fn number(&self, key: usize, width: usize, lane: usize) -> f64 {
        let count = self.values_a_key();
        self.values[(key * count + count / 2) * width + lane].into()
    }

    fn interpolate(&self, Segment { key, share, seconds }: Segment, width: usize, lane: usize) -> f64 {
        let from = self.number(key, width, lane);
        if share == 0.0 || self.interpolation == Interpolation::Step {
            return from;
        }
        let rise = self.number(key + 1, width, lane) - from;
        if self.interpolation == Interpolation::Linear {
            return from + rise * share;
        }
        let [leaving, arriving] = [2, 3].map(|place| f64::from(self.values[(3 * key + place) * width + lane]));
        let rest = 1.0 - share;
        from + rise * share * share * (3.0 - 2.0 * share) + seconds * share * rest * (leaving * rest - arriving * share)
    }

    /// The value at a time, for keys that pass [`Self::check`] with this width.
    pub fn sample(&self, time: f64, width: usize) -> impl Iterator<Item = f64> {
        let segment = self.segment(time);
        (0..width).map(move |lane| self.interpolate(segment, width, lane))
    }

    pub fn sample_array<const N: usize>(&self, time: f64) -> [f64; N] {
        let segment = self.segment(time);
        std::array::from_fn(|lane| self.interpolate(segment, N, lane))
    }

    /// For a flag or a code, which has nothing between two values.
    pub fn sample_held(&self, time: f64) -> f64 {
        self.number(self.segment(time).key, 1, 0)
    }

    /// It turns the short way, at an even pace.
    pub fn sample_rotation(&self, time: f64) -> DQuat {
        let unit = |rotation: DQuat| Some(rotation.normalize()).filter(|unit| unit.is_finite()).unwrap_or_default();
        if self.interpolation != Interpolation::Linear {
            return unit(DQuat::from_array(self.sample_array(time)));
        }
        let Segment { key, share, .. } = self.segment(time);
        let at = |key| DQuat::from_array(std::array::from_fn(|lane| self.number(key, 4, lane)));
        if share == 0.0 || at(key) == at(key + 1) {
            return unit(at(key));
        }
        unit(at(key)).slerp(unit(at(key + 1)), share)
    }

    /// The same keys with each value changed. `change` is told whether it has a tangent instead.
    pub fn changed<const N: usize>(&self, change: impl Fn([f64; N], bool) -> [f64; N]) -> Self {
        let (count, values) = (self.values_a_key(), self.values.as_chunks::<N>().0);
        let values = values.iter().take(self.times.len() * count).enumerate().flat_map(|(index, value)| {
            change(value.map(f64::from), index % count != count / 2).map(|number| number as f32 + 0.0)
        });
        Self { values: values.collect(), ..self.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_time_is_on_the_key_that_rounds_to_it() {
        let keys = Keys::new([0.0, 0.1, 0.7], [1.0, 2.0, 3.0], Interpolation::Step);
        assert_eq!(
            [-1.0, 0.099, 0.1, 0.7, 9.0].map(|time| keys.sample_array(time)),
            [1.0, 1.0, 2.0, 3.0, 3.0].map(|x| [x])
        );
    }

    #[test]
    fn two_keys_at_one_time_are_a_jump() {
        let keys = Keys::new([0.0, 1.0, 1.0, 2.0], [0.0, 1.0, 5.0, 7.0], Interpolation::Linear);
        assert_eq!(
            (keys.check(1), [0.5, 1.0, 1.5].map(|time| keys.sample_array(time))),
            (Ok(()), [[0.5], [5.0], [6.0]])
        );
    }

    #[test]
    fn a_spline_follows_the_cubic_whose_slopes_it_has() {
        // t³ and its slope, at 1 and 3.
        let keys = Keys::new([1.0, 3.0], [9.0, 1.0, 3.0, 27.0, 27.0, 9.0], Interpolation::CubicSpline);
        for time in [1.0, 1.25, 2.0, 2.9, 3.0_f64] {
            assert!((keys.sample_array::<1>(time)[0] - time.powi(3)).abs() < 1e-12, "{time}");
        }
    }
}
