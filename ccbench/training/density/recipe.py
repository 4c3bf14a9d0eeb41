"""The recipe of `chroma-density`."""

from ccbench.errors import UserError
from ccbench.estimators.chroma_density.estimator import ChromaDensity
from ccbench.training.density.finished import fit_finished
from ccbench.training.density.raw import fit_raw
from ccbench.training.recipes import Job


def fit_density(job: Job) -> ChromaDensity:
    start = ChromaDensity.from_state(job.start.state) if job.start else None
    if job.options.domain == "photo":
        return fit_finished(job, start)
    if job.photos or not len(job.examples):
        raise UserError(
            "A model for raw images learns from labelled data sets alone. Add a gt.csv to each "
            "folder or, to train on finished photos, give --domain photo."
        )
    if start and start.network.domain != "raw":
        raise UserError("A model for photos is no start for raw images. Give --domain photo.")
    return fit_raw(job, start)
