"""Choosing and calibrating a kind of uncertainty on held-out images."""

from dataclasses import replace

from ccbench.color.arrays import Array
from ccbench.methods.method import Method
from ccbench.methods.registry import kind_class
from ccbench.uncertainty.base import Evidence, Kind, Uncertainty, WithUncertainty, held_out_scores
from ccbench.uncertainty.calibration import Calibration


def fit_uncertainty(estimator: str, kind: str, evidence: Evidence) -> Uncertainty:
    """The named kind for the named estimator, with all its choices made on the evidence."""
    fitted, scores = kind_class(estimator, kind).fit(evidence)
    return calibrated(fitted, evidence, scores)


def calibrated(kind: Kind, evidence: Evidence, scores: Array | None = None) -> Uncertainty:
    """A kind that is ready to score, with its scores mapped to degrees."""
    scores = held_out_scores(kind, evidence) if scores is None else scores
    return Uncertainty(kind, Calibration.fit(scores, evidence.errors, kind.learnt_sign))


def with_uncertainty(method: Method, uncertainty: Uncertainty) -> Method:
    """The method with its kind of uncertainty replaced by one fitted to `method.plain`."""
    variants = {
        domain: replace(each, estimator=WithUncertainty(each.plain, uncertainty))
        for domain, each in method.plain.variants.items()
    }
    return replace(method, variants=variants, provisional=False)
