"""Advice for each step of a rule, in the first case of its check, which most faults fail."""

INVERSE = {
    "the result of forward": "Forward is wrong. A times the result has to be the identity, as a "
    "matrix product. Is it inverted entry by entry, transposed, or scaled by the determinant?",
    "the gradient for a": "Forward is right. In backward, check in turn that the matrix used is "
    "the inverse and not A, that it stands on both sides of the incoming gradient, and each "
    "transpose. Nothing is made symmetric, since A need not be.",
}
SOLVE = {
    "the result of forward": "Forward is wrong. A times the result has to be B. Is A transposed, "
    "on the wrong side, or swapped with B?",
    "the gradient for b": "Forward is right, and the gradient of B is not. It solves another "
    "system. What happens to a factor when it crosses the comma of the inner product? Does the "
    "incoming gradient enter just as it came?",
    "the gradient for a": "The gradient of B is right, and that of A is not. It is a matrix "
    "product of that gradient and the solution. Check those two factors, their order, which is "
    "transposed, and the sign. Columns are summed, and not averaged.",
}
SLOGDET = {
    "the gradient for a": "Both outputs are right, and the gradient is not. Does SlogdetGrad get "
    "the matrix itself and both bars, unchanged and in order? Is its result returned as it is? It "
    "has the transpose and the factor logabsdet_bar already.",
}
SLOGDET_GRAD = {
    "the result of forward": "Forward is wrong. It is the slope of ln |det A|, in which neither "
    "the determinant nor its sign is left. Compare it with the lesson's four slopes: is a "
    "transpose lost? Does each matrix meet its own logabsdet_bar, and not sign_bar?",
    "the gradient for a": "Forward is right, and the gradient of A is not. Check in turn its two "
    "inverses, one on each side of G, in matrix products; the transposes of all three; the sign; "
    "and the factor logabsdet_bar, once for each matrix.",
    "the gradient for logabsdet_bar": "Only the gradient of logabsdet_bar is wrong. That number "
    "scales every entry of its own matrix. Which entries of the output does it move, and with "
    "what slope? Does each meet its own entry of G, and none from another matrix?",
}
