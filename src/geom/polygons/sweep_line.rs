//! Triangulates a polygon in one sweep along x, in time n log n (after Hertel and Mehlhorn 1985).
//!
//! The sweep line crosses the inside in strips, each between a floor and a ceiling. Behind the line, all of a strip is
//! triangulated up to a chain of corners that runs from the one to the other.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use glam::DVec2;

/// Positive if they turn left.
fn turn(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    (b - a).perp_dot(c - a)
}

fn sweep_order(a: DVec2, b: DVec2) -> Ordering {
    a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y))
}

/// A side with the inside above it. Those that the sweep line crosses are ordered from the bottom up.
#[derive(Clone, Copy, PartialEq)]
struct Floor {
    ends: [DVec2; 2],
    /// The corner that it starts at.
    side: usize,
}

impl Eq for Floor {}

impl Ord for Floor {
    fn cmp(&self, other: &Self) -> Ordering {
        if sweep_order(self.ends[0], other.ends[0]).then(self.side.cmp(&other.side)).is_lt() {
            return other.cmp(self).reverse();
        }
        let [from, to] = self.ends.map(|end| turn(other.ends[0], other.ends[1], end).partial_cmp(&0.0));
        from.filter(|order| order.is_ne()).or(to).unwrap_or(Ordering::Equal).then(self.side.cmp(&other.side))
    }
}

impl PartialOrd for Floor {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

const DOWN: usize = 0;
const UP: usize = 1;

/// A corner in a chain.
#[derive(Clone, Copy)]
struct Link {
    corner: usize,
    /// Down and up.
    next: [Option<usize>; 2],
}

#[derive(Clone, Copy)]
struct Strip {
    /// The links at the floor and at the ceiling.
    ends: [usize; 2],
    /// The link that was added last.
    newest: usize,
    ceiling: usize,
}

struct Sweep<'a> {
    outline: &'a [DVec2],
    links: Vec<Link>,
    floors: BTreeSet<Floor>,
    /// By its floor.
    strips: Vec<Option<Strip>>,
    /// For a ceiling, its strip's floor.
    floor_below: Vec<usize>,
    triangles: Vec<[usize; 3]>,
}

/// The outline runs counter-clockwise, and so do the triangles. `None` if they don't cover it once, as when it crosses
/// itself.
pub(crate) fn triangles_in(outline: &[DVec2]) -> Option<Vec<[usize; 3]>> {
    // A corner that the next one repeats has no side to tell its kind by.
    let kept =
        Vec::from_iter((0..outline.len()).filter(|&corner| outline[corner] != outline[(corner + 1) % outline.len()]));
    let triangles = swept(&Vec::from_iter(kept.iter().map(|&corner| outline[corner])))?;
    Some(triangles.into_iter().map(|triangle| triangle.map(|corner| kept[corner])).collect())
}

fn swept(outline: &[DVec2]) -> Option<Vec<[usize; 3]>> {
    let (count, (links, floors, triangles)) = (outline.len(), Default::default());
    let mut sweep = Sweep { outline, links, floors, strips: vec![None; count], floor_below: vec![0; count], triangles };
    let mut corners = Vec::from_iter(0..count);
    corners.sort_by(|&a, &b| sweep_order(outline[a], outline[b]));
    corners.into_iter().try_for_each(|corner| sweep.pass(corner))?;
    let whole: f64 = outline.windows(2).map(|side| turn(outline[0], side[0], side[1])).sum();
    let covered: f64 = sweep.triangles.iter().map(|&[a, b, c]| turn(outline[a], outline[b], outline[c])).sum();
    (sweep.triangles.len() + 2 <= count && (covered - whole).abs() <= 1e-9 * whole).then_some(sweep.triangles)
}

impl Sweep<'_> {
    fn pass(&mut self, corner: usize) -> Option<()> {
        let (before, after) = ((corner + self.outline.len() - 1) % self.outline.len(), self.floor(corner).ends[1]);
        let (at, earlier) = (self.outline[corner], self.outline[before]);
        match [earlier, after].map(|other| sweep_order(other, at).is_lt()) {
            [true, false] => {
                let strip = self.close(before)?;
                let link = self.extend(strip.ends[DOWN], DOWN, corner);
                self.open(corner, Strip { ends: [link, strip.ends[UP]], newest: link, ..strip });
            }
            [false, true] => {
                let floor = self.floor_below[corner];
                let strip = self.strips[floor].filter(|strip| strip.ceiling == corner)?;
                let link = self.extend(strip.ends[UP], UP, corner);
                self.set(floor, Strip { ends: [strip.ends[DOWN], link], newest: link, ceiling: before });
            }
            [false, false] if turn(earlier, at, after) > 0.0 => {
                let link = self.add(Link { corner, next: [None; 2] });
                self.open(corner, Strip { ends: [link; 2], newest: link, ceiling: before });
            }
            [false, false] => self.split(corner, before)?,
            [true, true] => self.join(corner, before)?,
        }
        Some(())
    }

    /// At a corner that parts a strip. It can see that strip's newest one.
    fn split(&mut self, corner: usize, before: usize) -> Option<()> {
        let floor = self.floors.range(..Floor { ends: [self.outline[corner]; 2], side: corner }).next_back()?.side;
        let Strip { ends, newest, ceiling } = self.strips[floor]?;
        let twin = self.add(self.links[newest]);
        if let Some(above) = self.links[twin].next[UP] {
            self.links[above].next[DOWN] = Some(twin);
        }
        let (lower, upper) = (self.extend(newest, UP, corner), self.extend(twin, DOWN, corner));
        self.set(floor, Strip { ends: [ends[DOWN], lower], newest: lower, ceiling: before });
        let top = if ends[UP] == newest { twin } else { ends[UP] };
        self.open(corner, Strip { ends: [upper, top], newest: upper, ceiling });
        Some(())
    }

    /// At a corner where a floor and a ceiling end: those of one strip, or of two that become one.
    fn join(&mut self, corner: usize, before: usize) -> Option<()> {
        let (upper, floor) = (self.close(before)?, self.floor_below[corner]);
        let from_above = self.extend(upper.ends[DOWN], DOWN, corner);
        if upper.ceiling == corner {
            self.extend(upper.ends[UP], UP, corner);
            return Some(());
        }
        let lower = self.strips[floor].filter(|strip| strip.ceiling == corner)?;
        let (link, above) = (self.extend(lower.ends[UP], UP, corner), self.links[from_above].next[UP]?);
        (self.links[link].next[UP], self.links[above].next[DOWN]) = (Some(above), Some(link));
        self.set(floor, Strip { ends: [lower.ends[DOWN], upper.ends[UP]], newest: link, ceiling: upper.ceiling });
        Some(())
    }

    /// Makes a corner the chain's end, `way` from the link `last`, and cuts off the triangles that it sees.
    fn extend(&mut self, mut last: usize, way: usize, corner: usize) -> usize {
        while let Some(next) = self.links[last].next[1 - way] {
            let (near, far) = (self.links[last].corner, self.links[next].corner);
            let triangle @ [a, b, c] = if way == UP { [near, far, corner] } else { [near, corner, far] };
            if turn(self.outline[a], self.outline[b], self.outline[c]) <= 0.0
                || self.triangles.len() > self.outline.len()
            {
                break;
            }
            self.triangles.push(triangle);
            last = next;
        }
        let link = self.add(Link { corner, next: [None; 2] });
        (self.links[link].next[1 - way], self.links[last].next[way]) = (Some(last), Some(link));
        link
    }

    fn add(&mut self, link: Link) -> usize {
        self.links.push(link);
        self.links.len() - 1
    }

    fn floor(&self, side: usize) -> Floor {
        Floor { ends: [self.outline[side], self.outline[(side + 1) % self.outline.len()]], side }
    }

    fn set(&mut self, floor: usize, strip: Strip) {
        (self.strips[floor], self.floor_below[strip.ceiling]) = (Some(strip), floor);
    }

    fn open(&mut self, floor: usize, strip: Strip) {
        self.floors.insert(self.floor(floor));
        self.set(floor, strip);
    }

    fn close(&mut self, floor: usize) -> Option<Strip> {
        self.floors.remove(&self.floor(floor));
        self.strips[floor].take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On a coarse grid, so that many corners are in line or above each other. Two sides that cross are swapped until
    /// none do; some may still touch.
    fn untangled(random: &mut fastrand::Rng) -> Vec<DVec2> {
        let side = random.i32(4..200);
        let mut point = |_| DVec2::new(random.i32(0..side).into(), random.i32(0..side).into());
        let mut outline = Vec::from_iter((0..24).map(&mut point));
        while let Some((i, j)) = side_pairs().find(|&pair| crossing(&outline, pair).iter().all(|&own| own < 0.0)) {
            outline[i + 1..=j].reverse();
        }
        if outline.windows(2).map(|side| turn(outline[0], side[0], side[1])).sum::<f64>() < 0.0 {
            outline.reverse();
        }
        outline
    }

    fn side_pairs() -> impl Iterator<Item = (usize, usize)> {
        (0..24).flat_map(|i| (i + 2..24.min(i + 23)).map(move |j| (i, j)))
    }

    /// Both are negative if the sides cross, and neither is positive if they touch.
    fn crossing(outline: &[DVec2], (i, j): (usize, usize)) -> [f64; 2] {
        let [a, b, c, d] = [i, i + 1, j, j + 1].map(|corner| outline[corner % 24]);
        [turn(a, b, c) * turn(a, b, d), turn(c, d, a) * turn(c, d, b)]
    }

    #[test]
    fn a_simple_outline_is_covered_once_and_any_other_is_that_or_refused() {
        let (random, mut simple) = (&mut fastrand::Rng::with_seed(1), 0);
        for round in 0..600 {
            let mut outline = untangled(random);
            outline.swap(0, if round % 4 == 0 { 12 } else { 0 });
            let triangles = triangles_in(&outline);
            if side_pairs().all(|pair| crossing(&outline, pair).iter().any(|&own| own > 0.0)) && round % 4 != 0 {
                simple += 1;
                assert_eq!(triangles.as_ref().map(Vec::len), Some(22), "{outline:?}");
            }
            let Some(triangles) = triangles else { continue };
            for _ in 0..40 {
                let at = outline[random.usize(..24)].lerp(outline[random.usize(..24)], random.f64())
                    + random.f64() * DVec2::new(0.1, 0.037);
                let holds = |&&[a, b, c]: &&[usize; 3]| {
                    [[a, b], [b, c], [c, a]].iter().all(|&[from, to]| turn(outline[from], outline[to], at) > 0.0)
                };
                let winding = |corner: usize| (outline[corner] - at).angle_to(outline[(corner + 1) % 24] - at);
                let around = (0..24).map(winding).sum::<f64>() / std::f64::consts::TAU;
                assert_eq!(triangles.iter().filter(holds).count() as f64, around.round() + 0.0, "{outline:?}");
            }
        }
        assert!(simple > 100, "{simple}");
    }
}
