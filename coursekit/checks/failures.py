"""Putting an exception into words for a learner, with their own lines and none of ours."""

import linecache
import re
import traceback
from collections import Counter
from inspect import isfunction
from types import FrameType

from coursekit.answers.origins import is_students
from coursekit.answers.program import cell_of
from coursekit.binding import forward_to_answer
from coursekit.checks import limits
from coursekit.checks.observations import Failure
from coursekit.model import Exercise
from minitorch.autograd import Context

_RAW_AND_WRAPPED = (
    "A Tensor and a raw array have met. Array functions such as x.xp.exp work on x.array; "
    "Tensor(...) wraps the result again; tensor operations work on Tensors alone."
)
_NO_DATA_FILES = (
    "A saved answer runs in an empty folder, where only your .py files go with it. "
    "Write the data into the notebook."
)
_NO_MODULE = (
    "A module of your own has to be a .py file beside the notebook, and be handed in with it. "
    "Other libraries than NumPy may be absent where answers are graded."
)
_VALUES_AND_INDICES = "max(dim) returns values and indices. Take the one that you mean."
_KEYWORDS = "Tensors say dim= and keepdim=. Raw arrays say axis= and keepdims=."
_ADVICE_BY_MESSAGE = {
    "matmul: Input operand": "Did a raw array stand on the left of @? Wrap it in a Tensor first.",
    "does not support ufuncs": _RAW_AND_WRAPPED,
    "not ndarray": _RAW_AND_WRAPPED,
    "'numpy.ndarray' and 'Tensor'": _RAW_AND_WRAPPED,
    "Tensor() wraps a raw array": _RAW_AND_WRAPPED,
    "a number, not tuple": "A tuple is used as a tensor. Even a tuple of one needs unpacking.",
    "'tuple' object has no attribute": "A tuple is used in place of one of its items. Unpack it.",
    "must be real number, not Scalar": "A function wants a plain number, and got a whole Scalar.",
    "'float' object has no attribute 'value'": "A plain number is used as if it were a Scalar.",
    "unexpected keyword argument 'axis'": _KEYWORDS,
    "unexpected keyword argument 'keepdim": _KEYWORDS,
    "unexpected keyword argument 'dim'": _KEYWORDS,
    "no attribute 'movedim'": "Our tensors move their axes with permute and transpose.",
    "no attribute 'moveaxis'": "Our tensors move their axes with permute and transpose.",
    "returned ValuesAndIndices": _VALUES_AND_INDICES,
    "'ValuesAndIndices' object has no": _VALUES_AND_INDICES,
    "preprocessing directive": "In C, a comment starts with //, not with #.",
    "argument of unary '*'": "C has no **. Write the product out.",
    "to binary 'operator^'": "In C, ^ is not a power. Write the product out.",
    "call of overloaded": "Give both arguments one type, as in T(0), or use fmax and fmin.",
    "conversion from 'int' to 'int*'": "atomicAdd needs the element's address: put & before it.",
    "for array subscript": "An index has to be an integer: declare it as long long.",
    "not declared in this scope": (
        "Each variable is declared with its type, and lasts only until its closing brace."
    ),
    "the kernel does not compile": (
        "Look at the line below, and the one before it. A statement ends in a semicolon, a "
        "condition stands in parentheses, every { needs its }, and // starts a comment."
    ),
    "out of range: thread": (
        "A thread reaches outside an array. Work out its index by hand: should it have stayed "
        "idle, or does the index use the wrong size?"
    ),
    "a race on": (
        "Two threads use one location. They need one each, a barrier, or, where the exercise "
        "allows it, atomicAdd."
    ),
    "KeyError: '_modules'": "setattr looks for the module's registries, and there are none yet.",
    "only integer scalar arrays": "A shape or a list of axes is a tuple or a list, not an array.",
    "for ^:": "In Python, ^ is not a power. ** is.",
    "'dict' object has no attribute 'add'": "{} is an empty dict. An empty set is set().",
    "a number, not NoneType": "A value that you compute with is None. Where should it be set?",
    "'NoneType' object is not iterable": (
        "Methods that change a list, such as .reverse() and .append(), return None."
    ),
    "truth value of an array": (
        "`if` makes one choice for the whole array, and here each element needs its own."
    ),
    "ValueError: a tensor of": "The math module takes single numbers. Tensors have methods.",
    "() takes no arguments": "A Function is not made into an object. It is run by its .apply(...).",
    "elements is not one number": (
        "Was a tensor used as a condition? To ask whether it is there at all, compare with None. "
        "`t in things` uses ==, which compares elements: for the same object, use `is`."
    ),
}


def describe(error: BaseException, exercise: Exercise) -> Failure:
    """What went wrong, on which of the student's lines, and what to try."""
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [(frame, line) for frame, line in frames if is_students(frame.f_globals)]
    places = {line: _place(f.f_code.co_filename, f.f_code.co_name, line) for f, line in own[-3:]}
    lines = "\n".join(places.values())
    summary = f"{type(error).__name__}: {error}"[:500].removesuffix(": ")
    summary = without_addresses(summary)
    summary = re.sub(r"\S*-cell-(\d+)\.py:(\d+):", r"cell \1, line \2:", summary)  # a line of C

    match error:
        case NotImplementedError() if own and own[-1] == frames[-1]:
            advice = "One line is still as it was handed out. Replace it with your own code."
            return Failure("blank", summary, lines, advice)
        case SyntaxError(filename=str(filename), lineno=int(line)):
            return Failure(
                "error", f"{type(error).__name__}: {error.msg}", _place(filename, "", line)
            )
        case limits.OverLimit() | MemoryError():
            return _over_limit(error, exercise, lines)
        case SystemExit():
            return Failure("error", "It called exit().", lines, "An answer returns or raises.")
        case NameError() if own:
            return Failure("error", summary, lines, _unknown_name(own[-1][0]))
        case FileNotFoundError() if own:
            return Failure("error", summary, lines, _NO_DATA_FILES)
        case ModuleNotFoundError() if own:
            return Failure("error", summary, lines, _NO_MODULE)
        case RecursionError():
            return Failure("error", "RecursionError", lines, _recursion(frames, exercise))
    if hidden := _hidden_methods(frames):
        advice = f"ctx.{hidden[0]} hides a method that the engine calls. Give it another name."
        return Failure("error", summary, lines, advice)
    advice = next((text for key, text in _ADVICE_BY_MESSAGE.items() if key in summary), "")
    return Failure("error", summary, lines, advice)


def without_addresses(message: str) -> str:
    """An object's address differs from run to run, and would hide that two errors are the same."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", message)


def students_line(error: BaseException) -> str:
    """The last line of the student's that an exception passed through, with its place."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame.f_code, line) for frame, line in frames if is_students(frame.f_globals)]
    return "".join(_place(code.co_filename, "", line) for code, line in own[-1:])


def _over_limit(error: BaseException, exercise: Exercise, lines: str) -> Failure:
    kind, summary = "error", f"It needed more than {limits.MAX_MEMORY // 1024**2:,} MB of memory."
    what = "memory"
    if isinstance(error, limits.OutOfTime):
        kind, summary, what = "timeout", f"Still running after {exercise.seconds:g} s.", "time"
    elif isinstance(error, limits.TooMuchOutput):
        summary, what = f"It printed more than {limits.MAX_PRINTED:,} characters.", "output"
    advice = f"Your code was stopped, for far too much {what}. Does every loop come to an end?"
    return Failure(kind, summary, lines, advice, is_fatal=True)


def _place(filename: str, function: str, line: int) -> str:
    cell = cell_of(filename)
    where = f"cell {cell}, line {line}" if cell else f"line {line}"
    if not cell and (module := re.fullmatch(r"<\w+>/(.+)", filename)):
        where = f"{module[1]}, line {line}"
    within = f", in {function}" if function and not function.startswith("<") else ""
    return f"{where}{within}:  {linecache.getline(filename, line).strip()[:200]}"


def _hidden_methods(frames: list[tuple[FrameType, int]]) -> list[str]:
    """Attributes that a forward has set on its ctx, under the name of one of a node's methods."""
    values = (value for frame, _ in frames for value in frame.f_locals.values())
    nodes = (each for each in values if isinstance(each, Context))
    return [name for each in nodes for name in vars(each) if isfunction(getattr(Context, name, 0))]


def _unknown_name(frame: FrameType) -> str:
    code = frame.f_code
    advice = "Your code uses a name that is not defined. Check the spelling."
    if parameters := code.co_varnames[: code.co_argcount]:
        advice += f" This function was given {', '.join(parameters)}."
        if parameters[0] in ("self", "ctx"):
            advice += (
                f" Another method's variables are gone, unless it left them on {parameters[0]}."
            )
    if cell_of(code.co_filename):
        advice += (
            " A saved answer runs without the rest of its notebook: it gets only the statements "
            "that define or change the names that it uses."
        )
    return advice


def _recursion(frames: list[tuple[FrameType, int]], exercise: Exercise) -> str:
    engine_calls = Counter(
        frame.f_code
        for frame, _ in frames
        if frame.f_globals.get("__name__", "").startswith("minitorch")
        and frame.f_code is not forward_to_answer.__code__
    )
    if max(engine_calls.values(), default=0) > 20:
        return (
            f"Your answer calls itself through the engine. It is the engine's {exercise.name} now, "
            "so the failing operation leads straight back to it. Work one level down: with "
            "simpler operations, or, in a rule, on the plain numbers or raw arrays inside."
        )
    return (
        "Your answer calls itself, and Python allows only about a thousand calls inside one "
        "another. A loop over a list of work still to do has no such limit."
    )
