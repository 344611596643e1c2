"""Samples an ending, and fits a small network to its values. Each `# %%` begins a notebook cell."""

# %% Build the tables of a man and a king on each side.
import tempfile

import numpy as np
from numpy.typing import NDArray

import crownhead

directory = tempfile.TemporaryDirectory()
db = crownhead.Database(directory.name)
db.build(materials=["1111"], progress=print)

# %% Most positions are drawn, so sample each value apart. None comes twice.
samples = [
    db.positions("1111", value=value, no_capture=True, sample=8000, seed=1).to_numpy()
    for value in ("win", "draw", "loss")
]
rows = np.concatenate(samples)
assert (db.probe(rows) == rows["value"]).all()

# %% One input for each kind of piece on each square.
kinds = [
    rows[side] & kind for side in ("white", "black") for kind in (rows["kings"], ~rows["kings"])
]
bits = np.arange(len(crownhead.squares()), dtype=np.uint64)
inputs = np.hstack([kind[:, None] >> bits & 1 for kind in kinds]).astype(np.float64)
labels = rows["value"] + 1
random = np.random.default_rng(0)
train, test = np.split(random.permutation(len(rows)), [20_000])

# %% Fit one hidden layer, by stochastic gradient descent on the cross-entropy.
first, second = random.normal(0, 0.3, (inputs.shape[1], 48)), random.normal(0, 0.1, (48, 3))


def forward(batch: NDArray[np.intp]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    hidden = np.maximum(inputs[batch] @ first, 0)
    odds = np.exp(hidden @ second)
    return hidden, odds / odds.sum(axis=1, keepdims=True)


for _ in range(15):
    for batch in np.split(random.permutation(train), 400):
        hidden, chances = forward(batch)
        error = (chances - np.eye(3)[labels[batch]]) / len(batch)
        first -= 0.5 * inputs[batch].T @ (error @ second.T * (hidden > 0))
        second -= 0.5 * hidden.T @ error

# %% Compare it with always guessing the commonest value, and look at a position that it gets wrong.
is_right = forward(test)[1].argmax(axis=1) == labels[test]
baseline = np.bincount(labels[test]).max() / len(test)
print(f"Right on {is_right.mean():.1%} of unseen positions; the commonest value is {baseline:.1%}")
assert is_right.mean() > 2 * baseline

missed = rows[test[is_right.argmin()]]
position = crownhead.Position.from_bitboards(
    white=missed["white"], black=missed["black"], kings=missed["kings"], white_to_move=True
)
answer = db.line(position)
print(f"It misses {position}, a {answer['value']}: {' '.join(answer['line'])}")
