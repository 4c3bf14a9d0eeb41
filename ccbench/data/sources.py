"""From what a user names as a data set to one on this disk."""

from dataclasses import replace
from pathlib import Path

from ccbench.data import hub
from ccbench.data.catalogue import CATALOGUE, Publication
from ccbench.data.dataset import Dataset, open_dataset


def open_source(source: str | Path) -> Dataset:
    """A path, `hf://datasets/...` or a name in the catalogue. A path that exists comes first.

    A truth from a public repository is marked as published.
    """
    if str(source) in CATALOGUE and not Path(source).exists():
        from ccbench.data.download import fetch

        return replace(open_dataset(fetch(CATALOGUE[str(source)])), fetched=True)
    if not hub.is_hub(str(source)):
        return open_dataset(source)
    address = hub.parse(str(source), "dataset")
    path, public = hub.fetch_dataset(address)
    dataset = replace(open_dataset(path), fetched=public)
    if dataset.publication:
        return dataset
    owner, _, name = address.id.partition("/")
    shared = Publication(name, address.to_uri(), owner, "see its card", address.to_url())
    name = dataset.name if Path(address.path_in_repo).stem not in ("", "gt") else name
    return replace(dataset, name=name, publication=shared if public else None)
