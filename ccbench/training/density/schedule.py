"""The optimiser's settings, which both domains share."""

from ccbench.training.loop import Plan
from ccbench.training.recipes import Job

_BATCH = 32


def trapezoid(done: float) -> float:
    return min(0.05 + 30 * done, 1.0, (1 - done) / 0.7)


def plan_of(job: Job, images: int, steps: int, learning_rate: float) -> tuple[Plan, int]:
    """The plan and the batch size, with the user's options in place of these defaults."""
    options = job.options
    batch = options.batch_size or _BATCH
    plan = Plan(
        job.name,
        options.step_count(images, batch, steps),
        options.learning_rate or learning_rate,
        weight_decay=0.1,
        schedule=trapezoid,
        clip=20.0,
    )
    return plan, batch
