//! How large a file may be, after decompression and instancing. docs/formats.md lists these.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::Error;

pub(super) struct Limit {
    pub most: usize,
    what: &'static str,
}

pub(super) const FILE_BYTES: Limit = Limit { most: 1 << 36, what: "bytes" };
pub(super) const TRIANGLES: Limit = Limit { most: 250_000_000, what: "triangles" };
pub(super) const VERTICES: Limit = Limit { most: 500_000_000, what: "vertices" };
pub(super) const POINTS_AND_LINES: Limit = Limit { most: 500_000_000, what: "points and lines" };
pub(super) const NODES: Limit = Limit { most: 4_000_000, what: "nodes" };
pub(super) const DEPTH: Limit = Limit { most: 100_000, what: "levels of nodes" };
pub(super) const INSTANCES: Limit = Limit { most: 16_000_000, what: "placed meshes" };
pub(super) const PLACED_TRIANGLES: Limit = Limit { most: 10_000_000_000, what: "triangles, counting every instance" };
pub(super) const PLACED_POINTS_AND_LINES: Limit =
    Limit { most: 10_000_000_000, what: "points and lines, counting every instance" };
pub(super) const CORNERS: Limit = Limit { most: 100_000, what: "corners in one polygon" };
pub(super) const EXPANDED_BYTES: Limit = Limit { most: 12 << 30, what: "bytes of decompressed geometry" };
pub(super) const FIELDS: Limit = Limit { most: 1000, what: "fields of one point" };
pub(super) const PARTS: Limit = Limit { most: 100_000, what: "parts in an archive" };
pub(super) const COMPONENT_DEPTH: Limit = Limit { most: 200, what: "levels of components" };
pub(super) const XML_DEPTH: Limit = Limit { most: 100, what: "levels of XML elements" };
pub(super) const XML_ELEMENTS: Limit = Limit { most: 16_000_000, what: "XML elements besides a mesh's rows" };
pub(super) const IMAGE_SIDE: Limit = Limit { most: 32_768, what: "pixels on one side" };
pub(super) const IMAGE_BYTES: Limit = Limit { most: 8 << 30, what: "bytes of decoded images" };

impl Limit {
    pub fn check(&self, count: usize) -> Result<(), Error> {
        if count <= self.most {
            Ok(())
        } else {
            Err(Error::new(format!("{count} {} is more than the limit of {}", self.what, self.most)))
        }
    }

    /// Adds to a running total, unless that would pass the limit.
    pub fn spend(&self, spent: &AtomicUsize, count: usize) -> Result<(), Error> {
        let add = |before: usize| before.checked_add(count).filter(|&total| total <= self.most);
        spent
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, add)
            .map(drop)
            .or_else(|before| self.check(before.saturating_add(count)))
    }
}
