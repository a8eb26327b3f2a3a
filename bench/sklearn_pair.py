"""Prints the seconds that scikit-learn takes for one twin pair.

Usage: sklearn_pair.py FILE dense|sparse N D LOSS STEP_SIZE EPOCHS. FILE holds
doubles: N + 1 responses, and then the features by rows or, if they are sparse,
their row starts, columns and values. The last row replaces the first in the
twin.
"""

import sys
import time

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import SGDClassifier, SGDRegressor


Features = np.ndarray | csr_matrix


def read_rows(path: str, storage: str, rows: int, d: int) -> tuple[Features, np.ndarray]:
    y, numbers = np.split(np.fromfile(path), [rows])
    if storage == "dense":
        return numbers.reshape(rows, d), y
    starts = numbers[: rows + 1].astype(np.int32)
    columns, values = np.split(numbers[rows + 1 :], 2)
    return csr_matrix((values, columns.astype(np.int32), starts), shape=(rows, d)), y


def pair_seconds(x: Features, y: np.ndarray, loss: str, step: float, epochs: int) -> float:
    n = len(y) - 1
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
    file, kind, count, width, loss_name, step_size, passes = sys.argv[1:]
    table = read_rows(file, kind, int(count) + 1, int(width))
    print(pair_seconds(*table, loss_name, float(step_size), int(passes)))
