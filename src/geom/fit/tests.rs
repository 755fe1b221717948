use fastrand::Rng;
use glam::{DAffine3, DVec3};

use super::*;
use crate::geom::tests::random_point;

/// A thin tube of three sides.
fn rod(from: DVec3, to: DVec3, radius: f64, limb: usize) -> Vec<Piece> {
    let (u, v) = (to - from).normalize().any_orthonormal_pair();
    let rim = [u, v * 0.87 - u * 0.5, v * -0.87 - u * 0.5].map(|spoke| spoke * radius);
    let side = |side: usize| {
        let (a, b) = (rim[side], rim[(side + 1) % 3]);
        [([from + a, from + b, to + b], limb), ([from + a, to + b, to + a], limb)]
    };
    (0..3).flat_map(side).collect()
}

fn fitted(pieces: &[Piece], kind: VolumeKind, count: usize) -> Vec<Volume> {
    fit(pieces.iter().copied(), &[None], kind, count).into_iter().map(|(_, volume)| volume).collect()
}

#[test]
fn every_point_of_every_piece_is_in_a_volume() {
    for seed in 0..24 {
        let random = &mut Rng::with_seed(seed);
        let (size, place) = [(1.0, 0.0), (1e-6, 0.0), (300.0, 4e6), (1e9, 1e9)][seed as usize % 4];
        let flatness = DVec3::new(1.0, [1.0, 1.0, 0.0][random.usize(..3)], [1.0, 1.0, 0.0][random.usize(..3)]);
        let piece = |random: &mut Rng| {
            let (middle, reach) = (random_point(random), [0.0, 0.05, 0.4][random.usize(..3)]);
            let [a, b, c] = [0; 3].map(|_| (middle + random_point(random) * reach) * flatness * size + place);
            ([a, b, if random.u8(..4) == 0 { b } else { c }], 0)
        };
        let pieces: Vec<_> = (0..[1, 2, 7, 60][random.usize(..4)]).map(|_| piece(random)).collect();
        let (kind, count) = (VolumeKind::ALL[seed as usize % 3], random.usize(1..7));
        let volumes = fitted(&pieces, kind, count);
        assert!((1..=count).contains(&volumes.len()), "seed {seed}");
        assert!(volumes.iter().all(|volume| volume.kind() == kind && volume.check().is_ok()), "seed {seed}");
        for &([a, b, c], _) in &pieces {
            let inner = (0..30).map(|_| a + (b - a + (c - b) * random.f64()) * random.f64());
            for point in inner.chain([a, b, c]) {
                assert!(volumes.iter().any(|volume| volume.shortfall(point) <= 0.0), "seed {seed}: {point}");
            }
        }
    }
}

#[test]
fn each_leg_of_a_star_gets_a_thin_volume_and_no_more_are_made_than_help() {
    let tips = [DVec3::new(5.0, 1.0, 0.0), DVec3::new(-2.0, 0.0, 4.0), DVec3::new(-2.0, -3.0, -3.0), DVec3::Y * 4.0];
    let star: Vec<_> = tips.into_iter().flat_map(|tip| rod(tip * 0.1, tip, 0.1, 0)).collect();
    for (kind, most_area) in [(VolumeKind::Capsule, 13.0), (VolumeKind::Box, 14.0)] {
        let volumes = fitted(&star, kind, 6);
        let area: f64 = volumes.iter().map(Volume::surface_area).sum();
        assert!(volumes.len() == 4 && area < most_area, "{area}: {volumes:?}");
        assert_eq!(volumes, fitted(&star, kind, 6));
    }
}

#[test]
fn long_triangles_are_shared_among_spheres() {
    let volumes = fitted(&rod(DVec3::ZERO, DVec3::X * 8.0, 0.1, 0), VolumeKind::Sphere, 8);
    let radii = volumes.iter().map(|volume| volume.placed(&DAffine3::IDENTITY).bounds().size().x * 0.5);
    assert!(volumes.len() == 8 && radii.fold(0.0, f64::max) < 0.7, "{volumes:?}");
}

#[test]
fn limbs_keep_volumes_of_their_own_and_the_smallest_gives_way_first() {
    let joints = [0.0, 4.0, 8.0, 8.5].map(|x| DVec3::X * x);
    let arm: Vec<_> = (0..3).flat_map(|limb| rod(joints[limb], joints[limb + 1], 0.3, limb)).collect();
    let limbs = |count| -> Vec<_> {
        let fitted = fit(arm.iter().copied(), &[None, Some(0), Some(1)], VolumeKind::Capsule, count);
        fitted.into_iter().map(|(limb, _)| limb).collect()
    };
    assert_eq!([limbs(3), limbs(2), limbs(1)], [&[0, 1, 2][..], &[0, 1], &[1]]);
    // Spare ones can only help the stub, which is no shape for a capsule.
    let with_spares = limbs(5);
    let counts = [0, 1, 2].map(|limb| with_spares.iter().filter(|&&own| own == limb).count());
    assert!(matches!(counts, [1, 1, 1..=3]), "{counts:?}");
}
