import pytest

from golden_hooks.common import strictjson


def test_repeated_key_is_refused_at_any_depth():
    with pytest.raises(ValueError, match='duplicate key "a"'):
        strictjson.loads('[{"b": {"a": 1, "\\u0061": 2}}]')


def test_depth_limit_is_exact_and_ignores_brackets_in_strings():
    assert strictjson.loads('[{"a": "[[[["}]', max_depth=2) == [{"a": "[[[["}]
    with pytest.raises(ValueError, match="deeper than 2 levels"):
        strictjson.loads('[{"a": []}]', max_depth=2)


def test_nesting_beyond_the_interpreter_is_a_value_error():
    with pytest.raises(ValueError, match="nests too deeply"):
        strictjson.loads("[" * 500_000)
