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
    "system. Is the matrix of that system A transposed, and is its right-hand side the incoming "
    "gradient, just as it came?",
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
    "the determinant nor its sign is left. Is each inverse transposed, and multiplied by its own "
    "matrix's logabsdet_bar, and not by sign_bar?",
    "the gradient for a": "Forward is right, and the gradient of A is not. Check in turn its two "
    "inverses, one on each side of G, in matrix products; the transposes of all three; the sign; "
    "and the factor logabsdet_bar, once for each matrix.",
    "the gradient for logabsdet_bar": "Only the gradient of logabsdet_bar is wrong. That number "
    "scales every entry of its own matrix. Does each entry of G meet the same entry of A⁻ᵀ, with "
    "all of those products added up, and none from another matrix?",
}
