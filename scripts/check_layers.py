#!/usr/bin/env python3
"""Check that each folder of src/ includes only the layers above it (docs/architecture.md)."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["base", "input", "json", "model", "import", "analysis", "output", "api", "cli"]
# Layers that come earlier and must stay unknown all the same.
HIDDEN = {"model": {"input", "json"}, "analysis": {"input", "json", "import"}, "output": {"input", "import"}}
# The library leaves printing and exiting to its caller.
CLI_ONLY = re.compile(r"\b(printf|puts|perror|exit|_exit|abort)\(|\b(stdout|stderr)\b")


def problems(root: Path) -> Iterator[str]:
    for path in sorted(root.rglob("*.[ch]")):
        layer = path.relative_to(root).parts[0]
        allowed = set(LAYERS[: LAYERS.index(layer) + 1]) - HIDDEN.get(layer, set())
        text = re.sub(r"/\*.*?\*/", "", path.read_text(encoding="utf-8"), flags=re.S)
        for included in re.findall(r'^#include "([^"/]+)/', text, re.M):
            if included not in allowed:
                yield f"{path}: {layer}/ may not include {included}/"
        if layer != "cli" and (found := CLI_ONLY.search(text)):
            yield f"{path}: only cli/ may use {found.group(0)}"


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]))) or None)
