"""The fitted scorer, and its form as text: JSON that holds feature names and numbers only."""

import json
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from matching.network import Network, UnusableModel

SHIPPED_MODEL = Path(__file__).with_name("model.json")
_FORMAT = 1


@dataclass
class Model:
    """The first network scores a pair alone. Each later one rescores it among its neighbours."""

    networks: list[Network]

    def to_text(self) -> str:
        networks = [
            {field.name: _plain(getattr(network, field.name)) for field in fields(network)}
            for network in self.networks
        ]
        return json.dumps({"format": _FORMAT, "networks": networks}, separators=(",", ":")) + "\n"

    @classmethod
    def from_text(cls, text: str | bytes) -> "Model":
        try:
            stored = json.loads(text)
            if stored["format"] != _FORMAT or len(stored["networks"]) < 2:
                raise ValueError("another format")
            return cls([_network(**parts) for parts in stored["networks"]])
        except (ValueError, KeyError, TypeError) as problem:
            raise UnusableModel(f"This is not a matching model ({problem}).") from problem


@cache
def shipped_model() -> Model:
    return Model.from_text(SHIPPED_MODEL.read_text(encoding="utf-8"))


def _plain(part: np.ndarray | list[str]) -> list:
    return np.round(part.astype(float), 4).tolist() if isinstance(part, np.ndarray) else part


def _network(features: list[str], **numbers: list) -> Network:
    return Network(features, **{name: np.array(x, np.float32) for name, x in numbers.items()})
