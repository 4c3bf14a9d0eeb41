"""The figures that the paper reports, under ccbench's names for its methods and measures."""

from collections.abc import Mapping, Sequence

ESTIMATORS = (
    "cheng",
    "fc4",
    "fc4-ss",
    "conv-mean",
    "conv-mean-ss",
    "corrected-moments",
    "corrected-moments-ss",
    "lms-committee",
)
KINDS = ("mc-dropout", "aleatoric", "epistemic", "single-shot", "dual-shot")
SUMMARIES = tuple(f"recovery.{name}" for name in ("mean", "median", "trimean", "q95", "q99"))
CORRELATIONS = ("uncertainty.pcc", "uncertainty.srcc")
USABILITY = ("uncertainty.usability_m", "uncertainty.usability_w", "uncertainty.mae")
STATISTICS = ("mean", "median", "std", "q95", "max")

# From an estimator to a kind to its figures by the keys of the measures.
Results = Mapping[str, Mapping[str, Mapping[str, float | None]]]

_: None = None


def _row(
    errors: Sequence[float], pearson: Sequence[float | None], spearman: Sequence[float | None]
) -> dict[str, dict[str, float | None]]:
    """One row of the paper's tables, with a correlation for each of `KINDS`."""
    return {
        kind: dict(zip(SUMMARIES + CORRELATIONS, (*errors, pcc, srcc), strict=True))
        for kind, pcc, srcc in zip(KINDS, pearson, spearman, strict=True)
        if pcc is not None
    }


# fmt: off
TABLE_2: Results = {
    "cheng": _row((2.49, 1.53, 1.75, 8.34, 13.19),
        (_, .2986, .4067, _, .2330), (_, .3478, .4945, _, .3482)),
    "fc4": _row((2.14, 1.44, 1.57, 6.50, 12.75),
        (.4599, .2969, .3672, _, .1932), (.4568, .3356, .4580, _, .2487)),
    "fc4-ss": _row((2.30, 1.62, 1.80, 6.48, 10.87),
        (.5331, .3513, .4678, .4980, _), (.5771, .4572, .5629, .5464, _)),
    "conv-mean": _row((2.50, 1.73, 1.90, 7.93, 12.42),
        (_, .3166, .3630, _, .2803), (_, .3814, .4323, _, .3686)),
    "conv-mean-ss": _row((2.95, 1.90, 2.21, 8.78, 14.17),
        (_, .3266, .6170, .6293, _), (_, .3707, .6273, .5825, _)),
    "corrected-moments": _row((2.84, 2.00, 2.23, 7.56, 12.38),
        (_, .1612, .4391, _, .3153), (_, .2547, .4922, _, .3281)),
    "corrected-moments-ss": _row((3.33, 2.14, 2.33, 8.23, 16.56),
        (_, .3885, .6969, .5337, _), (_, .4208, .5836, .3514, _)),
    "lms-committee": _row((3.13, 2.43, 2.57, 7.72, 12.18),
        (_, .2254, .4146, _, .4080), (_, .3512, .5354, _, .4170)),
}

TABLE_3: Results = {
    "cheng": _row((1.39, 0.63, 0.72, 5.44, 12.61),
        (_, .2782, .4731, _, .3850), (_, .3109, .3527, _, .4139)),
    "fc4": _row((1.11, 0.58, 0.66, 3.82, 9.59),
        (.4725, .3333, .4503, _, .4424), (.4887, .3252, .4606, _, .4184)),
    "fc4-ss": _row((1.38, 0.70, 0.85, 4.40, 9.80),
        (.6452, .4001, .6272, .6316, _), (.6324, .4049, .6152, .6430, _)),
    "conv-mean": _row((1.53, 0.76, 0.91, 5.67, 11.47),
        (_, .3503, .5072, _, .4941), (_, .4228, .5286, _, .4568)),
    "conv-mean-ss": _row((1.90, 1.03, 1.31, 6.03, 9.59),
        (_, .5704, .6803, .6226, _), (_, .5833, .7056, .5606, _)),
    "corrected-moments": _row((2.00, 1.32, 1.47, 6.39, 9.20),
        (_, .4024, .5833, _, .3338), (_, .4608, .6899, _, .3870)),
    "corrected-moments-ss": _row((2.23, 1.35, 1.55, 6.70, 14.29),
        (_, .6306, .6928, .7366, _), (_, .5768, .7315, .5773, _)),
    "lms-committee": _row((2.38, 1.77, 1.83, 6.58, 12.94),
        (_, .3021, .6776, _, .2889), (_, .3329, .6923, _, .2571)),
}

TABLE_4: Results = {
    "light": TABLE_2["fc4"],
    "light + L1": _row((2.21, 1.47, 1.65, 6.77, 12.10),
        (.4408, .2571, .3649, .1694, _), (.4628, .3132, .4692, .2379, _)),
    "light + correlation": _row((2.32, 1.65, 1.80, 6.75, 11.38),
        (.5205, .2952, .4711, .5134, _), (.5819, .3800, .5624, .5652, _)),
    "light + L1 + correlation": TABLE_2["fc4-ss"],
}

_USABILITY = {
    "cheng": (_, (.709, .673, 2.08), (.891, .939, 1.95), _, (.891, .685, 1.84)),
    "fc4": ((.939, .976, 1.58), (.988, .952, 1.43), (1.0, .952, 1.40), _, (.988, .855, 1.48)),
    "fc4-ss": ((.988, .952, 1.27), (.988, .939, 1.42), (.988, .939, 1.34), (.976, .988, 1.45), _),
    "conv-mean": (_, (.988, .915, 1.59), (.988, .976, 1.57), _, (.976, .939, 1.62)),
    "conv-mean-ss": (_, (.964, .915, 1.95), (.988, .891, 1.54), (1.0, .988, 1.55), _),
    "corrected-moments": (_, (.891, .358, 2.16), (.903, .939, 1.82), _, (.103, .273, 2.40)),
    "corrected-moments-ss": (_, (.903, .818, 2.65), (.988, .915, 2.47), (.467, .612, 3.03), _),
    "lms-committee": (_, (.927, .721, 1.79), (.915, .830, 1.66), _, (.891, .782, 1.70)),
}

TABLE_A7: Results = {
    name: {
        statistic: dict(zip(SUMMARIES + CORRELATIONS, (*errors, pcc, srcc), strict=True))
        for statistic, pcc, srcc in zip(STATISTICS, *pair, strict=True)
    }
    for name, errors, *pair in (
        ("fc4", (2.14, 1.44, 1.57, 6.50, 12.75),
            (.1101, .1205, .0933, .1019, .0992), (.1616, .1646, .1390, .1456, .1459)),
        ("quasi-unsupervised", (3.19, 1.99, 2.32, 10.52, 13.59),
            (.0922, .0585, .1746, .1893, .2201), (.2113, .0776, .2340, .2273, .1452)),
    )
}
# fmt: on

TABLE_5: Mapping[str, float | None] = {
    **dict(zip(SUMMARIES, (2.22, 1.55, 1.73, 6.15, 9.86), strict=True)),
    **{"ran": 61, "used": 25, "megaflops": 1680},
}
MEGAFLOPS = {"conv-mean-ss": 50, "fc4-ss": 1650}

TABLE_A6: Results = {
    estimator: {
        kind: dict(zip(USABILITY, values, strict=True))
        for kind, values in zip(KINDS, row, strict=True)
        if values is not None
    }
    for estimator, row in _USABILITY.items()
}
