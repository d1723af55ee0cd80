"""Whose default grids the workflow changes. The report reads this too, so it imports nothing heavy."""

# A kind of data may give these a range of C of its own.
KERNEL_FAMILY = ("ockelm", "vockelm", "mlockelm", "dkrlvoc")

# Each of these values costs a factorisation, and in AUROC a few do as well as all. So outside the paper's protocol,
# and unless the user gives a grid, only every n-th is tried.
COARSE_GRIDS = {
    "vockelm": {"C": 2},
    "mlockelm": {"C": 2},
    "dkrlvoc": {"C": 2, "n_clusters": 10},
}
