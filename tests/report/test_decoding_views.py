"""Archives and source maps are shown as their text, within limits."""

import base64
import gzip
import io
import json
import tarfile
import zipfile
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Addition
from golden_hooks.report.formats import html, markdown, text
from golden_hooks.report.redaction import redacted
from golden_hooks.report.views.table import view_of
from golden_hooks.secrets.redaction import Redactor
from tests.guard.project import mutated, started
from tests.report.support import rewrite, verdict_of


def gzipped(content, mtime=0):
    return gzip.compress(content, mtime=mtime)


def zipped(files, year=2020, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)), content, method)
    return file.getvalue()


def tarred(files, mode=0o644):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), mode
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def bundle(code, source, mappings="AAAA,SAAS", encode=None):
    found = {"version": 3, "sourcesContent": [f"{'// x' * 200}\n{source}\n"], "mappings": mappings}
    payload = json.dumps(found)
    url = encode(payload) if encode else f";base64,{base64.b64encode(payload.encode()).decode()}"
    return f'eval("{code}\\n//# sourceMappingURL=data:application/json;charset=utf-8{url}");\n'


def drawn(old, new):
    view = view_of("a", Delta(*(s.encode() if isinstance(s, str) else s for s in (old, new))))
    return view, "\n".join([*view.summary, *map(str, view.rows(None, 0))])


def test_an_edit_in_a_gzip_file_is_shown_ahead_of_new_timestamps(tmp_path):
    def files(mtime, total_of_b):
        totals = {"a": 119, "b": total_of_b, "c": 119}
        return {f"{k}.golden": gzipped(b"total %d\n" % v, mtime) for k, v in totals.items()}

    project = started(tmp_path, files(1000, 119))
    project.commit(files=files(2000, 12))
    for command, code in (("verify", 1), ("diff", 0)):
        shown = project.cli(command, "--base", "main", code=code).stdout
        assert "-total 119" in shown and "+total 12" in shown
        assert "the contents are the same: only the gzip timestamp changed" in shown
        report = project.cli(command, "--base", "main", "--format", "json", code=code)
        assert "+total 12" in report.findings()[1]["diff"]
    shown = project.cli("verify", "--base", "main", code=1).stdout
    assert shown.index("+total 12") < shown.index("gzip timestamp")
    assert project.refused("main") == ["a.golden", "b.golden", "c.golden"]


@pytest.mark.parametrize("packed", [zipped, tarred, lambda files: gzipped(tarred(files))])
def test_members_are_shown_under_their_names(packed):
    def files(total):
        return {"bill.txt": b"x\n" * 9 + b"total %d\n" % total, "in.gz": gzipped(b"%d\n" % total)}

    _, shown = drawn(packed(files(119) | {"gone": b"\0"}), packed(files(12) | {"same": b""}))
    assert "changed: bill.txt, in.gz; added: same; missing: gone; shown unpacked" in shown
    assert "-total 119" in shown and "+total 12" in shown and "+12\n" in shown


def test_new_packaging_is_named_and_a_new_mode_or_format_is_a_change():
    files = {"a": b"1\n", "b": b"2\n"}
    repacked = zipped(dict(reversed(files.items())), 2021, zipfile.ZIP_STORED)
    assert "only timestamps, compression" in drawn(zipped(files), repacked)[0].triviality
    for old, new, words in (
        (tarred(files), tarred(files, 0o755), "+==> a (executable) <=="),
        (gzipped(b"1\n"), b"1\n", "a gzip file became a plain file"),
        (zipped(files), gzipped(tarred(files)), "a zip file became a gzip file"),
    ):
        view, shown = drawn(old, new)
        assert view.triviality is None and words in shown


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: gzipped(bytes(2**20)) * 2000, "unpacks to more than 8,388,608 bytes"),
        (lambda: zipped({"a": zipped({"b": bytes(2**21)})}), "unpacks to more than 1,048,576"),
        (lambda: zipped({str(number): b"" for number in range(1001)}), "more than 1,000 members"),
        (lambda: tarred({str(number): b"" for number in range(1001)}), "more than 1,000 members"),
        (lambda: zipped({"a": bytes(2**23)}, method=zipfile.ZIP_STORED), "larger than 8 MiB"),
        (lambda: gzipped(gzipped(gzipped(gzipped(b"1")))), "is nested more than 3 deep"),
        (lambda: zipped({"a": b"1"}, method=zipfile.ZIP_BZIP2), "another method than Deflate"),
        (lambda: gzipped(b"total 12\n")[:-5], "the new gzip file is damaged"),
        (lambda: zipped({"a": b"1"})[:-9], "the new zip file is damaged"),
        (lambda: tarred({"a": b"1", "b": b"2"}).replace(b"b\0", b"c\0"), "tar file is damaged"),
        (lambda: zipped({"a": b"\x1f\x8b\x08\0"}), "not unpacked, as it is damaged: binary, 4"),
    ],
)
def test_what_is_not_unpacked_is_said_in_words(make, words):
    view, shown = drawn(gzipped(b"total 119\n"), make())
    assert words in shown and "sha256" in shown and view.triviality is None


ARCHIVES = [gzipped(b"a\n"), zipped({"a": b"1\n", "b": b"2\n"}), tarred({"a": b"1\n"})[:1536]]


@given(st.sampled_from(ARCHIVES).flatmap(lambda data: st.tuples(st.just(data), mutated(data))))
def test_a_damaged_archive_is_still_reported(sides):
    assert "unmarked-update" in text.render(verdict_of(rewrite("a", *sides)))


@pytest.mark.parametrize("encode", [None, lambda payload: f",{quote(payload, safe='')}"])
def test_a_word_beside_a_source_map_and_one_inside_it_are_shown(encode):
    old = "first\n" + bundle("const total = net * 119;", "net * 119", encode=encode)
    new = "new\nfirst\n" + bundle("const total = net * 12;", "net * 12", "AAAA,QAAQ", encode)
    view, shown = drawn(old, new)
    code, maps = shown.split("source map changed:")
    assert "const total = net * 12;" in code and "[source map]" in code and "QAAQ" not in code
    assert "net * 119\\n" in maps and "net * 12\\n" in maps and "AAAA,QAAQ" in maps
    assert [layer.delta.first_lines("new")[0] for layer in view.layers] == [1, 3]
    report = text.render(verdict_of(rewrite("a", old, new)))
    assert report.index("const total = net * 12;") < report.index("QAAQ") and "`git diff`" in report


def test_a_map_that_comes_or_goes_is_decoded_in_place():
    assert '"mappings": "AAAA,SAAS"' in drawn("a\n", "a\n" + bundle("b", "c"))[1]
    assert '"mappings": "AAAA,SAAS"' in drawn(bundle("b", "c"), "b\n")[1]


def test_other_data_urls_stay_as_they_are():
    for payload in ("eyJhIjoxfQ==", "e"):
        assert drawn("a\n", f"data:application/json;base64,{payload}\n")[0].kind == "text"


@pytest.mark.parametrize(
    "stored",
    [
        lambda words: gzipped(words.encode()),
        lambda words: zipped({"a": words.encode()}),
        lambda words: bundle("f()", words).encode(),
    ],
)
@pytest.mark.parametrize("render", [markdown.render, html.render])
def test_decoded_text_is_redacted_in_rewrites_and_new_values(stored, render):
    secret = "s3cr3t-value-of-the-job"
    addition = Addition("b", None, Delta(None, stored(f"{secret} 66607")))
    verdict = verdict_of(
        rewrite("a", stored("119"), stored(f"{secret} 12077")), additions=(addition,)
    )
    assert render(verdict).count("s3cr3t") >= 2
    shown = render(redacted(verdict, Redactor.of_values([secret])))
    assert "s3cr3t" not in shown and "12077" in shown and "66607" in shown


def test_no_bounded_approval_is_offered_for_an_edit_that_only_a_view_can_see(tmp_path):
    def files(total):
        packed = {f"{n}.golden": gzipped(b"%d: total %d\n" % (n, total)) for n in range(3)}
        return packed | {
            f"{n}.js.golden": bundle(f"f{n}(x{total})", "x", f"A{total}") for n in "abc"
        }

    project = started(tmp_path, files(119))
    project.commit(files=files(121))
    assert "--edit" not in project.cli("verify", "--base", "main", code=1).stdout
