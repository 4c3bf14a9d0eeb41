"""How sure an estimate is, in words that a photographer can act on."""

from ccbench.estimators.base import Candidate, Estimate

# Expected errors in degrees. A cast of under 2 is hard to see without the right picture beside it.
_SURE, _FAIRLY_SURE = 2.0, 4.0
_ONE_LIGHT = 1.0
_WORTH_OFFERING = 0.1
_MOST_CHOICES = 3


def verdict(estimate: Estimate) -> str:
    """One plain sentence. Only a calibrated uncertainty, which has a radius, is in degrees."""
    if estimate.uncertainty is None:
        return "This method does not say how sure it is."
    if estimate.radius90 is None:
        return f"The uncertainty is {estimate.uncertainty:.3g}, where higher is less sure."
    figures = (
        f"expect an error of about {estimate.uncertainty:.1f}°, "
        f"and under {estimate.radius90:.1f}° nine times in ten"
    )
    if estimate.uncertainty < _SURE:
        return f"Sure: {figures}."
    if estimate.uncertainty < _FAIRLY_SURE:
        return f"Fairly sure: {figures}."
    if estimate.light.ndim == 3:  # A picked grey would give up the map.
        return f"Unsure: {figures}, so check it, and lower the strength if it overdoes it."
    remedy = "compare the likely corrections" if choices(estimate) else "check it, or pick a grey"
    return f"Unsure: {figures}, so {remedy}."


def mixture(spread: float) -> str:
    """What a map of lights holds, so that a flat one is not taken for a mode that did not run."""
    if spread < _ONE_LIGHT:
        return "No second light was found, so the whole photo is corrected alike."
    return f"The lights differ from their mean by up to {spread:.0f}°."


def choices(estimate: Estimate) -> tuple[Candidate, ...]:
    """The two or three likely lights to choose from, or none if the method is sure enough."""
    likely = [each for each in estimate.candidates if each.probability >= _WORTH_OFFERING]
    if len(likely) < 2 or (estimate.uncertainty or 0) < _SURE:
        return ()
    return tuple(likely[:_MOST_CHOICES])
