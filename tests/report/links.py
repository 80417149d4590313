"""Follow a report's links as a person would in a forge's editor."""

import re
from urllib.parse import parse_qsl, urlsplit

REASON = 'VAT rises, as "Finance" asked:\n税率 \\ 21%'


def links_in(markdown):
    """The address of each link that approves something, by its text."""
    return dict(re.findall(r"\[Approve ([^\]]+)\]\((\S+)\)", markdown))


def opened(link):
    """The editor's page, and the path and text of its new file."""
    (_, path), (_, text) = parse_qsl(urlsplit(link).query, keep_blank_values=True)
    return link.partition("?")[0], path, text


def completed(path, text, reason=REASON):
    """The file as a browser's form sends it, once the reason is typed."""
    return {path: text.replace("WHY IT CHANGED", reason).replace("\n", "\r\n")}


def followed(link, reason=REASON):
    return completed(*opened(link)[1:], reason)


def pasted(markdown):
    """The marker that a report offers for pasting, completed."""
    path = re.search(r"`(\.golden/\.updates/\S+)`", markdown)[1]
    return completed(path, re.search(r"(?s)```text\n(WHY IT CHANGED\n.*?)```", markdown)[1])
