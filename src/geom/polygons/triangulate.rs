use glam::{DVec2, DVec3};

use super::sweep_line;

/// Clipping ears gives better shapes, but may take the square of the corners.
const MOST_CLIPPED: usize = 1024;

/// The polygon's normal, as long as its area (Newell's method).
pub(crate) fn area_vector(corners: &[DVec3]) -> DVec3 {
    let Some((&first, rest)) = corners.split_first() else { return DVec3::ZERO };
    rest.windows(2).map(|pair| (pair[0] - first).cross(pair[1] - first)).sum::<DVec3>() * 0.5
}

/// Cuts a polygon of n ≥ 3 corners into exactly n − 2 triangles, given as positions in `corners`.
/// A convex one becomes a fan from its first corner.
pub(crate) fn triangulate(corners: &[DVec3], mut emit: impl FnMut([usize; 3])) {
    let count = corners.len();
    let normal = area_vector(corners);
    let turns_left = |i: usize| {
        let (a, b, c) = (corners[i], corners[(i + 1) % count], corners[(i + 2) % count]);
        let fan = (b - corners[0]).cross(c - corners[0]).dot(normal);
        // Corners along a straight side bend a little either way once they are rounded to f32.
        let bend = 1e-6 * (b - a).length() * (c - b).length() * normal.length();
        (b - a).cross(c - b).dot(normal) >= -bend && fan >= -1e-6 * normal.length_squared()
    };
    let ears = match normal.try_normalize() {
        Some(normal) if count > 3 && !(0..count).all(turns_left) => cut_concave(corners, normal),
        _ => Vec::new(),
    };
    if ears.is_empty() {
        for i in 1..count - 1 {
            emit([0, i, i + 1]);
        }
        return;
    }
    // Ear clipping drops corners on straight sides. They become triangles without area, so the count holds.
    ears.into_iter().chain(std::iter::repeat([0, 0, 1])).take(count - 2).for_each(emit);
}

/// Whether the triangles are the fan from the first of the corners.
pub(crate) fn is_fan(corners: &[u32], triangles: &[[u32; 3]]) -> bool {
    corners.windows(2).skip(1).map(|side| [corners[0], side[0], side[1]]).eq(triangles.iter().copied())
}

fn cut_concave(corners: &[DVec3], normal: DVec3) -> Vec<[usize; 3]> {
    let axis = normal.abs().max_position();
    let flat: Vec<_> =
        corners.iter().map(|corner| DVec2::new(corner[(axis + 1) % 3], corner[(axis + 2) % 3])).collect();
    // Adding zero turns −0 into +0.
    let counter_clockwise = || Vec::from_iter(flat.iter().map(|&at| at * DVec2::new(1.0, normal[axis].signum()) + 0.0));
    if let Some(triangles) =
        (flat.len() > MOST_CLIPPED).then(|| sweep_line::triangles_in(&counter_clockwise())).flatten()
    {
        return triangles;
    }
    let mut indices: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(flat.iter().map(|point| point.to_array()), &[], &mut indices);
    let wound_like_the_polygon = |ear: &[u32; 3]| {
        let [a, b, c] = ear.map(|i| i as usize);
        if (flat[b] - flat[a]).perp_dot(flat[c] - flat[a]) * normal[axis] < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    indices.as_chunks::<3>().0.iter().map(wound_like_the_polygon).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_comb_keeps_its_area_either_way_round_and_where_it_touches_itself() {
        let teeth =
            (0..2000).map(|step| DVec3::new(f64::from(2000 - step), if step & 2 == 0 { 9.0 } else { 1.0 }, 0.0));
        let comb: Vec<_> = teeth.chain([DVec3::X, DVec3::X * 2000.0]).collect();
        let keyhole =
            [[2000.0, 0.5], [1990.0, 0.25], [1990.0, 0.75], [2000.0, 0.5]].map(|[x, y]| DVec3::new(x, y, 0.0));
        for corners in [
            comb.iter().rev().copied().collect(),
            [&comb[..], &keyhole].concat(),
            [&comb[..], &comb[..1]].concat(),
            comb,
        ] {
            let (whole, mut pieces) = (area_vector(&corners), Vec::new());
            triangulate(&corners, |triangle| pieces.push(area_vector(&triangle.map(|i| corners[i])).z / whole.z));
            assert_eq!(pieces.len(), corners.len() - 2);
            assert!(pieces.iter().all(|&share| share >= 0.0) && (pieces.iter().sum::<f64>() - 1.0).abs() < 1e-9);
        }
    }

    #[test]
    fn star_shaped_outlines_keep_their_area_and_facing() {
        let mut random = fastrand::Rng::with_seed(5);
        for count in (4..40).chain([MOST_CLIPPED + 1, 3000]) {
            let corners: Vec<_> = (0..count)
                .map(|i| DVec2::from_angle(-(i as f64) * std::f64::consts::TAU / count as f64) * (0.2 + random.f64()))
                .map(|point| DVec3::new(point.x, point.x * 0.5, point.y))
                .collect();
            let whole = area_vector(&corners);
            let mut pieces = Vec::new();
            triangulate(&corners, |triangle| pieces.push(area_vector(&triangle.map(|i| corners[i]))));
            assert_eq!(pieces.len(), count - 2);
            assert!(pieces.iter().all(|piece| piece.dot(whole) >= 0.0));
            assert!((pieces.iter().map(|piece| piece.length()).sum::<f64>() - whole.length()).abs() < 1e-9);
        }
    }
}
