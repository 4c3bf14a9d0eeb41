"""The command that corrects photos."""

import json
import logging
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ccbench.cli.methods import Device
from ccbench.errors import UserError

if TYPE_CHECKING:
    from ccbench.pipeline.batch import Outcome

logger = logging.getLogger(__name__)

app = typer.Typer()


def kelvin(text: str) -> float:
    try:
        return float(text.rstrip("Kk"))
    except ValueError:
        raise UserError(f"--temperature is {text!r}. Write it as in --temperature 5500.") from None


@app.command()
def correct(
    inputs: Annotated[list[Path], Argument(help="Photos, or folders of them.", metavar="INPUT...")],
    output: Annotated[
        str | None,
        Option("--output", "-o", help="A file or, for several photos, a folder.", metavar="PATH"),
    ] = None,
    recursive: Annotated[
        bool, Option("--recursive", "-r", help="Search folders inside folders, and mirror them.")
    ] = False,
    skip_existing: Annotated[
        bool,
        Option("--skip-existing", help="Go on with an earlier run: write only what is missing."),
    ] = False,
    method: Annotated[
        str | None, Option(help="A method's name, a model file, or file.py:name.")
    ] = None,
    mixed: Annotated[bool, Option("--mixed", help="Correct each pixel for its own light.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON a photo.")] = False,
    linear: Annotated[bool, Option("--linear", help="The files hold a sensor's values.")] = False,
    format: Annotated[str | None, Option(help="jpeg, png, tiff, webp, avif or heic.")] = None,
    quality: Annotated[int | None, Option(help="From 1 to 100, for lossy formats.")] = None,
    gps: Annotated[bool, Option(help="Keep where the photo was taken.")] = True,
    sidecar: Annotated[
        str | None, Option(help="pp3 or xmp: write the balance beside each RAW file.")
    ] = None,
    light: Annotated[
        str | None, Option(help="Use this light, not an estimate.", metavar="R,G,B")
    ] = None,
    light_from: Annotated[
        Path | None, Option(help="Use the light of this photo, or of --grey in it, for all.")
    ] = None,
    grey: Annotated[
        str | None,
        Option("--grey", "--gray", help="Measure the light on a grey patch.", metavar="X,Y,W,H"),
    ] = None,
    candidate: Annotated[
        int | None, Option(help="Use the N-th likely light of an unsure photo.", metavar="N")
    ] = None,
    temperature: Annotated[
        float | None,
        Option(
            help="The light's temperature: higher warms the picture.",
            parser=kelvin,
            metavar="KELVIN",
        ),
    ] = None,
    tint: Annotated[
        float | None, Option(help="The light's tint: higher makes the picture more magenta.")
    ] = None,
    strength: Annotated[float, Option(help="0 changes nothing, 1 corrects in full.")] = 1.0,
    device: Device = "auto",
) -> None:
    """Take the colour of the light out of photos."""
    if output is None and sidecar is None:
        raise UserError("No output is named. Add -o with a file or a folder.")
    from ccbench.pipeline.batch import Batch
    from ccbench.pipeline.controls import Controls
    from ccbench.pipeline.correction import Corrector
    from ccbench.pipeline.inputs import find_photos
    from ccbench.pipeline.outputs import Saving, names_a_file

    rgb = parse_numbers(light, "--light", "0.7,0.6,0.4", float)
    box = parse_numbers(grey, "--grey", "120,80,20,20", int)
    controls = Controls(rgb, box, candidate, temperature, tint, strength)
    if mixed and controls.source:
        logger.warning("One light is given for the whole photo, so --mixed changes nothing.")
    corrector = Corrector(method, mixed, device, controls)
    saving = Saving(format, quality, gps)
    batch = Batch(corrector, saving, linear, sidecar, light_from, skip_existing)
    target = None if output is None else Path(output)
    sources = find_photos(inputs, target is None, recursive, target)
    if output is not None and names_a_file(output, inputs):
        outcomes: Iterable[Outcome] = [batch.into_file(sources[0], Path(output))]
    else:
        outcomes = batch.into_folder(sources, target, inputs if recursive else ())
    _report(outcomes, len(sources), as_json)


def parse_numbers(text: str | None, option: str, example: str, kind: type) -> Any:
    """Numbers as people type them, or paste them from the JSON."""
    if text is None:
        return None
    parts = re.split(r"[,;\s]+", text.strip("[]() "))
    try:
        if len(parts) == len(example.split(",")):
            return tuple(kind(part) for part in parts)
    except ValueError:
        pass
    raise UserError(f"{option} is {text!r}. Write it as in {option} {example}.")


def _report(outcomes: Iterable["Outcome"], count: int, as_json: bool) -> None:
    """JSON is printed as each photo is done. Text waits, to put the least sure first."""
    records: list[dict[str, Any]] = []
    errors = []
    try:
        for done, outcome in enumerate(outcomes, 1):
            if count > 1 or not (outcome.record or outcome.error):
                print(f"[{done}/{count}] {_progress(outcome)}", file=sys.stderr)
            if outcome.error:
                errors.append(_progress(outcome))
            if outcome.record:
                records.append(outcome.record)
                _announce(outcome.record, as_json)
    except KeyboardInterrupt:
        _summarise(records, as_json)
        print("To go on from here, run it again with --skip-existing.", file=sys.stderr)
        raise
    _summarise(records, as_json)
    if errors:
        heading = [f"{len(errors)} of {count} photos could not be corrected."] if count > 1 else []
        raise UserError("\n  ".join(heading + errors))


def _progress(outcome: "Outcome") -> str:
    """By the whole path, since the folders of a card repeat their names."""
    source, error = outcome.source, outcome.error
    if error is None:
        return str(source) if outcome.record else f"{source}: done already"
    return f"{source}: {error.removeprefix(f'{source}: ').removeprefix(f'{source.name}: ')}"


def _announce(record: dict[str, Any], as_json: bool) -> None:
    if dropped := record["dropped"]:
        print(f"{Path(record['input']).name}: not kept: {', '.join(dropped)}.", file=sys.stderr)
    if as_json:
        print(json.dumps(record), flush=True)


def _summarise(records: list[dict[str, Any]], as_json: bool) -> None:
    from ccbench.pipeline.batch import least_sure_first

    ranked = [record for record in least_sure_first(records) if record["uncertainty"] is not None]
    if as_json and len(ranked) > 1:
        names = ", ".join(Path(record["input"]).name for record in ranked[:5])
        print(f"Least sure first: {names}", file=sys.stderr)
    for record in [] if as_json else least_sure_first(records):
        print(_text(record))


def _text(record: dict[str, Any]) -> str:
    from ccbench.pipeline.verdict import mixture

    written = ", ".join(filter(None, [record["output"], record.get("sidecar")]))
    lines = [f"{record['input']} -> {written}", f"{record['method']}: {_light(record)}"]
    if record["as_shot"]:
        lines.append(f"as shot: {_light(record['as_shot'])}")
    if record["spread"] is not None:
        lines.append(mixture(record["spread"]))
    if record["verdict"]:
        lines.append(record["verdict"])
    lines += [
        f"--candidate {number}: {_light(each)}, {each['probability']:.0%} likely"
        for number, each in enumerate(record["candidates"], 1)
    ]
    return "\n  ".join(lines)


def _light(described: dict[str, Any]) -> str:
    rgb = "light " + ",".join(f"{channel:.4f}" for channel in described["illuminant"])
    if described["temperature"] is None:
        return rgb
    return f"{described['temperature']} K, tint {described['tint']:+.0f}, {rgb}"
