use glam::Vec3;
use rayon::prelude::*;

/// Numbers distinct positions in the order of their first use.
///
/// The table holds numbers only, so it is a quarter of a hash map's size and stays in the cache four times as long.
pub(crate) struct Welder {
    slots: Vec<u32>,
    pub positions: Vec<Vec3>,
}

const FREE: u32 = u32::MAX;
/// So many triangles are first welded among themselves, in a table that fits a core's own cache.
const RUN: usize = if cfg!(test) { 16 } else { 1 << 14 };

/// Adding zero turns −0 into +0.
#[inline(always)]
fn key_of(position: Vec3) -> [u32; 3] {
    bytemuck::cast(position + 0.0)
}

impl Welder {
    pub fn with_capacity(distinct: usize) -> Self {
        Self { slots: vec![FREE; (distinct * 2).max(8).next_power_of_two()], positions: Vec::with_capacity(distinct) }
    }

    #[inline]
    pub fn number(&mut self, position: Vec3) -> u32 {
        if self.positions.len() * 3 >= self.slots.len() * 2 {
            self.grow();
        }
        let slot = self.slot(position);
        if self.slots[slot] == FREE {
            self.slots[slot] = self.positions.len() as u32;
            self.positions.push(position);
        }
        self.slots[slot]
    }

    /// Gives each triangle the numbers that [`Self::number`] would give its corners, on all cores.
    pub fn number_all(&mut self, triangles: &mut [[u32; 3]], corners: impl Fn(usize) -> [Vec3; 3] + Sync) {
        let weld_run = |(run, triangles): (usize, &mut [[u32; 3]])| {
            let mut own = Self::with_capacity(2 * triangles.len());
            for (index, triangle) in (run * RUN..).zip(triangles) {
                let [a, b, c] = corners(index);
                *triangle = [own.number(a), own.number(b), own.number(c)];
            }
            own.positions
        };
        let runs: Vec<_> = triangles.par_chunks_mut(RUN).enumerate().map(weld_run).collect();
        for (triangles, positions) in triangles.chunks_mut(RUN).zip(runs) {
            let mut numbers = Vec::with_capacity(positions.len());
            for some in positions.chunks(64) {
                self.fetch(some);
                numbers.extend(some.iter().map(|&position| self.number(position)));
            }
            for corner in triangles.as_flattened_mut() {
                *corner = numbers[*corner as usize];
            }
        }
    }

    /// Reads what looking these up will read. With no branch between the reads, their cache misses overlap.
    fn fetch(&self, positions: &[Vec3]) {
        let Some(last) = self.positions.len().checked_sub(1) else { return };
        for &position in positions {
            std::hint::black_box(self.positions[last.min(self.slots[self.first_slot(key_of(position))] as usize)].x);
        }
    }

    pub fn contains(&self, position: Vec3) -> bool {
        self.slots[self.slot(position)] != FREE
    }

    #[inline]
    fn first_slot(&self, key: [u32; 3]) -> usize {
        let mix = |hash: u64, &word: &u32| (hash.rotate_left(26) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (key.iter().fold(0, mix) >> 32) as usize & (self.slots.len() - 1)
    }

    #[inline]
    fn slot(&self, position: Vec3) -> usize {
        let key = key_of(position);
        let mut slot = self.first_slot(key);
        while self.slots[slot] != FREE && key_of(self.positions[self.slots[slot] as usize]) != key {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![FREE; self.slots.len() * 2];
        for (number, &position) in self.positions.iter().enumerate() {
            let slot = self.slot(position);
            self.slots[slot] = number as u32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn welding_in_runs_numbers_corners_as_welding_one_by_one_does() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut corner = || Vec3::from([(); 3].map(|()| [-0.0, 0.0, 1.0, 2.5, -7.0][random.usize(..5)]));
        let soup: Vec<_> = (0..10 * RUN + 3).map(|_| [(); 3].map(|()| corner())).collect();
        let ([mut singly, mut in_runs], mut numbers) = ([1, 1].map(Welder::with_capacity), vec![[0; 3]; soup.len()]);
        in_runs.number_all(&mut numbers, |triangle| soup[triangle]);
        assert_eq!(numbers, Vec::from_iter(soup.iter().map(|corners| corners.map(|corner| singly.number(corner)))));
        assert_eq!(in_runs.positions, singly.positions);
    }
}
