"""The method that runs when none is named."""


def default_method(mixed: bool = False) -> str:
    """The name of the best method; with `mixed`, of the best pixel-wise one."""
    return "local-density" if mixed else "chroma-density"
