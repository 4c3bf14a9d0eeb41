"""The options that `train`, `evaluate` and `study` share. They are the fields of `Options`."""

from collections.abc import Callable
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ccbench.cli.methods import Device

Command = Callable[..., None]


def _shared(
    *,
    start: Annotated[
        str | None,
        Option("--from", metavar="MODEL", help="Go on from this model, not the shipped one."),
    ] = None,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Start from random weights.")
    ] = False,
    imagenet: Annotated[
        Path | None, Option(help="torchvision's SqueezeNet 1.1 weights, for fc4.")
    ] = None,
    paper: Annotated[
        bool, Option("--paper", help="The published sizes, schedule, loss and three runs.")
    ] = False,
    epochs: Annotated[int | None, Option(help="Passes over the training images.")] = None,
    steps: Annotated[int | None, Option(help="Batches to train on, in place of --epochs.")] = None,
    batch_size: Annotated[int | None, Option(help="Images in a batch, over all processes.")] = None,
    learning_rate: Annotated[float | None, Option(help="The schedule's highest.")] = None,
    size: Annotated[int | None, Option(help="The side of the square a new network sees.")] = None,
    domain: Annotated[str, Option(help="The images that the model is for: raw or photo.")] = "raw",
    holdout: Annotated[float, Option(help="The share of the rows kept to calibrate on.")] = 0.2,
    l1_weight: Annotated[
        float | None, Option(help="Of the uncertainty loss. The paper's is 2.56e-5.")
    ] = None,
    correlation_weight: Annotated[
        float | None,
        Option(help="The paper's is 2.55; train and evaluate give fc4-ss and conv-mean-ss 1."),
    ] = None,
    width: Annotated[int | None, Option(help="Channels in a new U-Net's first level.")] = None,
    depth: Annotated[int | None, Option(help="Levels of a new pixel-wise U-Net.")] = None,
    tv_weight: Annotated[float | None, Option(help="Of a light map's total variation.")] = None,
    label_noise: Annotated[
        float | None, Option(help="On the mixture weights, as a share of each.")
    ] = None,
    filtered: Annotated[
        str | None, Option(help="What PWCC's filter smooths: light, image or none.")
    ] = None,
    seed: Annotated[int, Option(help="The same seed gives the same model.")] = 0,
    runs: Annotated[int | None, Option(help="Train this often, with successive seeds.")] = None,
    device: Device = "auto",
) -> None:
    """Only its signature is used."""


def training_options(*without: str) -> Callable[[Command], Command]:
    """Typer then passes a command these options, but for the named ones, as its `**options`."""

    def extend(command: Any) -> Any:
        own = [each for each in signature(command).parameters.values() if each.name != "options"]
        shared = [
            each for each in signature(_shared).parameters.values() if each.name not in without
        ]
        command.__signature__ = Signature([*own, *shared])
        return command

    return extend
