//! A tree over triangles, with the corners of each leaf packed for testing four at once.

use std::cell::Cell;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::bvh::{GROUP, Walk};
use super::pages::Pages;
use super::{Box32, Bvh, Crossing, Ray, ShearedRay, Span, bvh};

const LANES: usize = 4;
const UNUSED: u32 = u32::MAX;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
struct Packet {
    /// By corner, axis and lane. Unused lanes hold NaN, which no ray crosses.
    coordinates: [[[f32; LANES]; 3]; 3],
    triangles: [u32; LANES],
}

impl Packet {
    #[inline(always)]
    fn of(leaf: &[u32], positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let mut packet = Self { coordinates: [[[f32::NAN; LANES]; 3]; 3], triangles: [UNUSED; LANES] };
        for (lane, &triangle) in leaf.iter().enumerate() {
            packet.triangles[lane] = triangle;
            for (rows, corner) in packet.coordinates.iter_mut().zip(corners_of(positions, triangles[triangle as usize]))
            {
                (rows[0][lane], rows[1][lane], rows[2][lane]) = corner.into();
            }
        }
        packet
    }

    #[inline(always)]
    fn corner(&self, corner: usize, lane: usize) -> DVec3 {
        let [x, y, z] = &self.coordinates[corner];
        Vec3::new(x[lane], y[lane], z[lane]).as_dvec3()
    }
}

/// A ray, with its index.
type Traveller = (usize, ShearedRay);

pub(crate) struct TriangleTree {
    bvh: Bvh,
    packets: Pages<Packet>,
}

#[inline(always)]
fn corners_of(positions: &[Vec3], [a, b, c]: [u32; 3]) -> [Vec3; 3] {
    [positions[a as usize], positions[b as usize], positions[c as usize]]
}

impl TriangleTree {
    pub fn build(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let bvh =
            Bvh::build(triangles.len(), LANES, |triangle| Box32::around(corners_of(positions, triangles[triangle])));
        let pack = |leaf: usize| Packet::of(bvh.leaf(leaf as u32), positions, triangles);
        let mut packets = Pages::zeroed(bvh.leaf_count());
        packets.par_iter_mut().with_min_len(4096).enumerate().for_each(|(leaf, packet)| *packet = pack(leaf));
        Self { bvh, packets }
    }

    /// For the same triangles with their vertices elsewhere.
    pub fn refitted(&self, positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let mut pages = Pages::zeroed(self.packets.len());
        let packets = &mut pages[..];
        let bvh = self.bvh.refitted(|leaf, items| {
            packets[leaf] = Packet::of(items, positions, triangles);
            items.iter().map(|&triangle| Box32::around(corners_of(positions, triangles[triangle as usize]))).collect()
        });
        Self { bvh, packets: pages }
    }

    pub fn bvh(&self) -> &Bvh {
        &self.bvh
    }

    /// Reports every crossing of each ray within its span, and perhaps some outside it, with the ray's index and the
    /// triangle's number and corners. `found` returns the distance past which nothing more is wanted of that ray.
    pub fn cast(
        &self,
        count: usize,
        ray_at: impl Fn(usize) -> (Ray, Span),
        found: impl FnMut(usize, u32, [DVec3; 3], Crossing) -> f64,
    ) {
        thread_local! {
            /// Clearing their stacks for each call would take longer than a ray.
            static SPARE: Cell<Vec<Walk<Traveller>>> = Cell::default();
        }
        let (mut spare, needed) = (SPARE.take(), count.clamp(1, GROUP));
        spare.resize_with(spare.len().max(needed), Walk::default);
        let rays = (0..count).map(|index| {
            let (ray, span) = ray_at(index);
            (ray, span, (index, ShearedRay::new(&ray)))
        });
        self.cast_in(&mut spare[..needed], rays, found);
        SPARE.set(spare);
    }

    fn cast_in(
        &self,
        walks: &mut [Walk<Traveller>],
        rays: impl Iterator<Item = (Ray, Span, Traveller)>,
        found: impl FnMut(usize, u32, [DVec3; 3], Crossing) -> f64,
    ) {
        #[cfg(target_arch = "x86_64")]
        if bvh::has_avx2() {
            // SAFETY: the processor has the features that this function is compiled for, as just checked.
            // docs/performance.md gives the gain.
            return unsafe { self.cast_avx2(walks, rays, found) };
        }
        self.cast_portable(walks, rays, found);
    }

    fn cast_portable(
        &self,
        walks: &mut [Walk<Traveller>],
        rays: impl Iterator<Item = (Ray, Span, Traveller)>,
        mut found: impl FnMut(usize, u32, [DVec3; 3], Crossing) -> f64,
    ) {
        let visit = |(index, ray): &Traveller, leaf: u32| {
            let found = |triangle, corners, crossing| found(*index, triangle, corners, crossing);
            test_lanes(&self.packets[leaf as usize], (1 << LANES) - 1, ray, found)
        };
        self.bvh.walk(walks, rays, bvh::meet_portable, |_, _, _| {}, visit);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma,popcnt")]
    fn cast_avx2(
        &self,
        walks: &mut [Walk<Traveller>],
        rays: impl Iterator<Item = (Ray, Span, Traveller)>,
        mut found: impl FnMut(usize, u32, [DVec3; 3], Crossing) -> f64,
    ) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let packets = &self.packets[..];
        let prefetch_next = |is_leaf: bool, number: usize, nodes: &[bvh::Node]| {
            let (start, size) = std::hint::select_unpredictable(
                is_leaf,
                (packets.as_ptr().cast::<i8>(), size_of::<Packet>()),
                (nodes.as_ptr().cast::<i8>(), size_of::<bvh::Node>()),
            );
            for offset in [0, 64, 128, size - 1] {
                _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(number * size + offset));
            }
        };
        let visit = |(index, ray): &Traveller, leaf: u32| {
            let packet = &packets[leaf as usize];
            let found = |triangle, corners, crossing| found(*index, triangle, corners, crossing);
            test_lanes(packet, candidates_avx2(packet, ray), ray, found)
        };
        self.bvh.walk(walks, rays, |node, ray, limit| bvh::meet_avx2(node, ray, limit), prefetch_next, visit);
    }
}

#[inline(always)]
fn test_lanes(
    packet: &Packet,
    mut lanes: u32,
    ray: &ShearedRay,
    mut found: impl FnMut(u32, [DVec3; 3], Crossing) -> f64,
) -> f64 {
    let mut limit = f64::INFINITY;
    while lanes != 0 {
        let lane = lanes.trailing_zeros() as usize % LANES;
        lanes &= lanes - 1;
        if packet.triangles[lane] == UNUSED {
            break;
        }
        let corners = [packet.corner(0, lane), packet.corner(1, lane), packet.corner(2, lane)];
        if let Some(crossing) = ray.cross(corners) {
            limit = found(packet.triangles[lane], corners, crossing);
        }
    }
    limit
}

/// A bit for each triangle that [`ShearedRay::cross`] might accept. It repeats that test's first steps operation for
/// operation, so it rejects only what that test rejects.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
#[inline]
fn candidates_avx2(packet: &Packet, ray: &ShearedRay) -> u32 {
    use std::arch::x86_64::*;
    let project = |corner: usize| {
        let offset = |axis: usize| {
            let lanes = _mm256_cvtps_pd(bytemuck::cast(packet.coordinates[corner][ray.axes[axis].min(2)]));
            _mm256_sub_pd(lanes, _mm256_set1_pd(ray.origin[axis]))
        };
        let z = offset(2);
        let sheared = |axis: usize| _mm256_sub_pd(offset(axis), _mm256_mul_pd(_mm256_set1_pd(ray.shear[axis]), z));
        (sheared(0), sheared(1))
    };
    let edge =
        |a: (__m256d, __m256d), b: (__m256d, __m256d)| _mm256_sub_pd(_mm256_mul_pd(a.0, b.1), _mm256_mul_pd(a.1, b.0));
    let (a, b, c) = (project(0), project(1), project(2));
    let (u, v, w) = (edge(b, c), edge(c, a), edge(a, b));
    let none_negative = _mm256_cmp_pd::<_CMP_GE_OQ>(_mm256_min_pd(_mm256_min_pd(u, v), w), _mm256_setzero_pd());
    let none_positive = _mm256_cmp_pd::<_CMP_LE_OQ>(_mm256_max_pd(_mm256_max_pd(u, v), w), _mm256_setzero_pd());
    _mm256_movemask_pd(_mm256_or_pd(none_negative, none_positive)) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vast_triangle_neither_loosens_the_boxes_of_tiny_ones_nor_lets_a_ray_slip_past_them() {
        let mut random = fastrand::Rng::with_seed(12);
        let mut point = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
        let mut positions: Vec<_> =
            (0..4000).flat_map(|_| [point(); 3].map(|center| center + point() * 0.01)).collect();
        positions.extend([Vec3::new(-1e9, -1e9, -1e8), Vec3::new(1e9, -1e9, 1e8), Vec3::new(0.0, 1e9, -1e8)]);
        let triangles: Vec<_> = (0..4001).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
        let (tree, mut visits) = (TriangleTree::build(&positions, &triangles), 0);
        for (triangle, corners) in (0..).zip(&triangles[..300]) {
            let corners = corners_of(&positions, *corners).map(|corner| corner.as_dvec3());
            let origin = point().as_dvec3() * [2.0, 1e4, 1e9][triangle as usize % 3];
            for aim in [corners[0], corners[1].midpoint(corners[2])] {
                let (ray, mut is_visited) = (Ray::new(origin, aim - origin).unwrap(), false);
                let at = Span { start: origin.distance(aim), end: origin.distance(aim) };
                tree.bvh().along(&ray, at, |item| {
                    (visits, is_visited) = (visits + 1, is_visited || item == triangle);
                    at.end
                });
                assert!(is_visited, "triangle {triangle}");
            }
        }
        assert!(visits < 600 * 40, "{visits}");
    }

    #[test]
    fn both_instruction_sets_find_what_brute_force_finds_at_any_scale() {
        let mut random = fastrand::Rng::with_seed(11);
        let mut point = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
        for (count, size, away) in
            [(0, 1.0, 1.0), (1, 1.0, 2.0), (30, 1.0, 1e100), (40, 1e-7, 1e9), (900, 1e6, 0.1), (20_000, 1.0, 3.0)]
        {
            let positions: Vec<_> =
                (0..count).flat_map(|_| [point(); 3].map(|center| (center + point() * 0.1) * size)).collect();
            let triangles: Vec<_> = (0..count).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
            let tree = TriangleTree::build(&positions, &triangles);
            let aim_at = |(index, aim): (usize, &Vec3)| {
                let from = if index % 3 == 0 { Vec3::X } else { point() };
                let origin = aim.as_dvec3() + from.as_dvec3() * f64::from(size) * away;
                Ray::new(origin, aim.as_dvec3() - origin).unwrap()
            };
            let rays: Vec<_> = positions.iter().cycle().take(2 * GROUP + 26).enumerate().map(aim_at).collect();
            let mut together = vec![Vec::new(); rays.len()];
            let note = |list: &mut Vec<u32>, triangle| (list.push(triangle), list.sort(), f64::INFINITY).2;
            tree.cast(rays.len(), |i| (rays[i], Span::ALL), |i, triangle, _, _| note(&mut together[i], triangle));
            for (&ray, together) in rays.iter().zip(together) {
                let sheared = ShearedRay::new(&ray);
                let crosses =
                    |&i: &u32| sheared.cross(triangles[i as usize].map(|v| positions[v as usize].as_dvec3())).is_some();
                let expected: Vec<_> = (0..count).filter(crosses).collect();
                let (mut alone, mut portable) = (Vec::new(), Vec::new());
                tree.cast(1, |_| (ray, Span::ALL), |_, triangle, _, _| note(&mut alone, triangle));
                let found = |_, triangle, _, _| note(&mut portable, triangle);
                tree.cast_portable(&mut [Walk::default()], std::iter::once((ray, Span::ALL, (0, sheared))), found);
                assert_eq!([&together, &alone, &portable], [&expected; 3]);
            }
        }
    }
}
