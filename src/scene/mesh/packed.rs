//! A long list of whole numbers, each in about as many bits as it differs from its neighbours by. A scan's fields take
//! half their size or less so, and any one of them is still read at once.

const BLOCK: usize = 512;

/// Each of its numbers is `least + (n << shift)`, for an `n` of `width` bits.
#[derive(Clone, Copy, PartialEq)]
struct Block {
    least: u64,
    first_word: u32,
    width: u8,
    shift: u8,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Packed {
    blocks: Vec<Block>,
    words: Vec<u64>,
    /// Those after the last full block.
    rest: Vec<u64>,
}

impl Packed {
    pub fn len(&self) -> usize {
        self.blocks.len() * BLOCK + self.rest.len()
    }

    #[inline]
    pub fn push(&mut self, number: u64) {
        self.rest.push(number);
        if self.rest.len() == BLOCK {
            self.close_block();
        }
    }

    fn close_block(&mut self) {
        // As signed numbers, those around zero are near each other.
        let least = self.rest.iter().map(|number| number.cast_signed()).min().unwrap_or(0).cast_unsigned();
        let used = self.rest.iter().fold(0, |used, number| used | number.wrapping_sub(least));
        let shift = used.trailing_zeros() % 64;
        let (first_word, width) = (self.words.len(), (64 - (used >> shift).leading_zeros()) as usize);
        self.blocks.push(Block { least, first_word: first_word as u32, width: width as u8, shift: shift as u8 });
        let (mut waiting, mut waiting_bits) = (0_u128, 0);
        for number in self.rest.drain(..).filter(|_| width > 0) {
            waiting |= u128::from(number.wrapping_sub(least) >> shift) << waiting_bits;
            waiting_bits += width;
            if waiting_bits >= 64 {
                self.words.push(waiting as u64);
                waiting >>= 64;
                waiting_bits -= 64;
            }
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> u64 {
        let Some(block) = self.blocks.get(index / BLOCK) else { return self.rest[index % BLOCK] };
        let bit = index % BLOCK * usize::from(block.width);
        let word =
            |next: usize| u128::from(self.words.get(block.first_word as usize + bit / 64 + next).map_or(0, |w| *w));
        let number = ((word(0) | word(1) << 64) >> (bit % 64)) & ((1 << block.width) - 1);
        block.least.wrapping_add((number as u64) << block.shift)
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn is_all_zero(&self) -> bool {
        self.words.is_empty()
            && self.blocks.iter().map(|block| &block.least).chain(&self.rest).all(|&number| number == 0)
    }
}

impl FromIterator<u64> for Packed {
    fn from_iter<I: IntoIterator<Item = u64>>(numbers: I) -> Self {
        let mut packed = Self::default();
        for number in numbers {
            packed.push(number);
        }
        packed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_width_come_back_and_take_no_more_than_that() {
        let random = &mut fastrand::Rng::with_seed(1);
        for width in 0..=64 {
            let (base, shift) = (u64::from(random.u32(..)).wrapping_neg(), random.u32(..=64 - width.max(1)));
            let mut number = || base.wrapping_add(random.u64(..).unbounded_shr(64 - width) << shift);
            let numbers: Vec<_> = (0..2 * BLOCK + 7).map(|_| number()).collect();
            let packed: Packed = numbers.iter().copied().collect();
            assert!(packed.iter().eq(numbers), "{width}");
            assert!(packed.words.len() * 64 <= 2 * BLOCK * width as usize, "{width}");
        }
    }
}
