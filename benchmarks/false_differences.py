"""How often `hearts compare` tells equal settings apart: python benchmarks/false_differences.py DIR

DIR holds many seeds of one setting. Each trial deals them into two groups, on a sample of deals.
"""

import sys

import numpy as np
from scipy import stats

from hearts_training import compare
from hearts_training.studies.seed_statistics import difference

TRIALS, ALL_DEALS = 4000, 4000


def main(folder: str) -> None:
    found = compare(folder, "heuristic", deals=ALL_DEALS, seatings="paired", progress=True)
    (margins,), rng = found.margins.values(), np.random.default_rng(0)
    print("| seeds in each group | deals | `hearts compare` | a test over deals alone |")
    for seeds, deals in ((2, 2000), (3, 2000), (5, 200), (5, 2000), (10, 2000)):
        ours = deals_alone = 0
        for _ in range(TRIALS):
            runs, sample = rng.permutation(len(margins)), rng.permutation(ALL_DEALS)[:deals]
            a, b = np.split(margins[np.ix_(runs[: 2 * seeds], sample)], 2)
            ours += (difference(a, b).p or 0) < 0.05
            deals_alone += stats.ttest_rel(a.mean(0), b.mean(0)).pvalue < 0.05
        print(f"| {seeds} | {deals:,} | {ours / TRIALS:.1%} | {deals_alone / TRIALS:.1%} |")


if __name__ == "__main__":
    main(sys.argv[1])
