"""Wrong rules that learners write in chapter 01, each with its hint."""

from coursekit.model import Mistake, edits_of

NUMERICAL_DERIVATIVE = edits_of(
    """
    def numerical_derivative(f, x, step=1e-6):
        rise = f(x + step) - f(x - step)
        return rise / (2 * step)
    """,
    Mistake(
        "divides by one step",
        {"(2 * step)": "step"},
        hint="That is twice the slope. How far apart are the two points at which you evaluated f?",
    ),
    Mistake(
        "takes a one-sided difference",
        {"f(x - step)": "f(x)", "(2 * step)": "step"},
        hint="This is the slope of a chord that starts at x, so the curve's bend throws it off. "
        "Where should x be, between the chord's two ends?",
    ),
    Mistake(
        "multiplies by the step",
        {"(2 * step)": "2 * step"},
        hint="The estimate shrinks with the step, and a slope should not. Python works through / "
        "and * from left to right: what ends up in the denominator?",
    ),
    Mistake(
        "ignores the step",
        {"rise = ": "step = 1e-6\n    rise = "},
        hint="The step that the caller chose is not the one in use: your estimate is closer to "
        "the true derivative than this step allows. The lesson goes on to compare step sizes, so "
        "use the one that is given.",
    ),
    Mistake(
        "takes a backward difference",
        {"f(x + step)": "f(x)", "(2 * step)": "step"},
        hint="This is the backward difference: the slope of a chord that ends at x. A central "
        "difference reaches equally far to both sides.",
    ),
    Mistake(
        "goes half a step each way",
        {"x + step": "x + step / 2", "x - step": "x - step / 2", "(2 * step)": "step"},
        hint="Your chord is centred, but half as wide as it should be. `step` is the distance "
        "from x to each end, and not the distance between the ends.",
    ),
    Mistake(
        "scales the step by x",
        {"rise = ": "step *= max(1, abs(x))\n    rise = "},
        hint="Your step grows with the size of x. Some libraries do that, but here the caller has "
        "chosen the step, and it is the same at every x.",
    ),
    Mistake(
        "divides by the rounded run",
        {"(2 * step)": "((x + step) - (x - step))"},
        hint="You measure the run between your two points, and here both have rounded to x, so it "
        "is 0. The lesson goes on to try steps this small. Work the run out from the step alone.",
    ),
    Mistake(
        "measures the run between the rounded points",
        {"(2 * step)": "((x + step) - (x - step) or 2 * step)"},
        hint="You divide by the distance between the two points, after they were rounded. The "
        "central difference divides by a run that depends on `step` alone.",
    ),
    Mistake(
        "divides before it subtracts",
        {"f(x + step) - f(x - step)": "f(x + step) / step - f(x - step) / step", "(2 * step)": "2"},
        hint="Each value of f is divided by the step before the two are subtracted. With a tiny "
        "step both quotients overflow, and ∞ − ∞ is NaN. Find the rise first, and then divide it.",
    ),
)

MULTIPLY = edits_of(
    """
    from minitorch import Scalar

    def multiply(a, b):
        product = a.value * b.value
        return Scalar(product, parents=((a, b.value), (b, a.value)))
    """,
    Mistake(
        "pairs each input with its own value",
        {"((a, b.value), (b, a.value))": "((a, a.value), (b, b.value))"},
        hint="You swapped the two slopes. Take a = 2 and b = 10, and move a to 3. By how much does "
        "the product move?",
    ),
    Mistake(
        "keeps the slopes of a sum",
        {"((a, b.value), (b, a.value))": "((a, 1.0), (b, 1.0))"},
        hint="Slopes of 1 belong to a sum. In a product, how much one factor matters depends on "
        "something else.",
    ),
    Mistake(
        "uses Scalars as slopes",
        {"((a, b.value), (b, a.value))": "((a, b), (b, a))"},
        hint="The idea is right. But a slope is a plain number, and these are whole Scalars, with "
        "histories of their own.",
    ),
    Mistake(
        "keeps the pairs in a dict",
        {"((a, b.value), (b, a.value))": "tuple({a: b.value, b: a.value}.items())"},
        hint="In a * a, only one of the two uses of a counts in your result. The same Scalar can "
        "be both inputs, and each use has a slope of its own.",
    ),
    Mistake(
        "divides the product by each input",
        {"(a, b.value), (b, a.value)": "(a, product / a.value), (b, product / b.value)"},
        hint="A slope is found by dividing, and here the divisor is 0. The slope exists all the "
        "same. What is left of a · b / a, once you cancel on paper?",
    ),
    Mistake(
        "leaves out a pair whose slope is 0",
        {"((a, b.value), (b, a.value))": "tuple(p for p in [(a, b.value), (b, a.value)] if p[1])"},
        hint="An input whose slope is 0 has been left out of `parents`. It is still an input, and "
        "a backward pass has to find it, if only to give it the gradient 0.",
    ),
)

_GUARD = "0.0 if exponent == 0 else "
POWER = edits_of(
    """
    from minitorch import Scalar

    def power(x, exponent):
        slope = 0.0 if exponent == 0 else exponent * x.value ** (exponent - 1)
        return Scalar(x.value**exponent, parents=((x, slope),))
    """,
    Mistake(
        "loses the factor n",
        {"exponent * x.value": "x.value"},
        hint="The exponent has gone down by one, but a factor is missing. What is the derivative "
        "of x²?",
    ),
    Mistake(
        "does not lower the exponent",
        {"(exponent - 1)": "exponent"},
        hint="Your slope is x times the right one. Which power of x appears in the derivative?",
    ),
    Mistake(
        "applies the general rule to x⁰",
        {_GUARD: ""},
        hint="At x = 0 the general rule asks for 0 to the power −1. But what kind of function "
        "is x⁰, and what is its slope everywhere?",
    ),
    Mistake(
        "divides the result by x",
        {"x.value ** (exponent - 1)": "x.value**exponent / x.value"},
        hint="Your code divides by 0 at x = 0, where x² has a perfectly good slope. xⁿ / x equals "
        "xⁿ⁻¹ everywhere but there, and a negative power of x is a division too. Can you do "
        "without it?",
    ),
    Mistake(
        "gives every power the slope 0 at 0",
        {"if exponent == 0": "if x.value == 0"},
        hint="At x = 0 your slope is 0 whatever the exponent, but x¹ is a straight line through "
        "the origin. Which is the special case: a value of x, or a value of the exponent?",
    ),
    Mistake(
        "treats negative exponents as constants",
        {"exponent == 0": "exponent <= 0"},
        hint="Your slope is 0 for negative exponents, and 1 / x is not flat. Only one exponent "
        "makes the power a constant.",
    ),
    Mistake(
        "takes the absolute value of x",
        {"* x.value **": "* abs(x.value) **"},
        hint="Your slope has lost the sign of x. x² falls where x is negative, and Python can "
        "raise a negative number to an integer power as it is.",
    ),
    Mistake(
        "truncates the exponent",
        {"slope = ": "exponent = int(exponent)\n    slope = "},
        hint="The exponent has been cut down to an integer. It may be a fraction, as in a square "
        "root, and the same rule holds.",
    ),
    Mistake(
        "divides the result by x, except at 0",
        {
            "x.value ** (exponent - 1)": "(x.value**exponent / x.value if x.value "
            "else exponent == 1)"
        },
        hint="Your slope is 0 where xⁿ is too small for a float, and has rounded to 0. The slope "
        "itself would fit. Is it worked out from xⁿ, or set to 0 when that is? Compute it from x "
        "directly.",
    ),
    Mistake(
        "gets the value from the lower power",
        {"x.value**exponent": "x.value ** (exponent - 1) * x.value if exponent else 1.0"},
        hint="Your value is wrong where the next lower power rounds to 0, and xⁿ itself does not. "
        "Is it worked out from that power or from the slope, or set to 0 with them? The value "
        "needs a power of its own.",
    ),
    Mistake(
        "divides by a positive power",
        {
            "exponent * x.value ** (exponent - 1)": "exponent * lower",
            "    slope = ": "    is_negative = exponent < 0\n"
            "    n = 1 - exponent if is_negative else exponent - 1 if exponent else 0\n"
            "    lower = 1 / x.value**n if is_negative else x.value**n\n"
            "    slope = ",
        },
        hint="A power overflows on the way, although the results do not. Is a negative power "
        "found as 1 over a positive one? `**` takes a negative exponent as it is.",
    ),
)

TANH = edits_of(
    """
    import math
    from minitorch import Scalar

    def tanh(x):
        y = math.tanh(x.value)
        return Scalar(y, parents=((x, 1 - y * y),))
    """,
    Mistake(
        "puts the input in the rule",
        {"1 - y * y": "1 - x.value * x.value"},
        hint="The slope of tanh lies between 0 and 1, and yours need not. Is your formula about "
        "the number that goes in, or the one that comes out?",
    ),
    Mistake(
        "loses the square",
        {"1 - y * y": "1 - y"},
        hint="tanh is as steep at −x as at x, and your slope is not. Go through the quotient "
        "rule again: what happens to the denominator?",
    ),
    Mistake(
        "builds tanh from exp",
        {"math.tanh(x.value)": "(math.exp(2 * x.value) - 1) / (math.exp(2 * x.value) + 1)"},
        hint="An intermediate value is too large for a float, though tanh and its slope are small "
        "here. exp and cosh both overflow. math.tanh is safe, and the slope needs nothing but its "
        "result.",
        error="OverflowError",
    ),
    Mistake(
        "applies tanh twice",
        {"1 - y * y": "1 - math.tanh(y) ** 2"},
        hint="tanh has been applied twice in your slope. Is the number that you hand it the "
        "input, or already the output?",
    ),
    Mistake(
        "uses the sigmoid's slope",
        {"1 - y * y": "y * (1 - y)"},
        hint="That is the slope of the sigmoid, another S-shaped curve, which runs from 0 to 1. "
        "Derive the one for tanh: it is 1 where the output is 0.",
    ),
    Mistake(
        "squares the whole difference",
        {"1 - y * y": "(1 - y) ** 2"},
        hint="The square is in the wrong place: this is the slope of the lesson's example, x / (1 "
        "+ x). tanh is as steep at −x as at x. Go through the quotient rule for it.",
    ),
    Mistake(
        "guards cosh, and not its square",
        {"1 - y * y": "1 / math.cosh(x.value) ** 2 if abs(x.value) < 700 else 0.0"},
        hint="Something overflows at this x, though tanh and its slope are small. A square, or "
        "e²ˣ, overflows at half the x at which eˣ and cosh x do, so a guard for those comes too "
        "late. Can the slope do with tanh x alone?",
        error="OverflowError",
    ),
)
