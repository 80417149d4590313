import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.baselines.faults import BaselineFault
from golden_hooks.baselines.output import masks
from golden_hooks.baselines.output.mask_advice import advice, assess_masks, newly_hidden
from golden_hooks.baselines.output.masks import Mask, masked, normalized


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("timestamp", "at 2031-01-02T03:04:05.678Z, ok", "at <timestamp>, ok"),
        ("timestamp", "2031-01-02 03:04:05,678+01:00 up", "<timestamp> up"),
        ("timestamp", "Thu, 02 Jan 2031 03:04:05 GMT", "<timestamp>"),
        ("timestamp", "Thu Jan  2 03:04:05 UTC 2031", "<timestamp>"),
        ("timestamp", "[03:04:05] due 2031-01-02", "[<timestamp>] due 2031-01-02"),
        ("timestamp", "mac 00:11:22:33:44:55", "mac 00:11:22:33:44:55"),
        ("uuid", "id_123E4567-e89b-12d3-a456-426614174000.", "id_<uuid>."),
        ("duration", "1.5s, 20 ms, 1m3.2s, 4µs", "<duration>, <duration>, <duration>, <duration>"),
        ("duration", "3 samples in k8s, 5 m wide", "3 samples in k8s, 5 m wide"),
        ("address", "<A at 0x7f3a2c001d90> flags 0x1F", "<A at <address>> flags 0x1F"),
        ("temp-path", "in '/tmp/tmpab_1/x.txt': no", "in '<temp-path>': no"),
        (
            "temp-path",
            "/private/var/folders/zz/T/a C:\\Users\\A\\Temp\\b",
            "<temp-path> <temp-path>",
        ),
        ("temp-path", "https://example.com/tmp/a ./tmp/b", "https://example.com/tmp/a ./tmp/b"),
        (
            "repo-path",
            "/src/app/a.py /src/app-2 /src/app.",
            "<repo-path>/a.py /src/app-2 <repo-path>.",
        ),
    ],
)
def test_named_masks(name, text, expected):
    assert masked(text.encode(), [Mask(name=name)], ["/src/app"]).data.decode() == expected


def test_paths_are_masked_alike_wherever_the_repository_stands(monkeypatch):
    monkeypatch.setenv("TMPDIR", "/scratch/")
    both = [Mask(name="temp-path"), Mask(name="repo-path")]
    for root, temporary in (("/home/a/app", "/scratch/x1"), ("/tmp/export/app", "/tmp/y2")):
        output = f"{root}/tmp/a.py {temporary}".encode()
        assert masked(output, both, [root]).data == b"<repo-path>/tmp/a.py <temp-path>"


def test_a_mask_leaves_every_other_byte_alone():
    data = b"\xe9 req-17 \\u001b\r\n\xef\xbb\xbf"
    result = masked(data, [Mask(r"req-\d+|x*")])
    assert result.data == b"\xe9 <masked> \\u001b\r\n\xef\xbb\xbf"
    assert list(result.hidden.values()) == [["req-17"]]


def test_normalisation_is_golden_locks():
    data = b"\x1b[1;31ma\x1b[0m\r\x1b[K\n\x1b]0;title\x07\r\\u001b[0m"
    assert normalized(data) == data
    both = normalized(data, strip_ansi=True, normalize_eol=True)
    assert both == b"a\n\x1b]0;title\x07\r\\u001b[0m"


@pytest.mark.parametrize(
    ("patterns", "rule"),
    [
        (["(a|aa)+$"], "mask-timeout"),
        ([f".|{number}" for number in range(50)], "mask-timeout"),
        (["("], "mask-invalid"),
        (["((a{1000}){1000}){1000}"], "mask-invalid"),
        (["(" * 900 + ")" * 900], "mask-invalid"),
        ([str(number) for number in range(101)], "mask-invalid"),
    ],
)
def test_runaway_and_malformed_masks_are_stopped(monkeypatch, patterns, rule):
    monkeypatch.setattr(masks, "SECONDS", 0.05)
    with pytest.raises(BaselineFault) as raised:
        masked(b"a" * 80 + b"!", [Mask(pattern) for pattern in patterns])
    assert raised.value.rule == rule


@given(st.text(r"ab()[]{}?*+|\^$<=!P:1,-", max_size=10))
def test_any_pattern_works_or_is_refused(pattern):
    try:
        result = masked(b"ab ba\n", [Mask(pattern)])
    except BaselineFault as fault:
        assert fault.rule in ("mask-invalid", "mask-timeout")
    else:
        assert (result.data == b"ab ba\n") == (not result.hidden[Mask(pattern)])


def test_masks_are_weighed_against_two_runs():
    runs = [b"/run/a1 https://host/docs id=1", b"/run/b2 https://host/docs id=2"]
    assessed, warnings = assess_masks([Mask(r"id=\d"), Mask(r"/\w+/\w+"), Mask("zzz")], runs, [])
    assert [mask.varied for mask in assessed] == [True, True, False]
    assert len(warnings) == 2
    assert "equal on both runs, such as '/host/docs'" in warnings[0]
    assert warnings[1] == "the mask /zzz/ hides nothing"
    assert assess_masks([Mask("docs")], runs[:1], []) == ((Mask("docs", varied=None),), [])


def test_a_greedy_mask_is_doubted_though_its_match_varies():
    runs = [b"2031-01-02 03:04:05 took 12 ms, total 5", b"2031-01-02 03:04:06 took 15 ms, total 5"]
    assert assess_masks([Mask(r"^\S+ \S+"), Mask(r"took \d+ ms")], runs, [])[1] == []
    assert "such as 'ms total 5'" in assess_masks([Mask("took .*")], runs, [])[1][0]


@pytest.mark.parametrize(
    ("first", "second", "flags"),
    [
        ("ok req-81a3 n=5", "ok req-81f7 n=5", ["--mask", "(?<=req-)[0-9a-f]+"]),
        ("pid (4012) up", "pid (4013) up", ["--mask", r"(?<=pid \()\d+"]),
        ("a\n123 rows", "a\n98 rows", ["--mask", r"^\d+"]),
        ("5 files\n123 rows", "5 files\n98 rows", ["--mask", r"^\d+(?= rows)"]),
        ("42\n1a2b3c", "42\n9f8e7d", ["--mask", r"^[0-9a-f]{6}\b"]),
        ("took 1.2s", "took 0.9s", ["--named-mask", "duration"]),
        ("0.1000000000001", "0.1000000000002", ["--compare", "numbers"]),
    ],
)
def test_advice_names_what_fits(first, second, flags):
    suggested = advice(first.encode(), second.encode(), []).partition("add: ")[2]
    assert shlex.split(suggested)[:2] == flags


def test_advice_offers_no_mask_that_would_not_fit():
    assert "sort the output" in advice(b"{'a', 'b'}\n", b"{'b', 'a'}\n", [])
    assert "make the output deterministic" in advice(b"a\n", b"a\nretrying\n", [])


def test_only_a_wider_mask_hides_text_anew():
    output, narrow, wide = b"req-1 total 5\nend\n", [Mask(r"req-\d+")], [Mask("req-.*")]
    delta = newly_hidden(output, narrow, wide, [])
    assert (delta.old, delta.new) == (b"<masked> total 5\nend\n", b"<masked>\nend\n")
    assert newly_hidden(output, wide, narrow, []) is None
    assert newly_hidden(output, narrow, [Mask("req-[0-9]+")], []) is None


def test_a_unix_time_is_offered_a_mask_and_rounding_a_tolerance():
    assert "--mask" in advice(b"at 1798196262.098617\n", b"at 1798196263.100001\n", [])
    assert "--rtol" in advice(b"x 435.64026096753474\n", b"x 435.6402609675347\n", [])
