"""The names of the estimators and of the uncertainty kinds. Listing them imports none of them."""

from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ccbench.errors import UserError
from ccbench.methods.entries import ANY, Entry, Recipe

WEIGHTS = Path(__file__).parent / "weights"

BOTH = ("raw", "photo")

_DUAL, _SINGLE = (*ANY, "dual-shot"), (*ANY, "single-shot")
_LOOP = ("epochs", "steps", "batch_size", "learning_rate")
_LOSS = ("l1_weight", "correlation_weight")
_NETWORK = (*_LOOP, "size", "start")
_DENSITY = Recipe(
    "density.recipe:fit_density", (*_LOOP, "start", "domain"), converts=False, photos=True
)


def _classical(name: str, summary: str) -> Entry:
    return Entry(f"estimators.gray_edge:{name}", summary, domains=BOTH)


def _on_features(target: str, summary: str) -> Entry:
    """For a subclass of `Featured`."""
    recipe = Recipe("on_features:fit_on_features", cross_fit=True)
    return Entry(f"estimators.{target}", summary, _DUAL, recipe)


def _network(target: str, summary: str, kinds: tuple[str, ...] = _DUAL, *options: str) -> Entry:
    """For a subclass of `NetworkEstimator`."""
    recipe = Recipe("networks:fit_network", (*_NETWORK, *_LOSS, *options))
    return Entry(f"estimators.{target}", summary, kinds, recipe, network=True)


def _fc4(summary: str, kinds: tuple[str, ...]) -> Entry:
    return _network("fc4:FC4", summary, ("mc-dropout", *kinds), "imagenet")


def _u_net(summary: str) -> Entry:
    options = (*_NETWORK, "width", "depth", "tv_weight", "label_noise", "filtered")
    recipe = Recipe("mixed.pwcc:fit_pwcc", options, converts=False)
    return Entry(
        "estimators.pixel_wise.pwcc:Pwcc", summary, (), recipe, network=True, pixelwise=True
    )


def _density(target: str, summary: str, recipe: Recipe, pixelwise: bool = False) -> Entry:
    entry = Entry(f"estimators.{target}", summary, (), recipe, BOTH, network=True)
    return replace(entry, own_uncertainty=True, pixelwise=pixelwise)


def _cascade(rule: str, first: str, second: str, when: str) -> Entry:
    summary, stages = f"{first}, then {second} {when}", (first, second)
    return Entry(f"uncertainty.cascade:{rule}", summary, (), own_uncertainty=True, stages=stages)


ESTIMATORS: dict[str, Entry] = {
    "chroma-density": _density(
        "chroma_density.estimator:ChromaDensity",
        "A density over the light, for any camera and for photos",
        _DENSITY,
    ),
    "gray-world": _classical("GRAY_WORLD", "The mean colour"),
    "white-point": _classical("WHITE_POINT", "Each channel's maximum"),
    "shades-of-gray": _classical("SHADES_OF_GRAY", "Each channel's 4-norm"),
    "general-gray-world": _classical("GENERAL_GRAY_WORLD", "The 9-norm of the blurred image"),
    "gray-edge-1": _classical("GRAY_EDGE_1", "The mean first derivative"),
    "gray-edge-2": _classical("GRAY_EDGE_2", "The mean second derivative"),
    "cheng": _on_features("cheng:Cheng", "Regression trees on four colours"),
    "corrected-moments": _on_features(
        "corrected_moments:CorrectedMoments", "A map of nine edge moments"
    ),
    "corrected-moments-ss": Entry(
        "estimators.corrected_moments_ss:CorrectedMomentsSS",
        "corrected-moments, trained to state its error too",
        _SINGLE,
        Recipe("moments_ss:fit_moments_ss", (*_LOOP, *_LOSS), cross_fit=True),
    ),
    "lms-committee": _on_features("committee:Committee", "A map of the six gray-edge estimates"),
    "conv-mean": _network("conv_mean:ConvMean", "A network of 1,137 weights"),
    "conv-mean-ss": _network(
        "conv_mean:ConvMean", "conv-mean, trained to state its error too", _SINGLE
    ),
    "fc4": _fc4("SqueezeNet with confidence-weighted pooling", _DUAL),
    "fc4-ss": _fc4("fc4, trained to state its error too", _SINGLE),
    "cascade-budget": _cascade("BUDGET", "conv-mean-ss", "fc4-ss", "where it is unsure"),
    "cascade-accuracy": _cascade("ACCURACY", "fc4-ss", "conv-mean-ss", "where that is surer"),
    "quasi-unsupervised": Entry(
        "estimators.quasi_unsupervised:QuasiUnsupervised",
        "The mean of the pixels that a colour-blind network takes for grey",
        recipe=Recipe(
            "quasi_unsupervised:fit_quasi_unsupervised",
            _NETWORK,
            converts=False,
            photos=True,
            unsupervised=True,
        ),
        domains=BOTH,
        network=True,
    ),
    "local-density": _density(
        "local_density.estimator:LocalDensity",
        "A light and an uncertainty for each pixel, for any camera and for photos",
        replace(_DENSITY, target="mixed.local:fit_local_density", builds_on="chroma-density"),
        pixelwise=True,
    ),
    "lsmi-unet": _u_net("A U-Net from log-chroma to a light for each pixel"),
    "pwcc-v1": _u_net("lsmi-unet with a total-variation loss and a bilateral filter"),
    "pwcc-v2": _u_net("pwcc-v1 with more of that loss, and label smoothing"),
}

KINDS = {
    "mc-dropout": "uncertainty.mc_dropout:MonteCarloDropout",
    "aleatoric": "uncertainty.aleatoric:Aleatoric",
    "epistemic": "uncertainty.epistemic:Epistemic",
    "single-shot": "uncertainty.single_shot:SingleShot",
    "dual-shot": "uncertainty.dual_shot:DualShot",
}
_NETWORK_DUAL_SHOT = "uncertainty.dual_network:DualShotNetwork"


def find(name: str) -> Entry:
    """The entry of a built-in estimator."""
    if name not in ESTIMATORS:
        raise UserError(
            f"There is no estimator {name!r}.{_suggestion(name, list(ESTIMATORS))} "
            "`ccbench methods` lists them; a model file or `file.py:name` also works."
        )
    return ESTIMATORS[name]


def imported(target: str) -> Any:
    """The object that one of this module's import strings names."""
    return resolve_name(f"ccbench.{target}")


def kind_class(estimator: str, kind: str) -> Any:
    """The class that gives an estimator, built in or not, a kind of uncertainty."""
    check_pair(estimator, kind)
    by_network = kind == "dual-shot" and ESTIMATORS[estimator].network
    return imported(_NETWORK_DUAL_SHOT if by_network else KINDS[kind])


def supported_kinds(estimator: str) -> tuple[str, ...]:
    """The kinds of a built-in estimator; any other name stands for a user's own."""
    return ESTIMATORS[estimator].kinds if estimator in ESTIMATORS else ANY


def check_pair(estimator: str, kind: str) -> None:
    """Refuse, with the reason, a kind of uncertainty that an estimator cannot have."""
    if kind not in KINDS:
        raise UserError(
            f"There is no uncertainty {kind!r}.{_suggestion(kind, list(KINDS))} "
            f"The kinds are {', '.join(KINDS)}."
        )
    kinds = supported_kinds(estimator)
    if kind not in kinds:
        remedy = f"Use {' or '.join(kinds)}." if kinds else f"Use {estimator} alone."
        raise UserError(
            f"{estimator} cannot have {kind} uncertainty: {_reason(estimator, kind)}. {remedy}"
        )


def shipped_file(estimator: str, domain: str = "raw") -> Path:
    """Where an estimator's shipped model for a domain lies, if it has one."""
    return WEIGHTS / f"{estimator}{'' if domain == 'raw' else '-' + domain}.safetensors"


def is_installed(estimator: str) -> bool:
    """Whether a built-in estimator can run with no training."""
    entry = find(estimator)
    if entry.stages:
        return all(map(is_installed, entry.stages))
    return not entry.learnt or any(shipped_file(estimator, each).exists() for each in BOTH)


def _reason(estimator: str, kind: str) -> str:
    entry = ESTIMATORS.get(estimator)
    if entry and entry.pixelwise:
        return "that kind scores one light, and this estimator gives a map"
    if entry and entry.own_uncertainty and kind != "mc-dropout":
        return "it states an uncertainty of its own"
    if kind == "mc-dropout":
        return "that needs a network that was trained with a dropout layer"
    if entry is None or not entry.learnt:
        return "that is learnt by retraining the estimator, and ccbench does not train this one"
    if kind == "dual-shot":
        return "that needs a second model that was trained to predict this one's error"
    if f"{estimator}-ss" in ESTIMATORS:
        return f"that needs an output trained together with the light, which {estimator}-ss has"
    return {
        "cheng": "it fits separate trees to each coordinate, which cannot share the joint loss",
        "lms-committee": "its least-squares solver cannot minimise the joint loss",
    }.get(estimator, "that needs an output trained together with the light")


def _suggestion(name: str, names: list[str]) -> str:
    close = get_close_matches(name.lower(), names, n=1)
    return f" Did you mean {close[0]}?" if close else ""
