"""The recipe of the estimators that are fitted in one go to a few features of each image."""

from dataclasses import replace
from typing import TypeVar

from ccbench.estimators.featured import Featured
from ccbench.methods.registry import find, imported
from ccbench.training.examples import Examples
from ccbench.training.recipes import Job

Fitted = TypeVar("Fitted", bound=Featured)


def fit_on_features(job: Job) -> Featured:
    estimator_type: type[Featured] = imported(find(job.name).target)
    return fitted(estimator_type, job.examples)


def fitted(estimator_type: type[Fitted], examples: Examples) -> Fitted:
    """Each image's features are computed once for all the inner folds."""
    features = examples.features(estimator_type.features, estimator_type.side)
    some = examples.images(estimator_type.side)[:: 1 + len(examples) // 16]
    side = max(max(image.mask.shape) for image in some)
    return replace(estimator_type.fit_features(features, examples.lights), side=side)
