"""A rejection is its error, not the lines of source that led to it."""

import sys

from golden_hooks.compare.observe import without_frames
from tests.compare.project import USUAL
from tests.programs import needs

PYTHON = "import sys\nif not sys.stdin.read(): raise ValueError('empty')\nprint(1)"


def test_moved_lines_are_no_mismatch_but_another_message_is(project):
    project.commit(files={"prog.py": PYTHON, "corpus/a": "a"})
    command = f"{sys.executable} -S prog.py"
    usual = (*USUAL[:4], "--cmd", command, "--mutate", "1", "--inherit-env")
    project.write("prog.py", f"\n\n{PYTHON}")
    project.compare(usual=usual, code=0)
    project.write("prog.py", PYTHON.replace("empty", "no input"))
    project.compare(usual=usual, code=1)


@needs("node")
def test_the_frames_of_node(folder):
    said = []
    for source in ("throw Error('empty')", "\n[1].map(() => { throw Error('empty') })"):
        folder.write("prog.js", source)
        said.append(without_frames(folder.run("node", "prog.js", code=1).stderr.encode()))
    assert said[0] == said[1] and b"Error: empty" in said[0]


def test_only_frames_are_dropped():
    java = b"java.io.IOException: empty\n\tat a.B.c(B.java:3)\n\tat a.B.d(Native Method)\n"
    assert without_frames(java) == b"java.io.IOException: empty\n  <stack frames>\n"
    plain = b'bad input\n    at line 3\n    at in/a.json:3:7\n  File "in/a.py", line 3\n    x =\n'
    assert without_frames(plain) == plain
