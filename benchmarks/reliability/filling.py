"""Many entries on a made-up challenge, quickly."""

import numpy as np

from benchmarks.reliability.challenge import NAME, Challenge
from ccbench.board import scores, teams
from ccbench.board.editions import ground_of
from ccbench.board.entering import Offer, enter
from ccbench.board.records import lock_benchmark
from ccbench.scoring.bootstrap import pack_replicates, unpack_replicates
from ccbench.scoring.tracks import errors_of
from ccbench.tables.source import File


def fill(cup: Challenge, entries: int) -> None:
    """Scoring them all would take minutes: a few are scored, and the rest are scaled copies."""
    random = np.random.default_rng(entries)
    with cup.open() as board, board.writing() as db:
        benchmark = lock_benchmark(db, NAME)
        ground = ground_of(board, db, benchmark.edition)
        offers = [Offer.of(File("copy.csv", cup.file()), "copy", None) for _ in range(5)]
        scored = [scores.work_out(ground, errors_of(ground.truth, o.file)) for o in offers]
        for number in range(entries):
            team = teams.find_or_make(db, f"team {number % 200}")
            copy = _scaled(scored[number % 5], random.uniform(0.5, 1))
            enter(db, benchmark.id, benchmark.edition, team.id, offers[number % 5], copy)


def _scaled(real: scores.Scores, factor: float) -> scores.Scores:
    def scale(value: object) -> object:
        if isinstance(value, dict):
            return {key: scale(part) for key, part in value.items()}
        if isinstance(value, tuple):
            return [factor * part for part in value]
        return factor * value if isinstance(value, float) else value

    replicates = [
        row | {"content": pack_replicates(factor * unpack_replicates(row["content"]))}
        for row in real.replicates
    ]
    return scores.Scores(real.errors, [scale(row) for row in real.summaries], replicates)
