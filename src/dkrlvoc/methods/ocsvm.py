"""The one-class support vector machine, and support vector data description."""

from sklearn import config_context
from sklearn.svm import OneClassSVM

from dkrlvoc.arrays import Array
from dkrlvoc.methods.expansion import Boundary
from dkrlvoc.selection.detector import State


class OCSVM(Boundary):
    """Schölkopf's one-class SVM with an RBF kernel and ν = `reject`, solved by LIBSVM.

    `width` multiplies the kernel family's σ. With `threshold="training"` it keeps its own boundary.
    """

    max_rows = 10_000

    def _solve(self, similarity: Array, X: Array) -> State:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            svm = OneClassSVM(kernel="precomputed", nu=self.reject).fit(similarity)
        return {"support": svm.support_, "weights": svm.dual_coef_[0], "level": float(svm.offset_[0])}


class SVDD(OCSVM):
    """Tax and Duin's support vector data description, which is the same model as `OCSVM`.

    An RBF kernel puts every row on the unit sphere, where the smallest enclosing ball with C = 1 / (νN) and the
    hyperplane farthest from the origin cut off the same cap.
    """
