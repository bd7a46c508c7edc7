"""Holds what users rely on to the files in tests/golden. SUBLET_UPDATE_GOLDEN=1 rewrites them, for review in a diff."""

import os
import re
from collections import defaultdict
from pathlib import Path

GOLDEN = Path(__file__).parent / "golden"
KINDS = {type(None): "null", bool: "boolean", int: "number", float: "number", str: "string"}
# Their values are words that programs match, and are the same on any machine.
WORDS = {"class", "state", "plugin", "source", "dryRun", "exempt"}


def assert_golden(name, text):
    file = GOLDEN / name
    if os.environ.get("SUBLET_UPDATE_GOLDEN"):
        file.write_text(text)
    assert text == file.read_text(), (
        f"users rely on tests/golden/{name}: see docs/development/contributing.md before changing it"
    )


def outline(document):
    """Each key of a live agent's answer with its kind, since most of the values differ from run to run."""
    found = defaultdict(set)

    def walk(path, value):
        if path.endswith(".cgroups"):  # Its keys are the machine's hierarchies.
            found[path].add("object" if isinstance(value, dict) else KINDS[type(value)])
        elif isinstance(value, dict):
            for key, each in value.items():
                walk(f"{path}.{key}", each)
        elif isinstance(value, list):
            found[path].add("list")
            for each in value:
                walk(f"{path}[]", each)
        elif path.rpartition(".")[2] in WORDS:
            found[path].add(str(value).lower() if isinstance(value, bool) else f'"{value}"')
        else:
            needs_psi = value is None and "BasisPoints" in path
            found[path].add("number" if needs_psi else KINDS[type(value)])

    walk("", document)
    return "".join(f"{path}: {', '.join(sorted(kinds - {'null'} or kinds))}\n" for path, kinds in sorted(found.items()))


def metric_names(page):
    """Each family of a /metrics page, with its type and the names of its labels."""
    kinds = dict(re.findall(r"^# TYPE (\w+) (\w+)", page, re.M))
    labels = defaultdict(set)
    for name, pairs in re.findall(r"^(\w+)\{(.*)\}", page, re.M):
        labels[name if name in kinds else name.rpartition("_")[0]] |= set(re.findall(r'(\w+)="[^"]*"', pairs))
    return "".join(" ".join([name, kinds[name], *sorted(labels[name])]) + "\n" for name in sorted(kinds))
