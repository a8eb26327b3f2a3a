"""Prints the seconds that PyTorch takes for one update of 32 networks.

Usage: torch_networks.py FILE N D HIDDEN CLASSES BATCH STEP_SIZE MOMENTUM STEPS.
FILE holds doubles: N x D features by rows, then N classes counted from 0.

The networks are trained side by side with bmm, on one thread. Each reads its
own copy of the batch, since twins differ in a row. There is a line
for each way of training, with its name, its precision and its seconds.
"""

import ctypes
import sys
import time

import numpy as np
import torch

MODELS = 32


def check_openblas() -> None:
    """The reference BLAS is many times slower, and would flatter the package."""
    with open("/proc/self/maps", encoding="utf-8") as maps:
        paths = {line.split()[-1] for line in maps}
    libraries = sorted(p for p in paths if "/libblas." in p or "/libopenblas" in p)
    if not libraries or not all("openblas" in path for path in libraries):
        sys.exit(f"PyTorch must run on OpenBLAS alone, but has loaded {libraries}.")
    if torch.backends.mkl.is_available():
        sys.exit("PyTorch must run on OpenBLAS, but was built with MKL.")
    describe = ctypes.CDLL(libraries[0]).openblas_get_config
    describe.restype = ctypes.c_char_p
    print(f"PyTorch {torch.__version__} | {describe().decode()}", file=sys.stderr)


def with_autograd(weights: list, step_size: float, momentum: float):
    """The usual loop: autograd, and torch.optim."""
    first, second, bias = (w.requires_grad_() for w in weights)
    optimizer = torch.optim.SGD(weights, lr=step_size, momentum=momentum)

    def update(x: torch.Tensor, y: torch.Tensor) -> None:
        optimizer.zero_grad(set_to_none=True)
        outputs = torch.baddbmm(bias, torch.bmm(x, first).tanh_(), second)
        loss = torch.nn.functional.cross_entropy(outputs.flatten(0, 1), y.flatten())
        (MODELS * loss).backward()
        optimizer.step()

    return update


def by_hand(weights: list, step_size: float, momentum: float):
    """Gradients derived by hand, and added straight to the velocities."""
    first, second, bias = weights
    velocities = [torch.zeros_like(w) for w in weights]
    targets = torch.eye(bias.shape[-1], dtype=bias.dtype)

    def update(x: torch.Tensor, y: torch.Tensor) -> None:
        units = torch.bmm(x, first).tanh_()
        slopes = torch.baddbmm(bias, units, second).softmax(2).sub_(targets[y])
        slopes /= x.shape[1]
        back = torch.ops.aten.tanh_backward(torch.bmm(slopes, second.mT), units)
        velocities[0].baddbmm_(x.mT, back, beta=momentum)
        velocities[1].baddbmm_(units.mT, slopes, beta=momentum)
        velocities[2].mul_(momentum).add_(slopes.sum(1, keepdim=True))
        for weight, velocity in zip(weights, velocities):
            weight.sub_(velocity, alpha=step_size)

    return update


def initial_weights(d: int, hidden: int, classes: int, dtype: torch.dtype) -> list:
    torch.manual_seed(1)
    shapes = [(d, hidden), (hidden, classes), (1, classes)]
    return [
        (torch.randn(shape, dtype=dtype) / inputs**0.5).repeat(MODELS, 1, 1)
        for shape, inputs in zip(shapes, (d, hidden + 1, hidden + 1))
    ]


def update_seconds(update, x: torch.Tensor, y: torch.Tensor, batch: int, steps: int) -> float:
    start = time.perf_counter()
    for rows in torch.randint(len(y), (steps, 1, batch)).expand(-1, MODELS, -1):
        update(x.index_select(0, rows.flatten()).view(MODELS, batch, -1), y[rows])
    return (time.perf_counter() - start) / steps


def main(path: str, *arguments: str) -> None:
    n, d, hidden, classes, batch = map(int, arguments[:5])
    step_size, momentum = map(float, arguments[5:7])
    check_openblas()
    torch.set_num_threads(1)
    numbers = torch.from_numpy(np.fromfile(path))
    x, y = numbers[: n * d].view(n, d), numbers[n * d :].long()
    for trainer in (with_autograd, by_hand):
        for precision in ("float64", "float32"):
            dtype = getattr(torch, precision)
            update = trainer(initial_weights(d, hidden, classes, dtype), step_size, momentum)
            seconds = update_seconds(update, x.to(dtype), y, batch, int(arguments[7]))
            print(trainer.__name__, precision, seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
