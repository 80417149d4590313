"""Which snapshots a change leaves unread, and which new ones take their place.

Where the successor is sought depends on why the old snapshot is no longer read:

- Its test was renamed, deleted or skipped, or a row or a name in it changed: among the new
  snapshots of the same test file, preferring those of a test with the same code.
- Its test or test file moved: in the file that has the test's title, its code, or most of the
  old file.
- Its assertion became an inline one: that inline snapshot.
- Its input file was renamed, or its tool uses another folder, suffix or spelling (another runner,
  or a renamed crate in insta): the snapshot with the corresponding name.
- A file for one platform, browser or runtime was added beside the general one: each such file.
  One that stands only beside another platform's file replaces nothing.

A snapshot that was left behind earlier counts as new once a test, or an input, takes its name.
"""
