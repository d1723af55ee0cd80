"""Every method by its name in the config, in the order of the paper's Table 4. Importing this loads none."""

from importlib import import_module
from typing import Any

METHODS = {
    "ocrf": "dkrlvoc.methods.ocrf.OCRF",
    "naive_parzen": "dkrlvoc.methods.naive_parzen.NaiveParzen",
    "kmeans": "dkrlvoc.methods.kmeans.KMeansDetector",
    "nn": "dkrlvoc.methods.nn.NearestNeighbour",
    "knn": "dkrlvoc.methods.knn.KNearestNeighbours",
    "autoencoder": "dkrlvoc.methods.autoencoder.AutoEncoder",
    "pca": "dkrlvoc.methods.pca.PCADetector",
    "mst": "dkrlvoc.methods.mst.MST",
    "kcenters": "dkrlvoc.methods.kcenters.KCenters",
    "mpm": "dkrlvoc.methods.mpm.MPM",
    "lpdd": "dkrlvoc.methods.lpdd.LPDD",
    "ocsvm": "dkrlvoc.methods.ocsvm.OCSVM",
    "svdd": "dkrlvoc.methods.ocsvm.SVDD",
    "ockelm": "dkrlvoc.methods.kernel_family.OCKELM",
    "vockelm": "dkrlvoc.methods.kernel_family.VOCKELM",
    "mlockelm": "dkrlvoc.methods.kernel_family.MLOCKELM",
    "dkrlvoc": "dkrlvoc.methods.kernel_family.DKRLVOC",
    "ocelm": "dkrlvoc.methods.ocelm.OCELM",
    "deviation": "dkrlvoc.methods.deviation.Deviation",
    "ensemble": "dkrlvoc.methods.ensemble.Ensemble",
    "guided": "dkrlvoc.methods.guided.Guided",
}

# It learns from outliers too, so it has no place in the paper's protocol, tables or ranks.
GUIDED = "guided"

# With the same RBF width and nu these are one model, so the workflow fits it once.
SAME_MODEL = {"svdd": "ocsvm"}


def import_class(dotted: str) -> Any:
    module, _, name = dotted.rpartition(".")
    return getattr(import_module(module), name)
