"""Backups in a private data set on the Hugging Face Hub, where each is a commit."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import huggingface_hub as hf
from huggingface_hub.errors import RemoteEntryNotFoundError

from ccbench.board.backup_file import Manifest
from ccbench.data import hub
from ccbench.errors import UserError

_DEFAULT_FILE = "ccbench-backup.zip"


@dataclass(frozen=True)
class HubBackup:
    """The archive, and a copy of its manifest beside it so that checks need not fetch it all."""

    address: hf.HfUri

    @classmethod
    def at(cls, text: str) -> "HubBackup":
        return cls(hub.parse(text, "dataset"))

    @property
    def _archive(self) -> str:
        path = PurePosixPath(self.address.path_in_repo)
        return str(path if path.suffix == ".zip" else path / _DEFAULT_FILE)

    @property
    def _manifest(self) -> str:
        return str(PurePosixPath(self._archive).with_suffix(".json"))

    def require_private(self) -> None:
        """Make the repository if it is not there. One that is not surely private is refused."""
        if self.address.revision:
            raise UserError(f"{self.address.to_uri()}: backups go to main. Leave the @ part out.")
        with hub.talking_to(self.address):
            hf.create_repo(self.address.id, repo_type="dataset", private=True, exist_ok=True)
            info = hf.dataset_info(self.address.id, timeout=hub.PATIENCE_SECONDS)
        if info.private is not True:
            raise UserError(
                f"{self.address.to_uri()} is public, and a backup holds the held-out truth, the "
                "secrets and the teams' contacts. Nothing was sent. Name a private repository."
            )

    def manifest(self, work: Path) -> Manifest | None:
        file = self._fetch(self._manifest, work)
        return Manifest.from_json(file.read_bytes(), self.address.to_uri()) if file else None

    def download(self, work: Path) -> Path | None:
        """None only if the Hub itself says that there is no backup."""
        return self._fetch(self._archive, work)

    def upload(self, file: Path, manifest: Manifest) -> None:
        files: dict[str, Path | bytes] = {self._archive: file, self._manifest: manifest.to_json()}
        with hub.talking_to(self.address):
            hf.create_commit(
                self.address.id,
                [hf.CommitOperationAdd(name, content) for name, content in files.items()],
                commit_message=f"Backup of {manifest.made}",
                repo_type="dataset",
            )

    def _fetch(self, name: str, work: Path) -> Path | None:
        """Past the shared cache, which would keep the secrets and could answer with an old file."""
        with hub.talking_to(self.address):
            try:
                revision = self.address.revision
                return Path(
                    hf.hf_hub_download(
                        self.address.id,
                        name,
                        repo_type="dataset",
                        revision=revision,
                        local_dir=work,
                    )
                )
            except RemoteEntryNotFoundError:
                return None
