"""Confidence intervals and significance tests for success rates."""

from math import exp, lgamma, sqrt

_Z = 1.959964


def compute_interval(successes: int, total: int) -> list[float]:
    """Return the 95% Wilson score interval of a success rate."""
    if not total:
        return [0.0, 1.0]
    middle = (successes + _Z**2 / 2) / (total + _Z**2)
    half = _Z * sqrt(successes * (total - successes) / total + _Z**2 / 4) / (total + _Z**2)
    return [round(max(middle - half, 0), 4), round(min(middle + half, 1), 4)]


def summarise_rate(successes: int, total: int) -> dict[str, object]:
    rate = round(successes / total, 4) if total else None
    return {"runs": total, "succeeded": successes, "success_rate": rate, "interval": compute_interval(successes, total)}


def compute_p_value(successes: int, total: int, other_successes: int, other_total: int) -> float:
    """Return the chance of so few successes if both sides were equally good (Fisher's exact test, one-sided)."""
    together = successes + other_successes
    ways = _log_choose(total + other_total, together)
    counts = range(max(together - other_total, 0), successes + 1)
    return min(sum(exp(_log_choose(total, n) + _log_choose(other_total, together - n) - ways) for n in counts), 1.0)


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
