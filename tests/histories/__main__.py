"""Play random histories on real git, and check each verdict of the product against an oracle."""

import argparse
import multiprocessing
import os
import shutil
import tempfile
from collections import Counter
from functools import partial
from itertools import product
from pathlib import Path

from tests.conftest import GIT_CONFIG
from tests.histories import speed
from tests.histories.breaks import BREAKS
from tests.histories.stories import KINDS, play

ASKED_AGAIN_TARGET = 0.03


def _seeds(text):
    first, _, end = text.partition(":")
    return range(int(first), int(end or int(first) + 1))


def _arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.histories", description=__doc__)
    parser.add_argument("--kind", choices=KINDS, action="append", help="default: all")
    parser.add_argument("--seeds", type=_seeds, default="0:100", help="A:B without B, or one seed")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the repositories that fail")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--counts", action="store_true", help="also count each operation")
    parser.add_argument(
        "--compare-with",
        type=lambda text: Path(text).resolve(strict=True),
        metavar="DIR",
        help="put each verdict to the product in this checkout too, and print where they disagree",
    )
    parser.add_argument(
        "--break",
        dest="rules",
        type=int,
        choices=BREAKS,
        nargs="*",
        metavar="RULE",
        help="break each of these rules (default: all), and find a history that notices",
    )
    return parser.parse_args()


def _play(arguments, scratch, kind, seed):
    folder = Path(scratch, f"{kind}-{seed}")
    played = play(kind, seed, folder, arguments.compare_with)
    if arguments.keep and (
        played.outcome != "ok" or played.disagreements or len(arguments.seeds) == 1
    ):
        shutil.rmtree(arguments.keep / folder.name, ignore_errors=True)
        shutil.copytree(folder, arguments.keep / folder.name)
    shutil.rmtree(folder)
    return played


def _tell(arguments, kind, played):
    if played.failed or len(arguments.seeds) == 1:
        print(kind, played, flush=True)
    elif played.outcome != "ok" or (played.detail and arguments.counts):
        print(f"{kind} seed {played.seed}: {played.outcome}: {played.detail}", flush=True)
    for disagreement in played.disagreements:
        print(f"{kind} seed {played.seed}: disagreement at {disagreement}", flush=True)


def _run(arguments, scratch, kind):
    outcomes, causes, counts = Counter(), Counter(), Counter()
    with multiprocessing.get_context("fork").Pool(arguments.jobs) as pool:
        for played in pool.imap(partial(_play, arguments, scratch, kind), arguments.seeds):
            _tell(arguments, kind, played)
            early = played.outcome == "ok" and played.detail
            outcomes[f"ok, until {played.detail}" if early else played.outcome] += 1
            causes[played.detail] += played.outcome == "asked again"
            counts += played.counts
            counts += Counter({"verdicts that the versions disagree on": len(played.disagreements)})
            if outcomes.total() % 100 == 0:
                print(f"{kind}, so far: {dict(outcomes)}", flush=True)
    print(f"{kind}: {outcomes.total()} histories")
    shown = {name: n for name, n in counts.items() if arguments.counts or "verdicts" in name}
    for name, number in (*outcomes.most_common(), *sorted(shown.items())):
        print(f"{number:7} {name}", flush=True)
    if kind != "smuggled":
        target = f" (the target is at most {ASKED_AGAIN_TARGET:.0%})" * (kind == "honest")
        print(f"{kind}, asked again: {causes.total() / outcomes.total():.2%}{target}")
        for cause, number in (+causes).most_common():
            print(f"{number:7} {number / outcomes.total():6.2%} {cause}", flush=True)
    return not any(outcome.isupper() for outcome in outcomes)


def _is_noticed(arguments, scratch, rule):
    """Whether some history fails with this rule broken, and only then."""
    for kind, seed in product(arguments.kind or [BREAKS[rule].kind], arguments.seeds):
        with BREAKS[rule].applied():
            played = _play(arguments, scratch, kind, seed)
        is_wrong = played.outcome.startswith("FALSE")
        if is_wrong and not _play(arguments, scratch, kind, seed).failed:
            print(f"rule {rule}: {played.outcome} in {kind} seed {seed}", flush=True)
            return True
    print(f"rule {rule}: NOT NOTICED", flush=True)
    return False


def main():
    arguments = _arguments()
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="histories-", dir=memory) as scratch:
        Path(scratch, "gitconfig").write_text(GIT_CONFIG)
        speed.keep_only_variables(GIT_CONFIG_GLOBAL=f"{scratch}/gitconfig", TMPDIR=scratch)
        speed.start_git_less_often()
        if arguments.rules is None:
            passed = [_run(arguments, scratch, kind) for kind in arguments.kind or KINDS]
        else:
            passed = [_is_noticed(arguments, scratch, rule) for rule in arguments.rules or BREAKS]
    return int(not all(passed))


if __name__ == "__main__":
    raise SystemExit(main())
