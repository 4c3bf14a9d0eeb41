"""`ccbench benchmark`: from a truth file to a final table."""

import logging
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ccbench.cli.board_options import Format, FormatOption, Measure, Name, opened, parse_time
from ccbench.errors import UserError

logger = logging.getLogger(__name__)

app = typer.Typer(help="Make, change and close boards.", no_args_is_help=True)


def _time(what: str) -> Any:
    return typer.Option(metavar="TIME", help=f"{what}, like '2027-03-01 23:59 UTC', or none.")


_PLAIN = ("quota", "measure", "finals", "description", "invite_only", "blind")
_TIMES = ("opens", "deadline", "images_from")
_SOURCE = "A truth file, a data set folder, or hf://datasets/OWNER/NAME."
Quota = Annotated[
    int | None, typer.Option(help="Scored submissions per team and UTC day. Held out: 5.")
]
Finals = Annotated[int | None, typer.Option(help="Entries per team in the final ranking: 1.")]
InviteOnly = Annotated[bool | None, typer.Option(help="Take only teams from `ccbench team add`.")]
Blind = Annotated[bool | None, typer.Option(help="Show no scores until closing.")]
Opens = Annotated[str | None, _time("When submissions start")]
Deadline = Annotated[str | None, _time("When submissions stop")]
ImagesFrom = Annotated[str | None, _time("When downloads start, if not at the opening")]
Description = Annotated[str | None, typer.Option(help="A line or two for the head of the board.")]
RulesFile = Annotated[Path | None, typer.Option("--rules", help="The rules page, in Markdown.")]


@app.command()
def add(
    context: typer.Context,
    name: Name,
    source: Annotated[
        str | None, typer.Argument(help=f"{_SOURCE} By default, NAME in the catalogue.")
    ] = None,
    is_open: Annotated[
        bool | None,
        typer.Option("--open/--held-out", help="Show everything, or keep the truth secret."),
    ] = None,
    quota: Quota = None,
    measure: Measure = None,
    finals: Finals = None,
    invite_only: InviteOnly = None,
    blind: Blind = None,
    opens: Opens = None,
    deadline: Deadline = None,
    images: Annotated[
        bool | None, typer.Option(help="Offer a folder's images to visitors. By default, yes.")
    ] = None,
    images_from: ImagesFrom = None,
    description: Description = None,
    rules: RulesFile = None,
) -> None:
    """Make a board. By default its truth is held out, unless it is known to be public."""
    from ccbench.board.benchmarks import add_benchmark, require_free
    from ccbench.board.names import benchmark_name
    from ccbench.board.rules import Rules
    from ccbench.board.visitor import benchmark
    from ccbench.data.catalogue import CATALOGUE
    from ccbench.data.download import fetch

    given = _rules(context.params)
    if not source and name not in CATALOGUE:
        raise UserError(
            f"{name!r} is not in the catalogue ({', '.join(CATALOGUE)}). "
            "Give a truth file or a data set folder after the name."
        )
    chosen = Rules(held_out=bool(source) if is_open is None else not is_open, **given)
    with opened() as board:
        require_free(board, benchmark_name(name))
        data = source or fetch(CATALOGUE[name])
        add_benchmark(board, name, data, chosen, images, insist=is_open is False)
        view = benchmark(board, name)
    kind = f"held out, {view.shown_images:,} of them shown" if view.rules.held_out else "open"
    logger.info("Added %s: %s scored images, %s.", name, f"{view.images:,}", kind)
    _notice_deadline(name, given)


@app.command("set")
def set_rules(
    context: typer.Context,
    name: Name,
    quota: Quota = None,
    measure: Measure = None,
    finals: Finals = None,
    invite_only: InviteOnly = None,
    blind: Blind = None,
    opens: Opens = None,
    deadline: Deadline = None,
    images: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="Offer this data set's images, or none.")
    ] = None,
    images_from: ImagesFrom = None,
    description: Description = None,
    rules: RulesFile = None,
) -> None:
    """Change a board's rules, or the images that it offers."""
    from ccbench.board.benchmarks import change_images, change_rules

    given = _rules(context.params)
    if not given and images is None:
        raise UserError("Nothing to change. Give an option: `--help` lists them.")
    with opened() as board:
        if given:
            change_rules(board, name, **given)
        if images is not None:
            change_images(board, name, None if images == "none" else images)
    logger.info("Changed %s.", name)
    _notice_deadline(name, given)


@app.command("list")
def list_benchmarks() -> None:
    """List the boards."""
    from ccbench.board.rules import spell_time
    from ccbench.board.visitor import benchmarks
    from ccbench.tables.export import write_table

    with opened() as board:
        rows = [
            (
                *(view.name, "held out" if view.rules.held_out else "open", view.track),
                *(view.phase.value, view.images, view.measure, view.rules.daily_quota),
                spell_time(view.rules.deadline) if view.rules.deadline else None,
            )
            for view in benchmarks(board)
        ]
    columns = ("Name", "Truth", "Track", "Phase", "Images", "Ranks on", "Quota", "Deadline")
    print(write_table(columns, rows, "table"), end="")


@app.command()
def preview(name: Name, format: FormatOption = Format.table, measure: Measure = None) -> None:
    """Print the private ranking that closing would publish. The log records it."""
    from ccbench.board import finals
    from ccbench.board.exports import export

    with opened() as board:
        print(export(finals.preview(board, name, measure), format), end="")


@app.command()
def close(name: Name) -> None:
    """End submissions for good, and publish the ranking on the private rows."""
    from ccbench.board import finals
    from ccbench.board.rules import spell_time
    from ccbench.board.visitor import benchmark

    with opened() as board:
        view = benchmark(board, name)
        if view.phase == "running" and view.rules.deadline and sys.stdin.isatty():
            until = f"{name} takes files until {spell_time(view.rules.deadline)}."
            typer.confirm(f"{until} Close it now, for good?", abort=True)
        finals.close(board, name)
    logger.info("Closed %s. `ccbench board %s` prints its final ranking.", name, name)


@app.command()
def correct(
    name: Name,
    source: Annotated[str, typer.Argument(help=_SOURCE)],
    drop_missing: Annotated[
        bool, typer.Option("--drop-missing", help="Drop the images that SOURCE lacks, for good.")
    ] = False,
) -> None:
    """Replace the truth, and score every entry again from its kept file."""
    from ccbench.board.corrections import correct_truth
    from ccbench.data.sources import open_source

    with opened() as board:
        count = correct_truth(board, name, open_source(source).labels(), drop_missing)
    logger.info("Corrected %s. Entries scored again: %d.", name, count)


@app.command()
def export(name: Name, folder: Annotated[Path, typer.Argument(help="A new folder.")]) -> None:
    """Write out every submitted file, with its card and its contact."""
    from ccbench.board.organiser import export_all

    with opened() as board:
        export_all(board, name, folder)
    print(folder / "entries.csv")


@app.command()
def remove(
    name: Name,
    with_entries: Annotated[
        bool, typer.Option("--with-entries", help="Delete what teams have submitted too.")
    ] = False,
) -> None:
    """Delete a board, for good."""
    from ccbench.board.organiser import remove_benchmark

    with opened() as board:
        remove_benchmark(board, name, with_entries)
    logger.info("Removed %s.", name)


@app.command()
def download(
    name: Name,
    what: Annotated[str, typer.Argument(help="template, labels or images.")],
    folder: Annotated[Path, typer.Option("--output", "-o", help="A folder.")] = Path(),
) -> None:
    """Get a file that the board offers to its visitors, even before its release."""
    from ccbench.board import downloads

    with opened() as board:
        print(downloads.download(board, name, what, folder, organiser=True))


@app.command()
def log(name: Annotated[str | None, typer.Argument(help="By default, all boards.")] = None) -> None:
    """Print the log of what organisers and teams did, oldest first."""
    from ccbench.board.log import read_log
    from ccbench.tables.export import write_table

    with opened() as board:
        acts = read_log(board, name)
    rows = ((f"{a.time:%Y-%m-%d %H:%M:%S}", a.benchmark, a.actor, a.act, a.detail) for a in acts)
    print(write_table(("Time (UTC)", "Board", "Who", "Act", "Detail"), rows, "table"), end="")


def _notice_deadline(name: str, given: dict[str, Any]) -> None:
    """In January, last year's number is a common slip."""
    from ccbench.board.rules import now, spell_time

    if (deadline := given.get("deadline")) and deadline < now():
        logger.warning("The deadline %s has passed: %s takes no files.", spell_time(deadline), name)


def _rules(options: dict[str, Any]) -> dict[str, Any]:
    """The fields of `Rules` among a command's options that were given."""
    given = {key: options[key] for key in _PLAIN if options[key] is not None}
    for key in _TIMES:
        if options[key] is not None:
            given[key] = parse_time("--" + key.replace("_", "-"), options[key])
    if page := options["rules"]:
        try:
            given["text"] = Path(page).read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise UserError(f"{page} is not UTF-8 text. Save it as that.") from None
    return given
