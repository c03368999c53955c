"""Plants faults by their text, so that moving or reformatting the code leaves a patch as good.

Usage: plant.py --check ROOT PATCH...   say which patches fit nowhere, or in several places
       plant.py ROOT PATCH              plant one, and print the names of the changed files

Each run of "-" lines must occur exactly once in the C files of sdk/ and ports/, whatever its white
space. The "+" lines that follow take its place.
"""

import re
import sys
from pathlib import Path

HUNK = re.compile(r"((?:^-.*\n)+)((?:^\+.*\n)*)", re.MULTILINE)


class Stale(Exception):
    pass


def read_sources(root):
    return {
        path: path.read_text()
        for folder in ("sdk", "ports")
        for path in (root / folder).rglob("*.[ch]")
    }


def without_marks(lines):
    return "\n".join(line[1:] for line in lines.splitlines())


def planted(sources, patch):
    """Returns the new text of each file that the patch changes."""
    changed = {}
    for old, new in HUNK.findall(patch.read_text()):
        words = without_marks(old).split()
        pattern = re.compile(r"\s*".join(map(re.escape, words)))
        found = [
            (path, match)
            for path, text in (sources | changed).items()
            for match in pattern.finditer(text)
        ]
        if len(found) != 1:
            raise Stale(f"{patch}: this occurs {len(found)} times: {' '.join(words)}")
        path, match = found[0]
        text = match.string
        changed[path] = text[: match.start()] + without_marks(new) + text[match.end() :]
    if not changed:
        raise Stale(f"{patch} changes nothing")
    return changed


def check(root, patches):
    sources = read_sources(root)
    stale = []
    for patch in patches:
        try:
            planted(sources, patch)
        except Stale as error:
            stale.append(str(error))
    if stale:
        sys.exit("\n".join([*stale, "Plant the same fault in the code as it is now."]))


def plant(root, patch):
    for path, text in planted(read_sources(root), patch).items():
        path.write_text(text)
        print(path.relative_to(root))


if __name__ == "__main__":
    if sys.argv[1] == "--check":
        check(Path(sys.argv[2]), map(Path, sys.argv[3:]))
    else:
        plant(Path(sys.argv[1]), Path(sys.argv[2]))
