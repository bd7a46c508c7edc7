"""The files in examples/. tests/cli/test_examples.py fails for one that no test asks for by name."""

import yaml

from lab.checkout import CHECKOUT

EXAMPLES = CHECKOUT / "examples"


def example(name):
    return EXAMPLES / name


def objects_of(path):
    return list(yaml.safe_load_all(path.read_text()))
