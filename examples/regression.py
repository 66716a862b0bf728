"""Fit a line to `x,y` rows by gradient descent: `python regression.py POINTS.csv`.

Each step is a run of its own. The file is parsed once, and the workers stay warm in between.
"""

import sys
from math import hypot, sqrt

from fastwc import flow

RATE, TOLERANCE = 0.8, 1e-7


def add_each(a, b):
    return [one + other for one, other in zip(a, b, strict=True)]


def mean_of(points, measure):
    """Average each of the numbers that `measure(x, y)` returns."""
    count, *sums = points.map(lambda point: [1, *measure(*point)]).reduce(add_each)
    return [total / count for total in sums]


def gradient(points, slope, intercept):
    def of_point(x, y):
        error = slope * x + intercept - y
        return error * x, error

    return mean_of(points, of_point)


rows = flow.text(sys.argv[1]).filter(str.strip)
points = rows.map(lambda row: [float(number) for number in row.split(",")]).cache()

# With x in standard units, one rate suits any data.
[centre] = mean_of(points, lambda x, y: [x])
spread = sqrt(*mean_of(points, lambda x, y: [(x - centre) ** 2]))
points = points.map(lambda point: ((point[0] - centre) / spread, point[1])).cache()

slope = intercept = 0.0
while hypot(*(step := gradient(points, slope, intercept))) > TOLERANCE * hypot(1, slope, intercept):
    slope, intercept = slope - RATE * step[0], intercept - RATE * step[1]
print(f"y = {slope / spread:.3f} x + {intercept - slope * centre / spread:.3f}")
