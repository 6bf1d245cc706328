"""Wrong answers to chapter 06's optimizers that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

MOMENTUM = edits_of(
    """
    def momentum_direction(grad, state, momentum):
        if "momentum_buffer" in state:
            velocity = momentum * state["momentum_buffer"] + grad
        else:
            velocity = grad.clone()
        state["momentum_buffer"] = velocity
        return velocity
    """,
    Mistake(
        "keeps the gradient itself",
        {"grad.clone()": "grad"},
        hint="The stored velocity shares its memory with the parameter's .grad, so it changed when "
        "the next gradient was written there. Chapter 03's accumulate had the same trouble.",
    ),
    Mistake(
        "averages the gradients",
        {'"] + grad': '"] + (1 - momentum) * grad'},
        hint="From the second step on, the new gradient is scaled by 1 − momentum, which is called "
        "dampening. Here the newest gradient counts in full.",
    ),
    Mistake(
        "expects a velocity on the first call",
        {'"momentum_buffer" in state': "True"},
        hint="The velocity is read from state before it has been stored there. On the first call, "
        "state is empty. What is the velocity before any step?",
        error="KeyError: 'momentum_buffer'",
    ),
    Mistake(
        "never updates the state",
        {'state["momentum_buffer"] = velocity': 'state.setdefault("momentum_buffer", velocity)'},
        hint="The stored velocity is still the first one. The next call will know only what is in "
        "`state`, so each call has to update it.",
    ),
    Mistake(
        "keeps a moving average from 0",
        {'"] + grad': '"] + (1 - momentum) * grad', "grad.clone()": "(1 - momentum) * grad"},
        hint="Each gradient is scaled by 1 − momentum, which makes a moving average, as in Adam. "
        "The velocity is a sum, in which the newest gradient counts in full.",
    ),
    Mistake(
        "fades the new gradient too",
        {'* state["momentum_buffer"] + grad': '* (state["momentum_buffer"] + grad)'},
        hint="The new gradient is multiplied by momentum too. Its age is 0, so only the old "
        "velocity should fade.",
    ),
    Mistake(
        "looks ahead",
        {"return velocity": "return grad + momentum * velocity"},
        hint="The direction applies the update a second time, which is Nesterov's variant of "
        "momentum. Here the direction is the velocity itself.",
    ),
    Mistake(
        "remembers only the last gradient",
        {'"] = velocity': '"] = grad.clone()'},
        hint="What is stored is the last gradient, so all older ones are forgotten. The next step "
        "needs the whole velocity.",
    ),
)

ADAM = edits_of(
    """
    def adam_direction(grad, state, betas, eps):
        beta1, beta2 = betas
        step = state["step"] = state.get("step", 0) + 1
        m = beta1 * state.get("exp_avg", 0) + (1 - beta1) * grad
        v = beta2 * state.get("exp_avg_sq", 0) + (1 - beta2) * grad * grad
        state["exp_avg"], state["exp_avg_sq"] = m, v
        m_hat = m / (1 - beta1**step)
        v_hat = v / (1 - beta2**step)
        return m_hat / (v_hat.sqrt() + eps)
    """,
    Mistake(
        "leaves the bias correction out",
        {"m / (1 - beta1**step)": "m", "v / (1 - beta2**step)": "v"},
        hint="The bias correction is missing. After one step, each average is mostly the 0 that it "
        "started from. What share of it comes from real gradients?",
    ),
    Mistake(
        "stores the corrected means",
        {"return m_hat": "state.update(exp_avg=m_hat, exp_avg_sq=v_hat)\n    return m_hat"},
        hint="The corrected averages have been stored, so they would be corrected again at every "
        "step. The correction is for this step's direction only.",
    ),
    Mistake(
        "puts eps under the root",
        {"v_hat.sqrt() + eps": "(v_hat + eps).sqrt()"},
        hint="eps is added under the square root. It belongs to the typical size, which is the "
        "root itself.",
    ),
    Mistake(
        "corrects every step as if it were the first",
        {"beta1**step": "beta1", "beta2**step": "beta2"},
        hint="Every step gets the bias correction of the first. The starting 0 fades with every "
        "step, and so should the correction for it.",
    ),
    Mistake(
        "drops the correction once it is small",
        {"m / (1 - beta1**step)": "m / (1 - beta1**step) if step * (1 - beta1) < 10 else m"},
        hint="Late in the run, the mean gets no bias correction. The correction is close to 1 by "
        "then, but float64 still shows the difference. One rule serves every step.",
    ),
    Mistake(
        "adds eps before the correction",
        {"(v_hat.sqrt() + eps)": "((v.sqrt() + eps) / (1 - beta2**step) ** 0.5)"},
        hint="eps is added to the uncorrected root, so the bias correction scales eps too. Correct "
        "the mean square first, and add eps to the root of that.",
    ),
    Mistake(
        "uses eps as a floor",
        {"(v_hat.sqrt() + eps)": "v_hat.sqrt().clamp(min=eps)"},
        hint="eps has no effect unless the typical size is below it, as if it were a lower limit. "
        "It is always added.",
    ),
    Mistake(
        "corrects only the first average",
        {"v / (1 - beta2**step)": "v"},
        hint="The mean square gets no bias correction. It starts from 0 too, so it needs one.",
    ),
    Mistake(
        "corrects both averages with one beta",
        {"beta2**step": "beta1**step"},
        hint="The mean square is corrected with betas[0]. Each average fades at its own rate, so "
        "each is corrected with its own β.",
    ),
    Mistake(
        "raises the wrong thing to the power",
        {"(1 - beta1**step)": "(1 - beta1) ** step", "(1 - beta2**step)": "(1 - beta2) ** step"},
        hint="The correction raises 1 − β to the power of the step. What shrinks by a factor at "
        "each step is the share of the starting 0. What share is left for the real gradients?",
    ),
    Mistake(
        "expects a state on the first call",
        {'state.get("step", 0)': 'state["step"]'},
        hint="A key is read from state before it has been stored there. On the first call, state "
        "is empty, and the count and both averages start from 0.",
        error="KeyError: '(step|exp_avg|exp_avg_sq)'",
    ),
)
