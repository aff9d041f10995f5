"""Saves every title and abstract of some PubTator files as .txt, and reads it back.

Each is saved on one line, with a sentence to a line, and wrapped. Any that is cut or refused is
printed.

    python benchmarks/prose.py CORPUS.PubTator...
"""

import re
import sys
import tempfile
import textwrap
from collections import Counter
from pathlib import Path

import nerloom

LAYOUTS = {
    "on one line": lambda text: text,
    "by sentence": lambda text: re.sub(r"(?<=[.?!]) +", "\n", text),
    "wrapped": lambda text: textwrap.fill(text, 72),
}


def passages(files):
    lines = (line for file in files for line in Path(file).read_text("utf-8").split("\n"))
    found = (re.match(r"[^|\t]+\|[ta]\|(.+)", line) for line in lines)
    return list(dict.fromkeys(passage[1] for passage in found if passage))


def reads_whole(text, path, reader):
    path.write_bytes(text.encode())
    try:
        return [document.text for document in reader.read(path)] == [text]
    except nerloom.NerloomError:
        return False


def main(files):
    texts, reader, failures = passages(files), nerloom.Reader(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for name, layout in LAYOUTS.items():
            for text in texts:
                if not reads_whole(f"{layout(text)}\n", Path(folder, "a.txt"), reader):
                    failures[name] += 1
                    print(f"{name}: {layout(text)!r:.300}")
            print(f"{name}: {len(texts) - failures[name]:,} of {len(texts):,} read back whole")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
