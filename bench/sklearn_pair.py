"""Baseline (b): prints the seconds that scikit-learn takes for one twin pair.

Usage: sklearn_pair.py FILE N D LOSS STEP_SIZE EPOCHS. FILE holds doubles:
(N + 1) x D features by rows, then N + 1 responses. The last row replaces the
first in the twin.
"""

import sys
import time

import numpy as np
from sklearn.linear_model import SGDClassifier, SGDRegressor


def pair_seconds(path: str, n: int, d: int, loss: str, step: float, epochs: int) -> float:
    numbers = np.fromfile(path)
    x = numbers[: (n + 1) * d].reshape(n + 1, d)
    y = numbers[(n + 1) * d :]
    datasets = [(x[rows], y[rows]) for rows in (np.arange(n), np.r_[n, 1:n])]
    estimator, name = {
        "logistic": (SGDClassifier, "log_loss"),
        "squared": (SGDRegressor, "squared_error"),
    }[loss]
    model = estimator(
        loss=name,
        penalty=None,
        fit_intercept=False,
        learning_rate="constant",
        eta0=step,
        max_iter=epochs,
        tol=None,
        random_state=1,
    )

    def fit_both() -> float:
        start = time.perf_counter()
        for features, response in datasets:
            model.fit(features, response)
        return time.perf_counter() - start

    return min(fit_both() for _ in range(10))


if __name__ == "__main__":
    file, rows, columns, loss_name, step_size, passes = sys.argv[1:]
    print(pair_seconds(file, int(rows), int(columns), loss_name, float(step_size), int(passes)))
