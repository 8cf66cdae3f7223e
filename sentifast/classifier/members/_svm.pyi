import numpy as np

def descend(
    *,
    order: np.ndarray,
    offsets: np.ndarray,
    terms: np.ndarray,
    emphasis: np.ndarray,
    labels: np.ndarray,
    factors: np.ndarray,
    weights: np.ndarray,
    classes: np.ndarray,
    inside_damping: np.ndarray,
    outside_damping: np.ndarray,
    duals: np.ndarray,
    table: np.ndarray,
) -> np.ndarray: ...
