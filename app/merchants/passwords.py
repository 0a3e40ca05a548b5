"""What a password must be, and its Argon2id hash."""

import unicodedata
from threading import BoundedSemaphore

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from app.errors import Refusal

MIN_LENGTH, MAX_LENGTH = 10, 200
_MIN_DISTINCT = 5

_hasher = PasswordHasher()
# Each hash takes 64 MiB, so a burst of logins queues instead of filling the memory.
_hashing = BoundedSemaphore(2)


def hash_password(password: str) -> str:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise Refusal(f"A password has {MIN_LENGTH} to {MAX_LENGTH} characters.")
    if len(set(password)) < _MIN_DISTINCT:
        raise Refusal(f"A password has at least {_MIN_DISTINCT} different characters.")
    with _hashing:
        return _hasher.hash(_as_typed_anywhere(password))


def password_fits(password: str, stored_hash: str | None) -> bool:
    """Takes as long with no stored hash, so that timing does not tell who has an account."""
    with _hashing:
        if stored_hash is None:
            _hasher.hash(password)
            return False
        try:
            return _hasher.verify(stored_hash, _as_typed_anywhere(password))
        except VerifyMismatchError:
            return False


def _as_typed_anywhere(password: str) -> str:
    # Keyboards send "õ" as one character or as two.
    return unicodedata.normalize("NFKC", password)
