"""What to say when a case of `p2.training` is the first to fail."""

TRAINING_MODE = (
    "The model came in eval mode, where dropout is off. It has to run in training mode, and so "
    "does every module inside it. Is it switched before the first step? Setting the attribute "
    "`training` switches only the outermost module."
)
FIRST_RUN = (
    "Each step takes a batch, a loss, a gradient and a rate, here with warmup=1. Does "
    "cross_entropy get logits of shape (samples, classes), and one target for each? Can a row's "
    "targets run past the end of the text? Does the rate divide by warmup - 1?"
)
FEW_STARTS = (
    "This text has only three starts, for six rows. Starts may repeat, and each has to leave a "
    "target for its row's last token. Are they drawn without replacement? Can a row or its targets "
    "run past the end of the text?"
)
VOCABULARY = (
    "Here the model knows tokens that the text lacks. Is the number of classes taken from the "
    "text, where only the logits' shape can tell it?"
)
LINES = (
    "The rate rises in a straight line from 0 at step 0 to the peak at step warmup, and falls to "
    "0 at step steps + 1. Do you count steps from 1, and set the rate before the optimizer's "
    "step?"
)
SHORTEST_WARMUP = (
    "With warmup=1, the first step is at the peak already. Does a formula divide by warmup - 1, "
    "or fit only when the warm-up is half of the steps?"
)
LONGEST_WARMUP = (
    "Here one step follows the peak, and its rate is halfway to 0. Does the falling line reach 0 "
    "one step after the last, however long the warm-up is?"
)
LONGER = (
    "Short schedules are right, and this one has smaller rates. Is there a lowest rate, or any "
    "rounding? Are both parts straight lines?"
)
SECOND_CALL = (
    "Each call takes its peaks from the groups as it finds them, and starts a schedule of its "
    "own. Is a peak or a count of steps left over from the first call? A scheduler keeps its "
    'first peak in group["initial_lr"].'
)
CLIPPED = (
    "All gradients count as one vector, whose norm is the root of the sum of all squared entries. "
    "One factor scales them all. Is it stored in each .grad, between backward and the step?"
)
LOSS_KEPT = "Clipping scales the gradients. The loss that you return stays as it was computed."
IDLE = (
    "Here the first parameter's .grad is always None, and the last one's in step 1. Is None "
    "skipped, both for the norm and for the scaling? Do the parameters after it still count, and "
    "do you look afresh in each step?"
)
GROUPS = (
    "One parameter group is right, and two are not. The norm is that of all groups together. Is "
    "each group clipped alone, or only one of them?"
)
THRESHOLD = (
    "Here the norm is within 5% of max_norm. Any norm above it has to become exactly max_norm, and "
    "any below it stays. Do you compare the global norm itself, and not its square or the largest "
    "parameter's norm? Is there a margin, rounding or a large epsilon?"
)
EACH_STEP = (
    "The first step is clipped, and the second must not be. Is a factor or a sum of squares left "
    "over from the step before?"
)
ZERO_NORM = (
    "A gradient of zeros is below any limit. It stays as it is, and the optimizer still takes its "
    "step. Do you divide by its norm before you know that it is too large, or skip the rest of the "
    "step?"
)
