"""Wrong answers to 14.generate, each with its hint."""

from coursekit.model import Mistake, edits_of

GENERATE = edits_of(
    """
    from minitorch import cat, no_grad

    def generate(model, tokens, count, pick):
        with no_grad():
            for _ in range(count):
                following = pick(model(tokens)[:, -1])
                tokens = cat([tokens, following.unsqueeze(1)], dim=1)
        return tokens
    """,
    Mistake(
        "reads the first position's scores",
        {"[:, -1]": "[:, 0]"},
        hint="You pick from the first position's scores. Each position scores the token after it: "
        "which one predicts a token that is not there yet?",
    ),
    Mistake(
        "shows the model only the last token",
        {"model(tokens)": "model(tokens[:, -1:])"},
        hint="The model sees only the last token. It keeps no memory between calls, so it needs "
        "the whole story so far.",
    ),
    Mistake(
        "records a graph",
        {"with no_grad():": "if True:"},
        hint="The model runs with recording on, so each call builds a graph that no backward pass "
        "will use. Detaching its result afterwards is too late.",
    ),
    Mistake(
        "reads the last sample's scores",
        {"[:, -1]": "[-1]"},
        hint="pick has to get one row of scores for each story, from that story's last position. "
        "Do you index the scores along their first axis, which counts the stories, or leave the "
        "positions' axis in?",
    ),
    Mistake(
        "hands probabilities to pick",
        {"[:, -1]": "[:, -1].softmax(-1)"},
        hint="pick is given probabilities, and expects scores. One that samples would apply "
        "softmax a second time.",
    ),
    Mistake(
        "always takes the best score",
        {"pick(model(tokens)[:, -1])": "model(tokens)[:, -1].argmax(-1)"},
        hint="You take the token with the highest score. The choice belongs to pick.",
    ),
    Mistake(
        "records in pick",
        {"with no_grad():": "if True:", "model(tokens)": "no_grad()(model)(tokens)"},
        hint="Recording is off for the model, but on for pick, which may have parameters too, "
        "such as a learned temperature. Keep it off for both.",
    ),
    Mistake(
        "squeezes away a single story's axis",
        {"[:, -1]": "[:, -1:].squeeze()"},
        hint="With a single story, the stories' axis has gone, from the scores or from what pick "
        "returns. A squeeze that names no axis drops every axis of size 1, that one too.",
    ),
    Mistake(
        "widens the tokens",
        {"following.unsqueeze": "following.long().unsqueeze"},
        hint="The prompt is int32, and your result is int64. It has to keep the prompt's dtype. "
        "Are tokens converted, or put into a new tensor of another dtype?",
    ),
    Mistake(
        "widens the scores",
        {"[:, -1]": "[:, -1].double()"},
        hint="The model's scores are float32, and pick gets float64. It has to get them unchanged.",
    ),
)
