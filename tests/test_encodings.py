"""Files open as editors and shells save them."""

import json

import pytest

from golden_hooks.baselines.format.meta import parse_meta
from golden_hooks.baselines.output.comparison import compare
from golden_hooks.baselines.output.modes import Comparison
from golden_hooks.common.errors import ConfigError
from golden_hooks.config import parse_config

BOM = "\ufeff"
SAVED = [("", "utf-8"), (BOM, "utf-8"), (BOM, "utf-16-le"), (BOM, "utf-16-be")]


@pytest.mark.parametrize(("bom", "encoding"), SAVED)
def test_config_opens(bom, encoding):
    data = f'{bom}default_branch = "é"\r\n'.encode(encoding)
    assert parse_config(data).default_branch == "é"


@pytest.mark.parametrize(("bom", "encoding"), [*SAVED, (BOM * 2, "utf-16-le")])
def test_meta_opens(bom, encoding):
    text = json.dumps({"mode": "file", "file": "é", "sha256": "0" * 64}, ensure_ascii=False)
    assert parse_meta((bom + text).encode(encoding)).file == "é"


def test_config_in_a_legacy_encoding_names_the_fix():
    with pytest.raises(ConfigError, match="save it as UTF-8"):
        parse_config('default_branch = "é"'.encode("latin-1"))


def test_compared_json_may_gain_a_bom_but_not_change_its_encoding():
    assert compare(b"[1]", f"{BOM}[1]".encode(), Comparison("json")) is None
    assert compare(b"[1]", "[1]".encode("utf-16"), Comparison("json"))
