"""Short programs in the text of a `Listing`, made up for the sweeps, and the same each time."""

from collections.abc import Iterator

from coursekit.checks.sweeps import Chooser

_ORDINARY = ["{new} = exp({0})", "{new} = exp({0})", "{new} = subtract({0}, {1})"]
_RARE = [
    "{new} = copy(2)",
    "{new} = where({0}, {1}, {2})",
    "{new} = inv({0})",
    "{new} = random()",
    "{new}, {next} = pair({0})",
    "{new}, {0} = pair({1})",
    "{0} = sin({1})",
    "{0} = subtract({0}, {1})",
    "{0}[:2] = sin({1}[2:])",
    "check({0})",
    "out = subtract({0}, {1})",
]


def programs(count: int, length: int, *, repeating: bool = False) -> Iterator[str]:
    """Each line reads only what has a value by then. With `repeating`, many copy an earlier one."""
    choose = Chooser()
    for _ in range(count):
        known, unused = ["x", "y"], list("abcdefghijkpqruvwz")
        made: list[tuple[str, list[str]]] = []
        lines = []
        for _ in range(length - 1):
            form = choose(choose([_ORDINARY, _RARE, _RARE]))
            operands = [choose(known) for _ in range(3)]
            if repeating and made and choose([True, False]):
                form, operands = choose(made)
                if choose([True, False, False]):
                    operands = [choose(known), *operands[1:]]
            lines.append(form.format(*operands, new=unused[0], next=unused[1]))
            if "{new}" in form:
                made.append((form, operands))
            known += [unused.pop(0) for name in ("{new}", "{next}") if name in form]
        yield "; ".join([*lines, f"out2 = subtract({known[-1]}, {choose(known)})"])


def pairs(count: int) -> Iterator[str]:
    """Two instructions of one shape. Neither has an input that could clash with its own output."""
    choose = Chooser()
    views = ["a[:2]", "a[:2]", "a[2:]", "a[1:3]", "a[::2]", "a[1::-1]", "x[:2]", "y[:2]", "b[:2]"]
    elements = ["a[0]", "a[3]", "b[0]"]

    def instruction() -> str:
        op, arity = choose([("sum", 1), ("exp", 1), ("add", 2), ("add", 2), ("where", 3)])
        out = choose(elements if op == "sum" else views)
        options = [each for each in views if each[0] != out[0] or each == out]
        shared = [each for each in elements if each[0] != out[0]]
        inputs = [choose(options), *(choose(options + shared) for _ in range(arity - 1))]
        return f"{out} = {op}({', '.join(inputs)})"

    for _ in range(count):
        yield f"{instruction()}; {instruction()}"
