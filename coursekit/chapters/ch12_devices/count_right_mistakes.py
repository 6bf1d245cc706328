"""Wrong answers to 12.count_right, each with its hint."""

from coursekit.model import Mistake, edits_of

WAITS = (
    "The count is right, but the host reads more than once. .item(), int() and `if` each read a "
    "value. So does indexing with a GPU tensor, or gather: the engine checks the indices, or "
    "counts a mask's hits. Comparing and adding read nothing."
)

COUNT_RIGHT = edits_of(
    """
    from minitorch import int64, no_grad, zeros

    def count_right(model, batches, device):
        right = zeros((), dtype=int64, device=device)
        with no_grad():
            for inputs, labels in batches:
                guesses = model(inputs.to(device)).argmax(1)
                right = right + (guesses == labels.to(device)).sum()
        return int(right.item())
    """,
    Mistake(
        "reads every batch's count",
        {".sum()": ".sum().item()"},
        hint=WAITS,
    ),
    Mistake(
        "leaves the labels on the host",
        {"labels.to(device)": "labels"},
        hint="Two tensors on different devices meet. The inputs, the labels and the running total "
        "all have to be on `device`, which may be the CPU. And .to() returns a copy: it does not "
        "move a tensor in place.",
        error="on one device",
    ),
    Mistake(
        "returns a tensor",
        {"int(right.item())": "right"},
        hint="Return a plain int: not a tensor, nor the float that a float total's .item() gives.",
    ),
    Mistake(
        "starts from Python's 0",
        {"zeros((), dtype=int64, device=device)": "0"},
        hint="With no batches, the total is still the Python number that it started as, which has "
        "no tensor methods. Start from something that works even if the loop never runs.",
        error=r"'(int|float)' object has no attribute '(item|cpu|to)'",
    ),
    Mistake(
        "keeps only the last batch",
        {"right = right + ": "right = "},
        hint="That is the last batch's count alone. Add each batch's count to the total.",
    ),
    Mistake(
        "compares a column with a row",
        {"argmax(1)": "argmax(1, keepdim=True)"},
        hint="Every guess is compared with every label: shapes (N, 1) and (N,) broadcast to (N, "
        "N). Give both the same shape.",
    ),
    Mistake(
        "counts in float32",
        {"dtype=int64, ": ""},
        hint="The total has only 32 bits, as zeros() has by default. In float32, 2²⁴ + 1 is 2²⁴, "
        "so a large count would be wrong. Count in 64-bit integers.",
    ),
    Mistake(
        "casts the inputs",
        {"inputs.to(device)": "inputs.float().to(device)"},
        hint="Two dtypes meet in the model, so something was converted on the way, as by "
        ".float(). The inputs come in the dtype that the model takes, which may be float64 or "
        "integer tokens. Change only their device.",
        error="needs one dtype",
    ),
)
