"""Reading a kernel's name and parameters from its CUDA C."""

import re
from typing import NamedTuple


class Parameter(NamedTuple):
    name: str
    type: str  # of the number, or of the array's elements
    is_array: bool


class Declaration(NamedTuple):
    name: str
    parameters: list[Parameter]


def declared(source: str, name: str = r"\w+") -> Declaration:
    found = re.search(rf"\bvoid\s+({name})\s*\(([^)]*)\)", source)
    if found is None:
        raise ValueError("expected a kernel such as `void name(const float* x, long long n)`")
    parameters = []
    for text in filter(str.strip, found[2].split(",")):
        *kind, own = (w for w in re.findall(r"\w+", text) if w not in ("const", "__restrict__"))
        parameters.append(Parameter(own, " ".join(kind), "*" in text))
    return Declaration(found[1], parameters)
