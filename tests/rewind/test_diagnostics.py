import json
import random
import sys

import pytest

from golden_hooks.rewind.diagnostics import diagnose
from tests.programs import program

EXACT, INFERRED = "EXACTLY_PARSED", "INFERRED"


def diagnosis(folder, *command, env=None):
    result = folder.run(*command, code=None, env=env)
    assert result.returncode, result.output
    return diagnose(result.stderr, result.stdout)


def gist(found):
    file = (found["sourceFile"] or "").replace("\\", "/").rpartition("/")[2]
    return found["language"], found["errorType"], file, found["line"], found["confidence"]


def test_python(folder):
    def run(source):
        folder.write("app.py", source)
        return diagnosis(folder, sys.executable, "app.py")

    found = run("try:\n    {}['port']\nexcept KeyError:\n    raise ValueError('no port\\nNote: x')")
    assert gist(found) == ("python", "ValueError", "app.py", 4, EXACT)
    assert (found["message"], found["stackFrames"][0]["function"]) == ("no port", "<module>")
    assert gist(found["nestedCause"]) == ("python", "KeyError", "app.py", 2, EXACT)
    assert gist(run("\ndef\n")) == ("python", "SyntaxError", "app.py", 2, EXACT)
    bare = run("x = 0\ndef f():\n    assert x\nf()")
    assert (*gist(bare), bare["message"]) == ("python", "AssertionError", "app.py", 3, EXACT, None)
    assert run("import json\njson.loads('')")["errorType"] == "json.decoder.JSONDecodeError"
    group = run("raise ExceptionGroup('two', [OSError('a'), KeyError('b')])")
    assert gist(group) == ("python", "ExceptionGroup", "app.py", 1, EXACT)
    deep = run("def f():\n    g()\ndef g():\n    f()\nf()")
    assert (deep["errorType"], len(deep["stackFrames"])) == ("RecursionError", 100)


def test_pytest(folder):
    folder.write("test_a.py", "def test_a():\n    assert 1 == 2\ndef test_b():\n    {}['k']\n")
    command = (sys.executable, "-m", "pytest", "-p", "no:cacheprovider")
    found = diagnosis(folder, *command, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert gist(found) == ("python", "AssertionError", "test_a.py", 2, INFERRED)
    assert found["message"] == "assert 1 == 2"


def test_node(folder):
    def run(name, source):
        folder.write(name, source)
        return diagnosis(folder, program("node"), name)

    found = run("a.js", "\nrequire('fs').readFileSync('absent')")
    assert (*gist(found), found["errorCode"]) == ("node", "Error", "a.js", 2, EXACT, "ENOENT")
    found = run(
        "my app.mjs", "const cause = new RangeError('in')\nthrow new TypeError('out', {cause})"
    )
    assert gist(found) == ("node", "TypeError", "my app.mjs", 2, EXACT)
    assert (folder / "my app.mjs").samefile(found["sourceFile"])
    assert gist(found["nestedCause"]) == ("node", "RangeError", "my app.mjs", 1, EXACT)
    assert gist(run("c.js", "\n\nlet = = 1")) == ("node", "SyntaxError", "c.js", 3, EXACT)
    found = run("d.js", "require('assert').strictEqual(1, 2)")
    assert (found["errorType"], found["errorCode"]) == ("AssertionError", "ERR_ASSERTION")


def test_rust(folder):
    folder.write("bad.rs", 'use std::fs;\nfn main() {\n    let _x: i32 = "a";\n}\n')
    found = diagnosis(folder, program("rustc"), "--emit=metadata", "bad.rs")
    assert gist(found) == ("rust", "CompilerError[E0308]", "bad.rs", 3, EXACT)
    assert (found["errorCode"], found["column"], found["message"]) == (
        "E0308",
        19,
        "mismatched types",
    )
    folder.write("boom.rs", 'fn main() {\n    panic!("no port");\n}\n')
    folder.run("rustc", "boom.rs")
    found = diagnosis(folder, folder / "boom")
    assert (*gist(found), found["message"]) == ("rust", "panic", "boom.rs", 2, EXACT, "no port")


def test_go(folder):
    def run(body):
        folder.write("main.go", f"package main\n\nfunc main() {{\n{body}\n}}\n")
        offline = {"GOTOOLCHAIN": "local", "GOFLAGS": "-mod=mod", "GOPROXY": "off"}
        return diagnosis(folder, program("go"), "run", "main.go", env=offline)

    folder.write("go.mod", "module example\n\ngo 1.18\n")
    found = run("var s []int\nprintln(s[3])")
    assert gist(found) == ("go", "panic", "main.go", 5, EXACT)
    assert found["message"] == "runtime error: index out of range [3] with length 0"
    assert gist(run("select {}")) == ("go", "fatal error", "main.go", 4, EXACT)
    assert gist(run("absent()")) == ("go", "CompilerError", "main.go", 4, INFERRED)


@pytest.mark.parametrize(
    "output",
    [
        "FATAL: pool exhausted\nmore",
        "fatal error: stdio.h: No such file",
        "error: pathspec 'x' did not match",
        "at 10:11:12",
    ],
)
def test_other_output_is_unknown(output):
    found = diagnose(f"\n{output}", "")
    assert gist(found) == (None, None, "", None, "UNKNOWN")
    assert (found["message"], found["confidenceByField"]["message"]) == (
        output.split("\n")[0],
        INFERRED,
    )


def test_a_guess_is_called_one_and_a_real_trace_outranks_it():
    trace = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: 1'
    assert diagnose("TypeError: x", "")["confidence"] == INFERRED
    assert diagnose("TypeError: x", trace)["errorType"] == "KeyError"
    assert diagnose("noise\n" * 50_000 + trace, "")["errorType"] == "KeyError"
    assert diagnose(trace.rpartition("\n")[0], "")["confidence"] == INFERRED
    assert diagnose(" ", "\n") is None


def test_it_agrees_with_rewind(fixtures):
    lines = (fixtures / "rewind/ledgers/diagnostics/ledger/journal.jsonl").read_bytes().splitlines()
    for payload in (json.loads(line)["payload"] for line in lines):
        ours = diagnose(payload["stderrSnippet"], payload["stdoutSnippet"])
        theirs = payload["diagnostic"]
        assert sorted(ours) == sorted(theirs)
        assert gist(ours) == gist(theirs)
        assert (ours["errorCode"], ours["column"]) == (theirs["errorCode"], theirs["column"])


PIECES = [
    "Traceback (most recent call last):", '  File "a.py", line 3, in f', "KeyError: 1", "E   x",
    "a.py:3: Error", "During handling of the above exception", "error[E0308]: x", " --> a.rs:1:2",
    "thread 'main' panicked at ", "'x', a.rs:1:2", "panic: x", "goroutine 1 [running]:", "f()",
    "\t/a.go:8 +0x1", "a.go:1:2: x", "    at f (a.js:1:2)", "    at ", "[cause]: ", "file:///%ff",
    "Error", "9" * 5000, "\u0663", "(", ")", ":", " ", "\u2028", "\n", "\n", "\n", "\n", "\n",
]  # fmt: skip


def test_fuzzed_output_always_gives_a_diagnostic_that_can_be_stored():
    chance, languages = random.Random(7), set()
    outputs = ["".join(chance.choices(PIECES, k=chance.randrange(40))) + "x" for _ in range(2000)]
    outputs += [f"{piece * 300}x\n" * 20 for piece in PIECES if len(piece) < 50]
    outputs.append("Error: x\n    at f (a.js:1:2)\n[cause]: " * 3000)
    for output in outputs:
        found = diagnose(output, "")
        assert len(json.dumps(found)) < 1 << 20
        assert found["confidence"] != EXACT or found["errorType"]
        languages.add(found["language"])
    assert languages == {"python", "rust", "go", "node", None}


def test_a_rust_backtrace_is_no_node_stack():
    trace = "Error: no config\n\nStack backtrace:\n   0: app::main\n      at ./src/main.rs:1:78\n"
    assert diagnose(trace, "")["confidence"] == "INFERRED"
