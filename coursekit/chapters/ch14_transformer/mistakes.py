"""Wrong answers to chapter 14 that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

LOOK_UP = edits_of(
    """
    from minitorch import where

    def look_up(weight, tokens, padding):
        rows = weight[tokens]
        if padding is None:
            return rows
        return where((tokens == padding).unsqueeze(-1), rows.detach(), rows)
    """,
    Mistake(
        "trains the padding",
        {"rows.detach()": "rows"},
        hint="The padding's row gets a gradient, and should get none. The values are right.",
    ),
    Mistake(
        "returns zeros for the padding",
        {"rows.detach()": "0"},
        hint="You return zeros for the padding. Its row may hold anything: return its values, "
        "and only detach them from the graph.",
    ),
    Mistake(
        "takes padding 0 for none",
        {"padding is None": "not padding"},
        hint="A padding of 0 is treated as no padding. 0 is falsy in Python, but it is a token "
        "too, and the usual one for padding. Compare with None.",
    ),
    Mistake(
        "lines the mask up with the features",
        {".unsqueeze(-1)": ""},
        hint="The mask does not line up with the rows. Broadcasting matches axes from the right, "
        "and the last axis of the rows holds the features. Which axes does your mask have?",
        error="do not broadcast",
    ),
    Mistake(
        "trains the padding alone",
        {"rows.detach(), rows": "rows, rows.detach()"},
        hint="Only the padding gets a gradient. where takes its second argument if the mask holds.",
    ),
    Mistake(
        "gives the mask its new axis in second place",
        {".unsqueeze(-1)": "[:, None]"},
        hint="The mask's new axis is in the right place only if tokens has one axis. With more, "
        "it still has to come last, where the rows have their features.",
    ),
    Mistake(
        "takes token 0 for the padding by default",
        {"return rows\n": "padding = 0\n"},
        hint="Token 0 gets no gradient although padding is None. Then there is no padding, and "
        "every row is trained.",
    ),
)

STANDARDIZE = edits_of(
    """
    def standardize(x, eps):
        centred = x - x.mean(-1, keepdim=True)
        variance = (centred * centred).mean(-1, keepdim=True)
        return centred / (variance + eps).sqrt()
    """,
    Mistake(
        "divides by n − 1",
        {"(centred * centred).mean(-1, keepdim=True)": "x.var(-1, keepdim=True)"},
        hint="Your variance divides by one less than the count, as var and std do by default. "
        "Here it is the plain mean of the squared distances.",
    ),
    Mistake(
        "adds eps after the root",
        {"(variance + eps).sqrt()": "(variance.sqrt() + eps)"},
        hint="eps is added after the square root, and belongs under it. Outside it, the root's "
        "slope is still infinite at 0.",
    ),
    Mistake(
        "takes the mean for a constant",
        {"x.mean(-1, keepdim=True)": "x.mean(-1, keepdim=True).detach()"},
        hint="The mean is treated as a constant. It moves with x, so the gradient has to flow "
        "through it too.",
    ),
    Mistake(
        "standardizes over the batch",
        {"x.mean(-1,": "x.mean(0,", "centred).mean(-1,": "centred).mean(0,"},
        hint="You normalize along the first axis, as batch norm does. Layer norm treats each "
        "vector alone, along the last axis.",
    ),
    Mistake(
        "drops the mean's axis",
        {"x.mean(-1, keepdim=True)": "x.mean(-1)"},
        hint="The means have lost their axis, so broadcasting lines them up with the columns.",
    ),
    Mistake(
        "subtracts the squared mean from the mean square",
        {
            "(centred * centred).mean(-1, keepdim=True)": "(x * x).mean(-1, keepdim=True) "
            "- x.mean(-1, keepdim=True) ** 2"
        },
        hint="The variance is lost to cancellation. mean(x²) − mean(x)² is right on paper, but "
        "with a large mean both terms are huge, and float32 rounds their difference away. Which "
        "numbers could you square that are small already?",
    ),
    Mistake(
        "takes the variance for a constant",
        {"(variance + eps)": "(variance.detach() + eps)"},
        hint="The variance is treated as a constant. It depends on x, so it has to stay in the "
        "graph: is it detached, or computed from raw arrays?",
    ),
    Mistake(
        "divides by the root mean square",
        {"(centred * centred)": "(x * x)"},
        hint="You divide by the root mean square of x itself, as RMS norm does. The variance "
        "measures distances from the mean.",
    ),
    Mistake(
        "ignores eps",
        {"variance + eps": "variance"},
        hint="eps has no effect on your result, whose variance is 1. It should be v / (v + eps).",
    ),
    Mistake(
        "has a fixed eps",
        {"variance + eps": "variance + 1e-5"},
        hint="A fixed small number stands in place of eps. Use the one that you are given.",
    ),
    Mistake(
        "squares eps",
        {"variance + eps": "variance + eps**2"},
        hint="eps is squared. It is in the units of the variance already.",
    ),
    Mistake(
        "divides by the variance",
        {"(variance + eps).sqrt()": "(variance + eps)"},
        hint="You divide by the variance, with no square root. Multiplying a vector by c "
        "multiplies its variance by c².",
    ),
    Mistake(
        "masks a constant vector",
        {"return centred /": "return (variance > 0) * centred /"},
        hint="A constant vector gets a gradient of 0, as it does if a mask sets its result to 0. "
        "A small nudge does move that result, and the plain formula covers it.",
    ),
    Mistake(
        "centres only one factor of the square",
        {"(centred * centred)": "(centred * x)"},
        hint="Only one factor in your variance is centred. mean((x − μ) · x) is right on paper, "
        "but it multiplies the rounding error of μ by μ itself, which is large here. Square the "
        "centred entries.",
    ),
)

ATTENTION = edits_of(
    """
    import math
    from minitorch import ones

    def causal_weights(query, key, scale):
        scores = query @ key.mT * scale
        is_future = ones(scores.shape[-2:], device=scores.device).triu(1).bool()
        return scores.masked_fill(is_future, -math.inf).softmax(-1)
    """,
    Mistake(
        "sees the future",
        {".masked_fill(is_future, -math.inf)": ""},
        hint="The first query has weight on later keys. It would read the word that it is to "
        "predict.",
    ),
    Mistake(
        "masks with zero",
        {"-math.inf": "0"},
        hint="The future gets the score 0, which is an ordinary score: e⁰ is 1. Which score gives "
        "a weight of 0?",
    ),
    Mistake(
        "masks with a large number",
        {"-math.inf": "-1e9"},
        hint="The future is masked with a finite number, and a real score can be lower still. "
        "Only one value is sure to be the lowest.",
    ),
    Mistake(
        "masks after softmax",
        {".masked_fill(is_future, -math.inf)": "", ".softmax(-1)": ".softmax(-1) * ~is_future"},
        hint="The future has no weight, but it took its share first, so the rows no longer add up "
        "to 1, and still depend on it.",
    ),
    Mistake(
        "hides a position from itself",
        {"triu(1)": "triu(0)"},
        hint="The first query now sees nothing at all. A position may see itself.",
    ),
    Mistake(
        "normalises down the columns",
        {"softmax(-1)": "softmax(-2)"},
        hint="Softmax runs over the queries. Each query's weights should add up to 1 over the "
        "keys: which axis counts those?",
    ),
    Mistake(
        "leaves the scale out",
        {" * scale": ""},
        hint="The scale is not applied to the scores. They are multiplied by it before softmax.",
    ),
    Mistake(
        "divides by the scale",
        {"* scale": "/ scale"},
        hint="You divide by the scale. It is a factor, such as 1 / √d, to multiply by.",
    ),
    Mistake(
        "reverses all the keys' axes",
        {"key.mT": "key.T"},
        hint="The transpose also moves the batch axes: .T reverses all axes, and .mT swaps the "
        "last two alone.",
        error=r"key\.T\b",
    ),
    Mistake(
        "swaps queries and keys",
        {"query @ key.mT": "key @ query.mT"},
        hint="Your scores are transposed: they have a row for each key. Row i belongs to query i.",
    ),
    Mistake(
        "masks the past",
        {"triu(1)": "triu(1).mT"},
        hint="The mask hides the past, and leaves the future. Row i is query i, so the later keys "
        "lie above the diagonal.",
    ),
    Mistake(
        "picks its own scale",
        {"* scale": "* scale / query.shape[-1] ** 0.5"},
        hint="The scores are divided by √d as well as scaled. The caller has put that into scale.",
    ),
    Mistake(
        "scales both queries and keys",
        {"* scale": "* scale**2"},
        hint="The scale is applied twice. Scaling both the queries and the keys squares it.",
    ),
    Mistake(
        "lines the last query up with the last key",
        {"triu(1)": "triu(1 + key.shape[-2] - query.shape[-2])"},
        hint="Your mask lines the last query up with the last key. Here both are counted from the "
        "start: query i sees keys 0 to i, however many keys there are.",
    ),
    Mistake(
        "leaves a single query unmasked",
        {"triu(1)": "triu(1 if query.shape[-2] > 1 else key.shape[-2])"},
        hint="A single query sees every key. It is query 0, and the keys after key 0 are its "
        "future, so it needs the mask too.",
    ),
    Mistake(
        "scales after masking",
        {" * scale": "", ".softmax(-1)": ".mul(scale).softmax(-1)"},
        hint="The weights are NaN, as when the mask is scaled along with the scores: −∞ times 0 "
        "is NaN, and times a negative scale it is +∞. Scale first.",
    ),
)

MULTI_HEAD = edits_of(
    """
    from minitorch.nn.functional import scaled_dot_product_attention

    def multi_head(mixed, heads):
        samples, length, _ = mixed.shape
        query, key, value = mixed.reshape(samples, length, 3, heads, -1).permute(2, 0, 3, 1, 4)
        found = scaled_dot_product_attention(query, key, value, is_causal=True)
        return found.transpose(1, 2).flatten(2)
    """,
    Mistake(
        "splits the heads before the three parts",
        {"3, heads, -1).permute(2, 0, 3, 1, 4)": "heads, 3, -1).permute(3, 0, 2, 1, 4)"},
        hint="You split into heads first, and then into query, key and value. Along the last axis "
        "come all queries, then all keys, then all values. The heads divide each of those thirds.",
    ),
    Mistake(
        "joins the heads by reshaping",
        {"found.transpose(1, 2).flatten(2)": "found.reshape(samples, length, -1)"},
        hint="The shape is right, and positions are mixed up, so a position sees later ones. Move "
        "the heads' axis back beside the features before you join the two.",
    ),
    Mistake(
        "is not causal",
        {", is_causal=True": ""},
        hint="Every position sees all others. Ask for causal attention.",
    ),
    Mistake(
        "splits the heads by reshaping",
        {
            "mixed.reshape(samples, length, 3, heads, -1).permute(2, 0, 3, 1, 4)": "(\n"
            "x.reshape(samples, heads, length, -1) for x in mixed.chunk(3, -1))"
        },
        hint="The shape is right, and a head has got pieces of several positions. reshape can only "
        "split the last axis in two. Then the heads' axis has to be moved forward.",
    ),
    Mistake(
        "attends across the heads",
        {"(2, 0, 3, 1, 4)": "(2, 0, 1, 3, 4)", ".transpose(1, 2)": ""},
        hint="Attention runs along the second to last axis, and there you have the heads. It has "
        "to be the positions.",
    ),
    Mistake(
        "interleaves the heads' features",
        {
            "3, heads, -1).permute(2, 0, 3, 1, 4)": "3, -1, heads).permute(2, 0, 4, 1, 3)",
        },
        hint="The features are dealt to the heads in turn. Head 0 should get the first d of them: "
        "in a reshape, which of the two new axes changes fastest?",
    ),
    Mistake(
        "interleaves the heads' results",
        {"found.transpose(1, 2)": "found.permute(0, 2, 3, 1)"},
        hint="The heads' results are right, but interleaved. All d features of head 0 come first: "
        "in which order must the two axes stand before you join them?",
    ),
    Mistake(
        "swaps queries and keys",
        {"query, key, value = ": "key, query, value = "},
        hint="Queries and keys are swapped. The first third of the last axis holds the queries.",
    ),
    Mistake(
        "scales by the whole width",
        {"is_causal=True": "is_causal=True, scale=(mixed.shape[-1] // 3) ** -0.5"},
        hint="The scores are scaled for the whole width D. A score is a sum over one head's d "
        "features, and attention picks that scale by itself.",
    ),
    Mistake(
        "is causal only while recording",
        {"is_causal=True": "is_causal=is_grad_enabled()"},
        hint="With recording off, every position sees all others. A model has to compute the same "
        "when it writes as when it was trained, so attention is causal in every mode.",
        imports="from minitorch import is_grad_enabled",
    ),
    Mistake(
        "squeezes every axis of size 1",
        {
            "mixed.reshape(samples, length, 3, heads, -1).permute(2, 0, 3, 1, 4)": "(\n"
            "x.squeeze().transpose(-3, -2)\n"
            "for x in mixed.reshape(samples, length, 3, heads, -1).chunk(3, 2))"
        },
        hint="An axis has gone. squeeze() with no argument removes every axis of size 1, and "
        "there may be just one sample, position, head or feature. Name the axis that you mean to "
        "remove.",
        error=r"\.squeeze\(\)",
    ),
)
