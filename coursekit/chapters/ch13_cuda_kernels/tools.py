"""The kernel of chapter 13 that is no part of the engine, and what the lesson needs to run."""

from coursekit.binding import Waiting
from minitorch.backends.emulator import NoCompiler, find_compiler
from minitorch.cuda import Kernel


def count_classes_body() -> str:
    """void count_classes(const long long* target, int* counts, long long n)"""
    return """
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        atomicAdd(&counts[target[i]], 1);
    }
    """


COUNT_CLASSES = Kernel(
    "void count_classes(const long long* target, int* counts, long long n)", count_classes_body
)


def needs_a_compiler() -> None:
    """Go on with this cell only if there is one. Otherwise say what to install."""
    try:
        find_compiler()
    except NoCompiler as error:
        raise Waiting(str(error)) from None
