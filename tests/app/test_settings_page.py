from pathlib import Path

import pytest

from app.errors import Refusal
from app.settings import Settings, load_settings
from tests.support.installation import variable_of


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
    assert [name for name in Settings.model_fields if f"`{variable_of(name)}`" not in page] == []


@pytest.mark.parametrize("variable", ["SMTP_URL", "REDIS_URL"])
def test_a_wrong_service_address_is_named_but_not_quoted(monkeypatch, variable):
    monkeypatch.setenv(variable, "anu:hunter2@localhost")
    with pytest.raises(Refusal, match=variable) as refused:
        load_settings()
    assert "hunter2" not in str(refused.value)
