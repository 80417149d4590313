"""The pre-receive hook on a real Gitea."""


def test_a_rewrite_reaches_main_only_with_a_marker(hosted, tmp_path):
    script = f"#!/bin/sh\nexec {hosted.gitea.product} hook pre-receive\n"
    hook = hosted.bare / "hooks/pre-receive.d/golden-hooks"
    hook.write_text(script)
    hook.chmod(0o755)
    dev = hosted.clone(tmp_path / "dev")
    start = dev.commit("start", {".golden/config.toml": "[guard]\n", "total.golden": "119\n"})
    dev.git("push", "--quiet", "origin", "main")

    dev.commit("VAT", {"total.golden": "121\n"})
    said = dev.run("git", "push", "origin", "main", code=1).stderr
    assert "total.golden" in said and "golden-hooks approve" in said
    dev.git("push", "--quiet", "origin", "main:vat")
    number = hosted.open_pull_request("vat")["number"]
    assert "total.golden" in hosted.merge(number)
    assert hosted.tip("main") == start

    dev.cli("approve", "total.golden", "--base", "origin/main", "--reason", "VAT rises")
    approved = dev.commit("approve")
    dev.git("push", "--quiet", "origin", "main")
    assert hosted.tip("main") == approved
