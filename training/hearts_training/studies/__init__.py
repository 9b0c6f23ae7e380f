"""Work on several runs: sweeps, groups, comparisons, plots and best responses."""
