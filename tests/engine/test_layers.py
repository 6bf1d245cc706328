import ast
import sys

import pytest

from tests.support import ROOT, run

LAYERS = [
    "scalar",
    "shapes",
    "backends",
    "devices",
    "dtypes",
    "versions",
    "places",
    "kernels",
    "tensors",
]
LAYERS += [
    "creation",
    "random",
    "cuda",
    "autograd",
    "ops",
    "linalg",
    "nn",
    "optim",
    "utils",
    "serialization",
    "debug",
]
FILES = [
    path for path in (ROOT / "minitorch").rglob("*.py") if path != ROOT / "minitorch/__init__.py"
]


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_imports_run_one_way(path):
    own = path.relative_to(ROOT / "minitorch").parts[0].removesuffix(".py")
    used = set()
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("minitorch"):
            used |= {f"{node.module}.{alias.name}".split(".")[1] for alias in node.names}
    assert used <= set(LAYERS[: LAYERS.index(own) + 1])


def test_the_engine_imports_numpy_alone():
    script = (
        "import sys, numpy.random; before = set(sys.modules); import minitorch;"
        "print(*{m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert set(run(sys.executable, "-c", script, cwd=ROOT).stdout.split()) - {"numpy"} == {
        "minitorch"
    }
