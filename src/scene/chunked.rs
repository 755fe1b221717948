use std::sync::Arc;

const CHUNK: usize = 128;

/// A list whose clones share every chunk that neither has changed.
#[derive(Clone)]
pub(crate) struct Chunked<T> {
    chunks: Vec<Arc<Vec<T>>>,
}

impl<T> Default for Chunked<T> {
    fn default() -> Self {
        Self { chunks: Vec::new() }
    }
}

impl<T: Clone> Chunked<T> {
    pub fn len(&self) -> usize {
        self.chunks.last().map_or(0, |last| (self.chunks.len() - 1) * CHUNK + last.len())
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        self.chunks.get(index / CHUNK)?.get(index % CHUNK)
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        Arc::make_mut(self.chunks.get_mut(index / CHUNK)?).get_mut(index % CHUNK)
    }

    pub fn push(&mut self, value: T) {
        match self.chunks.last_mut() {
            Some(last) if last.len() < CHUNK => Arc::make_mut(last).push(value),
            _ => self.chunks.push(Arc::new(vec![value])),
        }
    }

    pub fn truncate(&mut self, length: usize) {
        self.chunks.truncate(length.div_ceil(CHUNK));
        let surplus = self.len().saturating_sub(length);
        if let Some(last) = self.chunks.last_mut().filter(|_| surplus > 0) {
            let kept = last.len() - surplus;
            Arc::make_mut(last).truncate(kept);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        self.chunks.iter().flat_map(|chunk| chunk.iter())
    }

    /// The chunks in order, each with whether `other` has the very same one in its place.
    pub fn chunks<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a [T], bool)> {
        let is_shared =
            |number: usize, chunk| other.chunks.get(number).is_some_and(|theirs| Arc::ptr_eq(chunk, theirs));
        self.chunks.iter().enumerate().map(move |(number, chunk)| (&chunk[..], is_shared(number, chunk)))
    }

    /// The indices at which `other` may differ.
    pub fn unshared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        self.chunks(other)
            .zip((0..).step_by(CHUNK))
            .filter(|((_, is_shared), _)| !is_shared)
            .flat_map(|((chunk, _), start)| start..start + chunk.len())
    }
}

impl<T> std::ops::Index<usize> for Chunked<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.chunks[index / CHUNK][index % CHUNK]
    }
}

impl<T> FromIterator<T> for Chunked<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut values = values.into_iter();
        let next_chunk = || Some(values.by_ref().take(CHUNK).collect::<Vec<_>>()).filter(|chunk| !chunk.is_empty());
        Self { chunks: std::iter::from_fn(next_chunk).map(Arc::new).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_copies_one_chunk() {
        let before: Chunked<usize> = (0..1000).collect();
        let mut after = before.clone();
        *after.get_mut(300).unwrap() = 7;
        assert_eq!((before[300], after[300], after.len()), (300, 7, 1000));
        assert!(after.unshared(&before).eq(256..384));
    }
}
