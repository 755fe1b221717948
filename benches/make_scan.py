"""Writes an aerial scan of hills, houses and trees: `python3 benches/make_scan.py OUT.laz [POINTS]`.

Needs numpy, laspy and lazrs. Its points have LAS 1.4's format 7: a colour, an intensity, a time, returns and a class.
"""

import sys

import laspy  # type: ignore[import-not-found]
import numpy as np  # type: ignore[import-not-found]

SIDE = 2000.0
BATCH = 1_000_000
GROUND, TREE, HOUSE = 2, 5, 6


def main() -> None:
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 50_000_000
    header = laspy.LasHeader(point_format=7, version="1.4")
    header.scales, header.offsets = [0.001] * 3, [500_000, 5_400_000, 0]
    random, row_length = np.random.default_rng(1), int(count**0.5)
    with laspy.open(sys.argv[1], mode="w", header=header) as writer:
        for start in range(0, count, BATCH):
            index = np.arange(start, min(count, start + BATCH))
            x, y = ((along + random.random(len(index))) * SIDE / row_length for along in divmod(index, row_length))
            is_house = (x % 160 < 40) & (y % 120 < 60) & (np.sin(x // 160 * 3 + y // 120) > 0)
            crown = np.clip(np.sin(x / 7) * np.sin(y / 7) + np.sin(x / 170 + y / 90) - 1.1, 0, 1) * ~is_house
            is_tree = (crown > 0) & (random.random(len(index)) < 0.7)
            points = laspy.ScaleAwarePointRecord.zeros(len(index), header=header)
            points.x, points.y = x + 500_000, y + 5_400_000
            hills = 300 + 60 * np.sin(x / 310) * np.cos(y / 270) + random.normal(0, 0.02, len(index))
            points.z = hills + is_house * (22 - abs(x % 160 - 20) / 3) + is_tree * 25 * crown**0.5
            points.classification = np.select([is_house, is_tree], [HOUSE, TREE], GROUND)
            points.intensity = random.integers(0, 4096, len(index))
            points.gps_time = 3.1e8 + index * 2e-6
            points.number_of_returns = 1 + (crown > 0)
            points.return_number = 1 + ((crown > 0) & ~is_tree)
            points.scan_angle = (y / SIDE - 0.5) * 6000
            for name, shades in [("red", (170, 50, 130)), ("green", (70, 110, 130)), ("blue", (60, 50, 80))]:
                shade = np.select([is_house, is_tree], shades[:2], shades[2]) + random.integers(0, 40, len(index))
                points[name] = shade * 256
            writer.write_points(points)


if __name__ == "__main__":
    main()
