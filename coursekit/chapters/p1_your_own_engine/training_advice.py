"""What to say about each fault of stage 4."""

STEP = (
    "A step moves each parameter against its gradient, by lr times that gradient and nothing else. "
    "It has to change the tensor that the model holds: giving a loop's variable a new tensor does "
    "not."
)
ZERO_GRAD = (
    "One step is right, and two are not. backward adds to .grad: does zero_grad clear the stale "
    "gradient of every parameter? With momentum=0.0, does anything else carry over?"
)
UNUSED_PARAMETER = (
    "The loss did not use the first parameter, so it has no gradient and stays where it is. Do "
    "zero_grad and step cope with its None, and still go on to the parameters after it?"
)
MOMENTUM = (
    "Compare your steps with the table in the text. Does each new gradient count in full, and "
    "once, with only the earlier velocity decaying? Does that velocity outlast zero_grad, in an "
    "array that is not .grad itself?"
)
PARAMETER_SHAPES = (
    "Vectors work, and here one parameter is a matrix and the other has the shape (). Does each "
    "velocity take its parameter's shape? A tensor with no axes cannot be sliced."
)
LATE_GRADIENT = (
    "The first parameter has no gradient until the second step. Does its velocity start from 0 "
    "then, and does each velocity stay with its own parameter when another is skipped?"
)
MISSED_STEP = (
    "The first parameter has no gradient in step 2. Is its velocity dropped or reset there? Either "
    "the velocity waits unchanged, or it both decays and moves the parameter, as for a gradient of "
    "0. Both ways end at the same point."
)
LARGE_STEP = (
    "Ordinary gradients work, and here one is 10,000. This optimizer neither clips nor rescales: "
    "each parameter moves by its own gradient alone."
)
ZERO_GRADIENT = (
    "Here the second gradient is exactly 0, as in step 3 of the table. Does the velocity still "
    "decay, and still move the parameter?"
)
KEPT_GRADIENT = (
    "With no zero_grad between the steps, each .grad has to stay as backward left it. Is a "
    "velocity the .grad array itself, and not a copy, so that changing one in place changes the "
    "other? Or does step scale or clear .grad?"
)
OWN_OPTIMIZER = "Here two optimizers take turns. Does each keep its own settings and velocities?"
SHARED_PARAMETER = (
    "Two optimizers have the same parameter here, and still share nothing. Is the velocity kept on "
    "the tensor, or in a table that belongs to the class?"
)
OWN_VELOCITY = "One parameter moves as it should, and two do not. Each needs a velocity of its own."
SCORES = "The model takes a Tensor with a row for each image, and returns one with ten scores each."
ONE_IMAGE = (
    "A batch of one image still gives a matrix of scores. Does the model squeeze an axis away, or "
    "assume a number of rows?"
)
DIVERGED = (
    "Training has diverged. Look for exp of a large score, log of 0, a loss that is summed over "
    "the batch where lr expects a mean, and gradients that are never cleared."
)
NOT_LEARNING = (
    "The model gets even its training images wrong. Print the loss at each epoch. If it jumps "
    "about, are the gradients cleared before every pass, is the loss a mean over the batch, and "
    "is lr too large? If it stands still, is every parameter in the list, and did the weights "
    "start at random? If it is still falling, train for longer."
)
HELD_OUT = (
    "The model knows its training images, and falls short on new ones. Use all the images, "
    "shuffle them at each epoch, and try a wider hidden layer or more epochs."
)
DETACHED_MODEL = (
    "backward from the scores should reach the images, and give the model's true slopes. Does the "
    "model leave your engine on the way, through .data or no_grad? Does it use an operation whose "
    "rule is wrong, or stay random after training, as with dropout?"
)
