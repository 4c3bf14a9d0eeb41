"""What the host decides. It imports nothing heavy, so that `--help` can show the defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The options of `ccbench serve`, which explains each."""

    host: str = "127.0.0.1"
    port: int = 7860
    root_path: str = ""
    proxies: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    device: str = "auto"
    upload_mb: int = 512
    keep_minutes: float = 60
    photos_per_hour: int = 600
    teams_per_hour: int = 30
