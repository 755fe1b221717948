//! A tree over triangles, with the corners of each leaf packed for testing four at once.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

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
    fn corner(&self, corner: usize, lane: usize) -> DVec3 {
        let [x, y, z] = &self.coordinates[corner];
        Vec3::new(x[lane], y[lane], z[lane]).as_dvec3()
    }
}

pub(crate) struct TriangleTree {
    bvh: Bvh,
    packets: Pages<Packet>,
}

impl TriangleTree {
    pub fn build(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let corners = |triangle: usize| {
            let [a, b, c] = triangles[triangle];
            [positions[a as usize], positions[b as usize], positions[c as usize]]
        };
        let bvh = Bvh::build(triangles.len(), LANES, |triangle| Box32::around(corners(triangle)));
        let pack = |leaf: usize| {
            let mut packet = Packet { coordinates: [[[f32::NAN; LANES]; 3]; 3], triangles: [UNUSED; LANES] };
            for (lane, &triangle) in bvh.leaf(leaf as u32).iter().enumerate() {
                packet.triangles[lane] = triangle;
                for (rows, corner) in packet.coordinates.iter_mut().zip(corners(triangle as usize)) {
                    (rows[0][lane], rows[1][lane], rows[2][lane]) = corner.into();
                }
            }
            packet
        };
        let mut packets = Pages::zeroed(bvh.leaf_count());
        packets.par_iter_mut().with_min_len(4096).enumerate().for_each(|(leaf, packet)| *packet = pack(leaf));
        Self { bvh, packets }
    }

    pub fn bvh(&self) -> &Bvh {
        &self.bvh
    }

    /// Reports every crossing within `span`, and perhaps some outside it, with its triangle's number and corners.
    /// `found` returns the distance past which nothing more is wanted.
    pub fn cast(&self, ray: &Ray, span: Span, found: impl FnMut(u32, [DVec3; 3], Crossing) -> f64) {
        #[cfg(target_arch = "x86_64")]
        if bvh::has_avx2() {
            // SAFETY: the processor has the features that this function is compiled for, as just checked.
            // docs/performance.md gives the gain.
            return unsafe { self.cast_avx2(ray, span, found) };
        }
        self.cast_portable(ray, span, found);
    }

    fn cast_portable(&self, ray: &Ray, span: Span, mut found: impl FnMut(u32, [DVec3; 3], Crossing) -> f64) {
        let sheared = ShearedRay::new(ray);
        let visit = |leaf: u32| test_lanes(&self.packets[leaf as usize], (1 << LANES) - 1, &sheared, &mut found);
        self.bvh.walk(ray, span, bvh::test_portable, |_, _| {}, visit);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma")]
    fn cast_avx2(&self, ray: &Ray, span: Span, mut found: impl FnMut(u32, [DVec3; 3], Crossing) -> f64) {
        let (sheared, packets) = (ShearedRay::new(ray), &self.packets[..]);
        let foresee = |node: Option<&_>, leaf: u32| match node {
            Some(node) => bvh::prefetch(node),
            None => bvh::prefetch(&packets[leaf as usize]),
        };
        let visit = |leaf: u32| {
            let packet = &packets[leaf as usize];
            test_lanes(packet, candidates_avx2(packet, &sheared), &sheared, &mut found)
        };
        self.bvh.walk(ray, span, |node, ray, limit| bvh::test_avx2(node, ray, limit), foresee, visit);
    }
}

#[inline(always)]
fn test_lanes(
    packet: &Packet,
    mut lanes: u32,
    ray: &ShearedRay,
    found: &mut impl FnMut(u32, [DVec3; 3], Crossing) -> f64,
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
            for aim in positions.iter().cycle().take(90).enumerate() {
                let from = if aim.0 % 3 == 0 { Vec3::X } else { point() };
                let origin = aim.1.as_dvec3() + from.as_dvec3() * f64::from(size) * away;
                let ray = Ray::new(origin, aim.1.as_dvec3() - origin).unwrap();
                let sheared = ShearedRay::new(&ray);
                let crosses =
                    |&i: &u32| sheared.cross(triangles[i as usize].map(|v| positions[v as usize].as_dvec3())).is_some();
                let expected: Vec<_> = (0..count).filter(crosses).collect();
                let (mut chosen, mut portable) = (Vec::new(), Vec::new());
                tree.cast(&ray, Span::ALL, |triangle, _, _| (chosen.push(triangle), f64::INFINITY).1);
                tree.cast_portable(&ray, Span::ALL, |triangle, _, _| (portable.push(triangle), f64::INFINITY).1);
                chosen.sort();
                portable.sort();
                assert_eq!((&chosen, &portable), (&expected, &expected));
            }
        }
    }
}
