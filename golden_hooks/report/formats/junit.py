"""`--format junit`: a test case for each finding, and for each baseline or ledger that passed."""

from __future__ import annotations

import re
from xml.etree import ElementTree

from golden_hooks.common.text import counted, visible, visible_lines
from golden_hooks.report.records import ToolRecord, records
from golden_hooks.report.verdict import Verdict
from golden_hooks.report.views.table import plain_diff

_NAME = "golden-hooks"


def render(verdict: Verdict) -> str:
    report = verdict.report
    root = ElementTree.Element("testsuites", name=_NAME)
    suite = ElementTree.SubElement(root, "testsuite", name=_NAME)
    failing_tag = "error" if report.ok else "failure"  # An error is a run that reached no verdict.
    for record in records(verdict):
        _add_finding(suite, record, failing_tag)
    for path in dict.fromkeys(report.passed):
        _add_case(suite, _NAME, path)
    if skipped := report.checked.get("skipped"):
        case = _add_case(suite, _NAME, "skipped")
        ElementTree.SubElement(case, "skipped", message=f"{counted(skipped, 'check')} skipped")
    if not len(suite):  # Jenkins fails a build whose report holds no test.
        _add_case(suite, _NAME, "verdict")
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    if report.notes:
        ElementTree.SubElement(suite, "system-out").text = "\n".join(map(visible, report.notes))
    ElementTree.indent(root)
    body = _inert(ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _add_case(suite: ElementTree.Element, group: str, name: str) -> ElementTree.Element:
    return ElementTree.SubElement(suite, "testcase", classname=group, name=visible(name))


def _add_finding(suite: ElementTree.Element, record: ToolRecord, failing_tag: str) -> None:
    finding = record.finding
    # GitLab keeps only the first of two cases with one name.
    name = f"{record.path} ({record.repeat + 1})" if record.repeat else record.path
    case = _add_case(suite, f"{_NAME}.{finding.rule}", name)
    if finding.severity == "error":
        body = ElementTree.SubElement(case, failing_tag, message=record.summary, type=finding.rule)
    else:
        body = ElementTree.SubElement(case, "system-out")
    where = visible(record.path) + (f":{finding.line}" if finding.line else "")
    parts = (f"{finding.severity} {where}: {record.summary}", plain_diff(finding), finding.hint)
    body.text = visible_lines("\n\n".join(filter(None, parts)))


def _inert(xml: str) -> str:
    """Escape what a runner would read as a command, or GitLab and Jenkins as an attachment."""
    xml = xml.replace("##[", "##&#91;").replace("[[ATTACHMENT|", "[\\x5bATTACHMENT|")
    return re.sub(r"(?m)^([^\S\n]*)::", r"\1&#58;:", xml)
