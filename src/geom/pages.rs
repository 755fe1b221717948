//! Memory in huge pages, for long lists that are read all over.

use bytemuck::Pod;
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

/// A list of fixed length. A long one asks for huge pages: a ray reads a tree all over, and with small pages most of
/// its time goes into translating addresses. They are also quicker to get.
pub(crate) enum Pages<T> {
    Small(Vec<T>),
    /// With the range of bytes that holds the list.
    Huge(MmapMut, std::ops::Range<usize>),
}

impl<T: Pod> Pages<T> {
    pub fn zeroed(count: usize) -> Self {
        let bytes = count * size_of::<T>();
        let map = (bytes >= HUGE_PAGE && cfg!(target_os = "linux"))
            .then(|| MmapMut::map_anon(bytes + 2 * HUGE_PAGE).ok())
            .flatten();
        let Some(map) = map else { return Self::Small(vec![T::zeroed(); count]) };
        // It is only a hint, and small pages work too.
        #[cfg(target_os = "linux")]
        let _refused = map.advise(memmap2::Advice::HugePage);
        let start = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        Self::Huge(map, start..start + bytes)
    }
}

impl<T: Pod> Clone for Pages<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::zeroed(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

impl<T: Pod> std::ops::Deref for Pages<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Small(items) => items,
            Self::Huge(map, range) => bytemuck::cast_slice(&map[range.clone()]),
        }
    }
}

impl<T: Pod> std::ops::DerefMut for Pages<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Small(items) => items,
            Self::Huge(map, range) => bytemuck::cast_slice_mut(&mut map[range.clone()]),
        }
    }
}
