"""Wrong answers to 12.data_parallel that learners write, and other right ones."""

from coursekit.model import Mistake, Variant, edits_of

_BY_SHARES = """
from minitorch.nn import functional as F


def size_of(labels, weight):
    return sum((labels == c).sum().item() * w for c, w in enumerate(weight.tolist()))


def parallel_step(workers, weight):
    sizes = [size_of(labels, weight) for _, _, _, labels in workers]
    models, result = [worker[0] for worker in workers], 0.0
    for (model, _, inputs, labels), size in zip(workers, sizes):
        model.zero_grad()
        if size > 0:
            mean = F.cross_entropy(model(inputs), labels, weight.to(inputs.device))
            loss = mean * (size / sum(sizes))
            loss.backward()
            result += loss.item()
    for copies in zip(*(model.parameters() for model in models)):
        total = sum(each.grad.cpu() for each in copies if each.grad is not None)
        for each in copies:
            each.grad = total.to(each.device).clone()
    for _, optimizer, _, _ in workers:
        optimizer.step()
    return result
"""

ALTERNATIVES = [
    Variant("weights each worker's mean by its share", source=_BY_SHARES),
    Variant(
        "as a parameter server, where one worker steps and the others copy",
        source="""
        from minitorch import no_grad
        from minitorch.autograd import grad


        def parallel_step(workers, weight):
            server, optimizer = workers[0][:2]
            gradients, losses, counted = [], 0.0, 0.0
            for model, _, inputs, labels in workers:
                if len(labels):
                    classes = labels.clamp(min=0)
                    counts = weight.to(labels.device)[classes] * (labels >= 0)
                    picked = model(inputs).log_softmax(1).gather(1, classes[:, None])[:, 0]
                    loss = -(counts * picked).sum()
                    gradients.append(grad(loss, list(model.parameters())))
                    losses, counted = losses + loss.item(), counted + counts.sum().item()
            for parameter, parts in zip(server.parameters(), zip(*gradients)):
                parameter.grad = sum(each.to(parameter.device) for each in parts) / counted
            optimizer.step()
            with no_grad():
                for model, *_ in workers[1:]:
                    for own, new in zip(model.parameters(), server.parameters()):
                        own.copy_(new.to(own.device))
            return losses / counted
        """,
    ),
]

MISTAKES = edits_of(
    _BY_SHARES,
    Mistake(
        "takes the mean of the workers' means",
        {"(size / sum(sizes))": "(1 / len(workers))"},
        hint="Every worker counts alike, whatever its shard holds. So a sample in a small shard "
        "counts for more than one in a large shard, and in one batch they would count alike.",
    ),
    Mistake(
        "adds up the workers' means",
        {"mean * (size / sum(sizes))": "mean"},
        hint="One worker is right, and two give a gradient that is twice too large. Each has "
        "divided by the size of its own shard. What would one large batch divide by?",
    ),
    Mistake(
        "goes by the number of samples",
        {"(size / sum(sizes))": "(len(labels) / sum(len(each[3]) for each in workers))"},
        hint="The shards are weighted by their numbers of samples, which is right only while "
        "every sample counts alike. With class weights, or ignored labels, what does chapter 07's "
        "mean divide by?",
    ),
    Mistake(
        "takes the mean of a shard in which nothing counts",
        {"if size > 0:": "if True:"},
        hint="Nothing counts in one of these shards, so its mean is 0 / 0, and a share of 0 does "
        "not remove a NaN.",
    ),
    Mistake(
        "takes a loss of 0 for an empty shard",
        {
            "[size_of(labels, weight) for _, _, _, labels in workers]": "[size_of(y, weight) * "
            "(F.cross_entropy(m(x), y, weight.to(y.device), reduction='sum').item() != 0) "
            "for m, _, x, y in workers]"
        },
        hint="A shard whose loss is exactly 0 is missing from the denominator, as if it were "
        "empty. Its samples are classified with certainty, and still count. Only the labels and "
        "the class weights say what a shard weighs.",
    ),
    Mistake(
        "matches parameters by their shapes",
        {
            "for each in copies if each.grad is not None": "for model in models for each in "
            "model.parameters() if each.shape == copies[0].shape and each.grad is not None"
        },
        hint="The two biases have one shape, and their gradients are mixed. What does identify a "
        "parameter in every copy of the model?",
    ),
    Mistake(
        "normalises the class weights in place",
        {"    sizes = [": "    weight /= weight.sum()\n    sizes = ["},
        hint="The step is right, but the caller's class weights have changed. Work on a copy.",
    ),
    Mistake(
        "keeps the last step's gradients",
        {"model.zero_grad()": "pass"},
        hint="The second step adds its gradients to those of the first. What is in .grad when it "
        "begins?",
    ),
    Mistake(
        "steps only the first worker",
        {"for _, optimizer, _, _ in workers:": "for _, optimizer, _, _ in workers[:1]:"},
        hint="The first worker is right, and the others have not moved. Their next gradients "
        "would be those of an old model.",
    ),
    Mistake(
        "steps the first worker that has samples, and copies its parameters",
        {
            "for _, optimizer, _, _ in workers:\n        optimizer.step()": "leader, optimizer = "
            "next(each[:2] for each in workers if len(each[3]))\n    optimizer.step()\n"
            "    for model in models:\n        model.load_state_dict(leader.state_dict())"
        },
        hint="This step was taken by an optimizer that missed the earlier one, as when one worker "
        "steps for all and the shards decide which. Copying parameters does not copy an "
        "optimizer's state, such as its momentum.",
    ),
    Mistake(
        "leaves the class weights on the host",
        {"weight.to(inputs.device)": "weight"},
        hint="The class weights are still on the host. As with loss.cuda(), each worker needs "
        "them where its scores are.",
        error="weight on cpu",
    ),
    Mistake(
        "counts the labels on the host",
        {"(labels == c)": "(labels.cpu() == c)"},
        hint="The step is right, but something with an entry for each sample crosses over. Reduce "
        "it on the worker's own device, and send the result.",
    ),
    Mistake(
        "lets each worker step on its own gradient",
        {"each.grad = total.to(each.device).clone()": "pass"},
        hint="Each worker steps with its own share of the gradient alone. All of them need the "
        "total before any steps.",
    ),
    Mistake(
        "divides the total by the number of workers",
        {"total.to(each.device).clone()": "total.to(each.device) / len(workers)"},
        hint="The gradient is too small by a factor of the number of workers. Once the total is "
        "divided by the weight of the whole batch, nothing is left to average.",
    ),
)
