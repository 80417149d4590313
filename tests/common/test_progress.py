from golden_hooks.common import progress


def test_only_the_innermost_listener_is_told():
    outer, inner = [], []
    with progress.heard_by(lambda *report: outer.append(report)):
        with progress.heard_by(lambda *report: inner.append(report)):
            progress.advance("building", 1, 2)
        progress.advance("checking", 2, 2)
    assert (outer, inner) == ([("checking", 2, 2)], [("building", 1, 2)])
