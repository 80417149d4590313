from tests.baselines.helpers import by_baseline, meta_of, output_of, verify


def test_piped_input_is_stored_on_request_and_never_dropped(repo):
    count = ("freeze", "lines", "--cmd", "wc -l | tr -d ' '", "--once")
    assert "--stdin -" in repo.refuses(*count, stdin="a\nb\n")
    repo.cli(*count, "--stdin", "-", stdin="a\nb\n")
    assert output_of(repo, "lines") == b"2\n"
    repo.cli("check")
    loop = "while read name; do golden-hooks freeze $name --cmd 'echo 1' --once; done"
    assert repo.run("sh", "-c", loop, stdin="x\ny\n").stdout.count("FROZEN") == 2


def test_a_file_on_stdin_reaches_its_baseline(repo):
    repo.commit(files={"data/in.txt": "a\n", "up.sh": "tr a-z A-Z\n", ".golden/.keep": ""})
    repo.cli(
        "freeze", "up", "--cmd", "sh up.sh", "--stdin", "in.txt", "--input", "up.sh", cwd="data"
    )
    assert meta_of(repo, "up")["stdin"] == "data/in.txt"
    repo.commit()
    repo.write("data/in.txt", "b\n")
    assert by_baseline(verify(repo, code=1)) == {"up": "baseline-drift"}
    repo.remove("data/in.txt")
    assert by_baseline(verify(repo, code=1)) == {"up": "source-missing"}
    repo.git("checkout", "data")
    shown = repo.cli("amend", "up", "--no-stdin", "--allow-empty", "--dry-run").stdout
    assert "--stdin `data/in.txt` was removed" in shown


def test_members_have_their_own_stdin_and_arguments(repo):
    show = 'for word; do echo "<$word>"; done; cat\n'
    words = "\ufeff# a comment\r\n-n 'two words' '$(echo no)' {input}\r\n"
    repo.commit(files={"show.sh": show, "in/a.txt": "a\n", "in/b.txt": "b\n", "in/b.args": words})
    freeze = ("freeze", "s", "--each", "in/*.txt", "--stdin", "{input}", "--args", "{stem}.args")
    assert "{args}" in repo.refuses(*freeze, "--cmd", "sh show.sh '{args}'")
    repo.cli(*freeze, "--cmd", "sh show.sh {args}", "--input", "show.sh", "--once")
    assert output_of(repo, "s--a") == b"a\n"
    assert output_of(repo, "s--b") == b"<-n>\n<two words>\n<$(echo no)>\n<in/b.txt>\nb\n"
    repo.commit()
    repo.write("in/a.args", "-v")
    repo.write("in/b.args", "'open")
    rules = by_baseline(verify(repo, code=1))
    assert rules == {"s--a": "baseline-drift", "s--b": "command-not-started"}
