"""Dull patches between a lamp and a window, with their light maps."""

import cv2
import numpy as np

from ccbench.color.angles import unit

LAMP, WINDOW = np.array([0.8, 1, 0.4]), np.array([0.42, 1, 0.75])


def room(seed, lights=(LAMP, WINDOW), height=32, width=48):
    """The pixels and the light. The lamp is on the left for an even seed."""
    rng = np.random.default_rng(seed)
    patches = rng.uniform(0.2, 1, (8, 12, 1)) * np.exp(rng.normal(0, 0.04, (8, 12, 3)))
    surfaces = cv2.resize(patches, (width, height), interpolation=cv2.INTER_NEAREST)
    share = 1 / (1 + np.exp(np.linspace(-5, 5, width) * (-1) ** seed))[:, None]
    light = np.tile(share * lights[0] + (1 - share) * lights[1], (height, 1, 1))
    return surfaces * light * 0.7, unit(light)


def write_rooms(folder, count=12, split=None):
    for name in ("images", "maps"):
        (folder / name).mkdir(parents=True)
    for seed in range(count):
        pixels, light = room(seed, (LAMP * (1 + seed / 100, 1, 1), WINDOW))
        light[:3, :5] = 0
        cv2.imwrite(str(folder / f"images/{seed}.png"), np.uint16(pixels[..., ::-1] * 65535))
        np.save(folder / f"maps/{seed}.npy", light)
    if split:
        rows = (f"{seed},{split(seed)}\n" for seed in range(count))
        (folder / "gt.csv").write_text("image,split\n" + "".join(rows))
    return folder
