use glam::Vec3;

/// Numbers distinct positions in the order of their first use.
///
/// The table holds numbers only, so it is a quarter of a hash map's size and stays in the cache four times as long.
pub(crate) struct Welder {
    slots: Vec<u32>,
    pub positions: Vec<Vec3>,
}

const FREE: u32 = u32::MAX;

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

    pub fn contains(&self, position: Vec3) -> bool {
        self.slots[self.slot(position)] != FREE
    }

    #[inline]
    fn slot(&self, position: Vec3) -> usize {
        // Adding zero turns −0 into +0.
        let bits = |position: Vec3| (position + 0.0).to_array().map(f32::to_bits);
        let key = bits(position);
        let hash = key
            .iter()
            .fold(0_u64, |hash, &word| (hash.rotate_left(26) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let mask = self.slots.len() - 1;
        let mut slot = (hash >> 32) as usize & mask;
        while self.slots[slot] != FREE && bits(self.positions[self.slots[slot] as usize]) != key {
            slot = (slot + 1) & mask;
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
