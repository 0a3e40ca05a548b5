"""The master key, and the keys derived from it."""

import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from app.errors import Refusal
from app.settings import Settings

KEY_FILE = "secret.key"
_NONCE_BYTES = 12


@dataclass(frozen=True)
class Keys:
    master: str = field(repr=False)
    seed: bytes = field(default=b"", repr=False)  # kept in the database, sealed by the master key

    def derived(self, purpose: str) -> bytes:
        """A key that changes when the master key is rotated: logins, stored secrets."""
        return hmac.digest(self.master.encode(), purpose.encode(), "sha256")

    def lasting(self, purpose: str) -> bytes:
        """A key that outlives a rotation: visitors' hashes, links that are already out."""
        return hmac.digest(self.seed, purpose.encode(), "sha256")

    def seal(self, plain: bytes, bound_to: str) -> bytes:
        """Encrypt with AES-256-GCM. The result opens only under the same `bound_to`."""
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + AESGCM(self.derived("seal")).encrypt(nonce, plain, bound_to.encode())

    def unseal(self, sealed: bytes, bound_to: str) -> bytes:
        nonce, body = sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:]
        try:
            return AESGCM(self.derived("seal")).decrypt(nonce, body, bound_to.encode())
        except InvalidTag:
            raise Refusal(
                "The secret key does not fit this database. Set PRICEFOLD_SECRET_KEY, or put back "
                f"{KEY_FILE} in the data folder, so that it is the key the database was made with."
            ) from None


def new_master_key() -> str:
    return secrets.token_urlsafe(48)


def master_key(settings: Settings) -> str:
    if settings.secret_key:
        return settings.secret_key.get_secret_value()
    path = settings.data_dir / KEY_FILE
    if not path.exists():
        _create_key_file(path)
    return path.read_text(encoding="ascii").strip()


def _create_key_file(path: Path) -> None:
    # A temporary file is the owner's alone, and linking it lets one of two racing starts win.
    with tempfile.NamedTemporaryFile("w", encoding="ascii", dir=path.parent) as draft:
        draft.write(new_master_key() + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)
