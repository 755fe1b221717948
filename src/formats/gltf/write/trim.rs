//! Cuts the bytes of dropped accessors and buffer views out of their buffers.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::document::Gltf;
use super::references::{Kind, PerKind, root_links};
use crate::formats::gltf::accessor::ElementType;
use crate::formats::gltf::extensions::MESHOPT;
use crate::formats::gltf::json::{Json, as_index};

/// `views_are_shared` says that an unknown extension may read any part of a view that stays.
pub(super) fn trim(document: &mut Gltf, kept: &PerKind<Vec<bool>>, views_are_shared: bool) {
    let partly_used = if views_are_shared { FxHashMap::default() } else { partly_used_views(document, kept) };
    let (mut holed, mut ranges) = (FxHashSet::default(), FxHashMap::<usize, Vec<Range<usize>>>::default());
    for (index, view) in Kind::View.of_mut(&mut document.json).iter_mut().enumerate() {
        each_range(view, |range| {
            let Some((buffer, span)) = span_of(range) else { return };
            let (spans, is_kept) = (ranges.entry(buffer).or_default(), kept[Kind::View as usize][index]);
            match partly_used.get(&index) {
                Some(users) => {
                    spans.extend(users.iter().map(|(_, part)| span.start + part.start..span.start + part.end))
                }
                None => spans.extend(is_kept.then_some(span)),
            }
            holed.extend((!is_kept || partly_used.contains_key(&index)).then_some(buffer));
        });
    }
    let mut compactions = FxHashMap::default();
    for buffer in holed.union(&std::mem::take(&mut document.holed)).copied() {
        let Some(blob) = document.blob_of(Kind::Buffer, buffer).map(|blob| &mut document.blobs[blob]) else { continue };
        let Some((bytes, compaction)) = Compaction::of(&blob.bytes, ranges.remove(&buffer).unwrap_or_default()) else {
            continue;
        };
        let length = bytes.len();
        // Padding is no reason to write a side file again.
        if !holed.contains(&buffer) && length + 8 > blob.bytes.len() {
            continue;
        }
        blob.bytes = bytes.into();
        blob.changed = true;
        document.item(Kind::Buffer, buffer)["byteLength"] = length.into();
        compactions.insert(buffer, compaction);
    }
    let mut accessor_offsets = Vec::new();
    for (index, view) in Kind::View
        .of_mut(&mut document.json)
        .iter_mut()
        .enumerate()
        .filter(|(index, _)| kept[Kind::View as usize][*index])
    {
        each_range(view, |range| {
            let Some((compaction, span)) =
                span_of(range).and_then(|(buffer, span)| Some((compactions.get(&buffer)?, span)))
            else {
                return;
            };
            let Some(users) = partly_used.get(&index) else { return set_offset(range, compaction.moved(span.start)) };
            let starts = users.iter().map(|(_, part)| compaction.moved(span.start + part.start));
            // The view's start keeps its remainder, so that each accessor's offset stays a multiple of its component.
            let first = starts.clone().min().unwrap_or(0);
            let first = first - ((first + 4 - span.start % 4) % 4).min(first);
            let end = starts.clone().zip(users).map(|(start, (_, part))| start + part.len()).max().unwrap_or(first);
            accessor_offsets.extend(starts.zip(users).map(|(start, (accessor, _))| (*accessor, start - first)));
            set_offset(range, first);
            range["byteLength"] = (end - first).into();
        });
    }
    for (accessor, offset) in accessor_offsets {
        set_offset(document.item(Kind::Accessor, accessor), offset);
    }
}

/// The views that lost an accessor and are read by plain accessors only, with the part that each of those reads.
fn partly_used_views(document: &mut Gltf, kept: &PerKind<Vec<bool>>) -> FxHashMap<usize, Vec<(usize, Range<usize>)>> {
    let (mut users, mut lost, mut whole) =
        (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default(), FxHashSet::default());
    for kind in [Kind::Accessor, Kind::Image, Kind::Mesh] {
        for (index, &is_kept) in kept[kind as usize].iter().enumerate() {
            match (is_kept, (kind == Kind::Accessor).then(|| part_read_by(&document.json, index)).flatten()) {
                (true, Some((view, part))) => users.entry(view).or_default().push((index, part)),
                _ => kind.each_link(document.item(kind, index), |target, view| {
                    if is_kept { &mut whole } else { &mut lost }.extend((target == Kind::View).then_some(view));
                }),
            }
        }
    }
    whole.extend(
        root_links(&mut document.json).into_iter().filter(|(kind, _)| *kind == Kind::View).map(|(_, view)| view),
    );
    users.retain(|view, _| lost.contains(view) && !whole.contains(view));
    users
}

fn part_read_by(json: &Value, accessor: usize) -> Option<(usize, Range<usize>)> {
    let accessor = &json["accessors"][accessor];
    let (index, layout) = (as_index(&accessor["bufferView"])?, ElementType::of(accessor).ok()?);
    let (view, start) = (&json["bufferViews"][index], as_index(&accessor["byteOffset"]).unwrap_or(0));
    let length = as_index(&accessor["count"])?
        .checked_sub(1)?
        .checked_mul(as_index(&view["byteStride"]).unwrap_or(layout.size()))?
        .checked_add(layout.size())?;
    let is_plain = accessor["sparse"].is_null()
        && view["extensions"].is_null()
        && !matches!(accessor.text("type"), "MAT2" | "MAT3");
    (is_plain && start.checked_add(length)? <= as_index(&view["byteLength"])?).then_some((index, start..start + length))
}

/// Visits a view, and the compressed range that it may have in another buffer.
pub(super) fn each_range(view: &mut Value, mut visit: impl FnMut(&mut Value)) {
    visit(view);
    for name in MESHOPT {
        if let Some(extension) = view.get_mut("extensions").and_then(|all| all.get_mut(name)) {
            visit(extension);
        }
    }
}

pub(super) fn span_of(range: &Value) -> Option<(usize, Range<usize>)> {
    let start = as_index(&range["byteOffset"]).unwrap_or(0);
    Some((as_index(&range["buffer"])?, start..start + as_index(&range["byteLength"])?))
}

pub(super) fn set_offset(user: &mut Value, offset: usize) {
    if as_index(&user["byteOffset"]).unwrap_or(0) != offset {
        user["byteOffset"] = offset.into();
    }
}

/// For each stretch that is kept, where it started and where it starts now.
struct Compaction(Vec<(usize, usize)>);

impl Compaction {
    /// Every offset keeps its remainder by eight, and so its alignment.
    fn of(bytes: &[u8], mut ranges: Vec<Range<usize>>) -> Option<(Vec<u8>, Self)> {
        ranges.sort_by_key(|range| range.start);
        let (mut packed, mut starts, mut copied) = (Vec::new(), Vec::new(), 0);
        for range in ranges {
            if range.start > copied || starts.is_empty() {
                packed.resize(packed.len() + range.start.wrapping_sub(packed.len()) % 8, 0);
                starts.push((range.start, packed.len()));
                copied = range.start;
            }
            packed.extend(bytes.get(copied..range.end.max(copied))?);
            copied = copied.max(range.end);
        }
        Some((packed, Self(starts)))
    }

    fn moved(&self, offset: usize) -> usize {
        self.0[..self.0.partition_point(|start| start.0 <= offset)].last().map_or(0, |(old, new)| offset - old + new)
    }
}
