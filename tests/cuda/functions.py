"""Calls that both the emulator and NVRTC have to accept, whether `a` is a float or a double."""

import math

from minitorch.cuda import Kernel

A = 0.75
_AS_IN_MATH = "exp2 log2 log10 erfc trunc tan asin acos atan sinh cosh cbrt isfinite"
VALUES = {f"{name}(a)": float(getattr(math, name)(A)) for name in _AS_IN_MATH.split()} | {
    "round(a + a + 1)": 3,
    "rint(a + a + 1)": 2,
    "isfinite(a / (a - a))": 0,
    "signbit(-a) != 0": 1,
    "rsqrt(a)": A**-0.5,
    "fma(a, a, a)": A * A + A,
    "fmax(a, 0.0)": A,
    "fmax(0, a)": A,
    "fmin(a, 0.5f)": 0.5,
    "pow(a, 2.0)": A**2,
    "pow(a, 3)": A**3,
    "copysign(2.0, -a)": -2,
    "fmod(a, 0.5)": 0.25,
    "hypot(a, 1)": 1.25,
    "atan2(a, -1.f)": math.atan2(A, -1),
    "min(32, blockDim.x)": 1,
    "max(threadIdx.x, 5)": 5,
    "__expf(a)": math.exp(A),
    "__logf(a)": math.log(A),
    "__fdividef(a, 3)": 0.25,
    "__clz(5)": 29,
    "__float_as_int(1.f) >> 23": 127,
    "__longlong_as_double(__double_as_longlong(a))": A,
}
_BODY = "T a = __ldg(y);" + "".join(f"y[{n}] = {call};" for n, call in enumerate(VALUES))
KERNEL = Kernel("void functions(T* y)", lambda: _BODY)
