"""Writes tests/testthat/fixtures/torch-paths.csv: where PyTorch's optimizers
take a logistic model and a two-layer ReLU network in 30 steps.

Usage: python3 tools/torch-paths.py

test-setting-optimizer.R builds the same rows, start and batches.
"""

import csv
import math

import torch

torch.set_default_dtype(torch.float64)

ROWS, COLUMNS, STEPS, BATCH = 12, 3, 30, 2
X = torch.tensor(
    [[math.sin(i * j + j) for j in range(1, COLUMNS + 1)]
     for i in range(1, ROWS + 1)]
)
Y = torch.tensor([1.0 if i % 3 == 0 else -1.0 for i in range(1, ROWS + 1)])
VISITS = [(k * k + k // 2) % ROWS for k in range(1, STEPS * BATCH + 1)]

OPTIMIZERS = {
    "heavy_ball": lambda w: torch.optim.SGD(w, 0.05, momentum=0.9),
    "nesterov": lambda w: torch.optim.SGD(w, 0.05, momentum=0.9, nesterov=True),
    "adam": lambda w: torch.optim.Adam(w, 0.05),
    "adamw": lambda w: torch.optim.AdamW(
        w, 0.05, betas=(0.8, 0.95), eps=1e-3, weight_decay=0.3
    ),
}


def linear(w, x):
    return x @ w


def network(w, x):
    """Layers of 4 and 3 units. A later layer's unit has its bias last."""
    units = x @ w[:12].view(4, 3).T
    for layer in (w[12:27].view(3, 5), w[27:].view(1, 4)):
        units = torch.relu(units) @ layer[:, :-1].T + layer[:, -1]
    return units[:, 0]


def train(model, size, make_optimizer):
    w = torch.tensor([math.cos(j * j) for j in range(1, size + 1)])
    optimizer = make_optimizer([w.requires_grad_()])
    for step in range(STEPS):
        rows = VISITS[step * BATCH:(step + 1) * BATCH]
        optimizer.zero_grad()
        margins = Y[rows] * model(w, X[rows])
        (-torch.nn.functional.logsigmoid(margins).mean()).backward()
        optimizer.step()
    return w.tolist()


with open("tests/testthat/fixtures/torch-paths.csv", "w", newline="") as file:
    table = csv.writer(file, lineterminator="\n")
    table.writerow(["model", "optimizer", "weight"])
    for model, size in ((linear, 3), (network, 31)):
        for name, make_optimizer in OPTIMIZERS.items():
            for weight in train(model, size, make_optimizer):
                table.writerow([model.__name__, name, repr(weight)])
