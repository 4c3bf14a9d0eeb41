"""The commands that find and make data sets."""

import logging
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ccbench.cli.photos import parse_numbers
from ccbench.errors import UserError

logger = logging.getLogger(__name__)

app = typer.Typer()
data = typer.Typer(help="List, prepare and import data sets.", no_args_is_help=True)
app.add_typer(data, name="data")

Output = Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="A new folder.")]


@data.command("list")
def list_catalogue() -> None:
    """List the published data sets, their terms, and where each is to be had."""
    from ccbench.data.catalogue import CATALOGUE
    from ccbench.tables.export import write_table

    rows = [
        [name, each.title, each.download.holds if each.download else None, each.terms, each.page]
        for name, each in CATALOGUE.items()
    ]
    print(
        write_table(["Name", "Data set", "ccbench fetches", "Terms", "Page"], rows, "table"), end=""
    )


@data.command()
def prepare(
    source: Annotated[
        str,
        Argument(help="A data set as downloaded, a name in the catalogue, or hf://datasets/..."),
    ],
    output: Output,
    side: Annotated[int | None, Option(min=8, help="Reduce the long side to this.")] = None,
    partial: Annotated[
        bool, Option("--partial", help="Leave out the labelled images that are missing.")
    ] = False,
) -> None:
    """Turn a published layout into a masked, linear data set folder."""
    from ccbench.data.prepare import prepare
    from ccbench.data.sources import open_source
    from ccbench.tables.wording import counted

    count = prepare(open_source(source), output, side, partial)
    logger.info("Wrote %s to %s.", counted(count, "image"), output)


@data.command("import")
def import_raw(
    inputs: Annotated[
        list[Path], Argument(metavar="RAW...", help="RAW files, or folders of them.")
    ],
    output: Output,
    grey: Annotated[
        str | None,
        Option("--grey", "--gray", metavar="X,Y,W,H", help="The grey card's place in every photo."),
    ] = None,
    patches: Annotated[
        Path | None, Option(help="Its place in each: a table of image,x,y,width,height.")
    ] = None,
    margin: Annotated[
        float, Option(min=0, max=100, help="How much to mask around it, as a share of its size.")
    ] = 0.25,
    side: Annotated[int, Option(min=8, help="The long side of the images.")] = 512,
) -> None:
    """Make a data set folder from RAW files that show a grey card."""
    from ccbench.data.importing import import_raw, raw_files
    from ccbench.data.patches import Patches, read_patches
    from ccbench.tables.wording import counted

    files = raw_files(inputs)
    if patches and not grey:
        places = read_patches(patches, list(files))
    elif grey and not patches:
        places = Patches([parse_numbers(grey, "--grey", "120,80,20,20", int)] * len(files))
    else:
        raise UserError("Say where the grey card is: give either --grey X,Y,W,H or --patches FILE.")
    failures = import_raw(files, places, output, side, margin)
    written = counted(len(files) - len(failures), "image")
    logger.info("Wrote %s to %s. Check the labels in %s.", written, output, output / "previews")
    if failures:
        raise UserError("\n".join([f"Left out {counted(len(failures), 'file')}:", *failures]))
