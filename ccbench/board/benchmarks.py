"""Making a board, and changing its rules."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ccbench.board import files, log, schema, scores, teams
from ccbench.board.card import card_beside
from ccbench.board.database import Board, upsert
from ccbench.board.editions import Ground, add_edition, drafted, ground_of, make_live
from ccbench.board.entering import Offer, enter
from ccbench.board.images import pack_images
from ccbench.board.names import PROJECT_TEAM, benchmark_name
from ccbench.board.parts import hold_out, outline_of
from ccbench.board.publication import with_publication
from ccbench.board.records import PUBLIC, find_benchmark, lock_benchmark
from ccbench.board.rules import Rules
from ccbench.data.dataset import Dataset
from ccbench.data.progress import progress_bar
from ccbench.data.sources import open_source
from ccbench.errors import UserError
from ccbench.scoring.tracks import TRACKS, errors_of, track_of
from ccbench.tables.source import File
from ccbench.tables.wording import counted, examples

logger = logging.getLogger(__name__)

SUBMISSIONS = Path(__file__).resolve().parents[2] / "submissions"
MAX_UNASKED_BYTES = 200_000_000
_ENTRY_SUFFIXES = (".csv", ".npz", ".zip")
_DEFAULT_RULES = Rules()


class NameTakenError(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"There is a benchmark {name!r} already. Choose another name, or change this one "
            "with `ccbench benchmark set`, `correct` or `remove`."
        )


def add_benchmark(
    board: Board,
    name: str,
    source: str | Path | Dataset,
    rules: Rules = _DEFAULT_RULES,
    images: bool | None = None,
    entries: Sequence[Path] = (),
    insist: bool = False,
) -> None:
    """Make a board in one transaction, with the project's entries of that name on it.

    Args:
        source: a truth file, a data set, or its `hf://datasets/...` address.
        images: whether visitors can download the images. By default those of a data set, unless
            the board is open and they are large or not all there.
        entries: more files, each `<method>.csv`, to enter as the project's own.
        insist: hold the truth out even where it seems to be public.
    """
    require_free(board, benchmark_name(name))
    dataset = source if isinstance(source, Dataset) else open_source(source)
    rules = with_publication(name, rules, dataset, insist)
    truth = dataset.labels()
    if rules.held_out:
        truth = hold_out(truth, blind=rules.blind)
    track = track_of(truth)
    measure = track.measure_key(rules.measure or track.default_measure)
    rules = replace(rules, measure=measure)
    outline = outline_of(truth, rules)
    ground = Ground.of(truth, outline)
    own = [*_shipped_entries(name, ground), *(_scored(path, ground) for path in entries)]
    if images is None:
        table_only = not isinstance(source, Dataset) and Path(source).is_file()
        images = not table_only and _offers_images(dataset, rules)
    with drafted(board, truth, outline) as draft, tempfile.TemporaryFile(dir=board.home) as archive:
        if images:
            pack_images(dataset, archive)
        with board.writing() as db:
            images_id = files.keep(db, archive) if images else None
            benchmark_id = _insert(db, name, track=track.name, images_id=images_id, **asdict(rules))
            edition = add_edition(db, benchmark_id, draft, data_version=1)
            make_live(db, benchmark_id, edition)
            stated = {key: value for key, value in asdict(rules).items() if value}
            log.record(db, "add benchmark", _spell(stated), name)
            for offer, scored in own:
                team = teams.find_or_make(db, PROJECT_TEAM)
                enter(db, benchmark_id, edition, team.id, offer, scored)


def change_rules(board: Board, name: str, **changes: Any) -> None:
    """Change fields of `Rules`. A board stays open or held out, and a final ranking stays."""
    with board.writing() as db:
        benchmark = lock_benchmark(db, name)
        fixed = {"held_out", *(("measure", "finals", "blind") if benchmark.closed else ())}
        if refused := sorted(fixed & set(changes)):
            raise UserError(f"{name} can no longer change its {refused[0]}. Add a new board.")
        if changes.get("measure"):
            changes["measure"] = TRACKS[benchmark.track].measure_key(changes["measure"])
        rules = replace(benchmark.rules, **changes)
        if rules.held_out and not rules.blind and PUBLIC not in benchmark.edition.outline.parts:
            raise UserError(f"{name} has too few public rows to show scores. Leave it blind.")
        db.execute(schema.benchmarks.update().filter_by(id=benchmark.id).values(asdict(rules)))
        log.record(db, "change rules", _spell(changes), name)


def change_images(board: Board, name: str, source: str | Path | None) -> None:
    """Offer this data set's images in place of the board's; with None, offer none."""
    dataset = None if source is None else open_source(source)
    with tempfile.TemporaryFile(dir=board.home) as archive:
        if dataset is not None:
            _require_images_of(board, name, dataset)
            pack_images(dataset, archive)
        with board.writing() as db:
            benchmark = lock_benchmark(db, name)
            new = None if dataset is None else files.keep(db, archive)
            db.execute(schema.benchmarks.update().filter_by(id=benchmark.id).values(images_id=new))
            files.discard(db, benchmark.images_id)
            log.record(db, "change images", "none" if dataset is None else dataset.name, name)


def _require_images_of(board: Board, name: str, dataset: Dataset) -> None:
    """The wrong folder would be published, and it may be that of a later phase."""
    with board.reading() as db:
        truth = ground_of(board, db, find_benchmark(db, name).edition).truth
    if missing := sorted(set(truth.scored().ids) - set(dataset.ids)):
        raise UserError(
            f"{dataset.folder} lacks {counted(len(missing), 'scored image')} of {name} "
            f"({examples(missing)}). Give the data set that the board was made from."
        )


def require_free(board: Board, name: str) -> None:
    with board.reading() as db:
        if db.scalar(sa.select(schema.benchmarks.c.id).filter_by(name=name)):
            raise NameTakenError(name)


def _offers_images(dataset: Dataset, rules: Rules) -> bool:
    """Teams need a held-out board's images. An open one's can be had elsewhere."""
    if rules.held_out or not dataset.found:
        return bool(dataset.found)
    paths = [dataset.found.get(image) for image in dataset.ids]
    if all(paths) and sum(path.stat().st_size for path in paths if path) <= MAX_UNASKED_BYTES:
        return True
    logger.info("The board offers no images: some are missing, or they are large (see --images).")
    return False


def _insert(db: sa.Connection, name: str, **values: Any) -> int:
    new = upsert(db, schema.benchmarks).values(name=name, revision=0, **values)
    benchmark_id = db.scalar(new.on_conflict_do_nothing().returning(schema.benchmarks.c.id))
    if benchmark_id is None:
        raise NameTakenError(name)
    return int(benchmark_id)


def _shipped_entries(name: str, ground: Ground) -> Iterator[tuple[Offer, scores.Scores]]:
    """A board may have this name and other images, so those that do not fit are left out."""
    misfits = []
    paths = sorted(p for p in (SUBMISSIONS / name).glob("*") if p.suffix in _ENTRY_SUFFIXES)
    with progress_bar() as bar:
        for path in bar.track(paths, description="Scoring ccbench's entries"):
            try:
                yield _scored(path, ground)
            except UserError as error:
                misfits.append(error)
    if misfits:
        logger.warning("Left out %d of ccbench's own entries: %s", len(misfits), misfits[0])


def _scored(path: Path, ground: Ground) -> tuple[Offer, scores.Scores]:
    offer = Offer.of(File(path.name, path), path.stem, card_beside(path))
    return offer, scores.work_out(ground, errors_of(ground.truth, offer.file))


def _spell(values: dict[str, Any]) -> str:
    return "; ".join(f"{key}: {value}" for key, value in values.items())
