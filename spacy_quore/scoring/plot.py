"""Pictures of precision-recall curves. This is the only module that needs matplotlib."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from .extraction import Curve


def plot_curves(curves: Mapping[str, Curve], path: Path, *, title: str = "") -> None:
    """Write the named systems' curves to a PNG file, with a dot at each one's best F1."""
    # A bare Figure needs no display and leaves pyplot's global state alone.
    figure = Figure(figsize=(6.4, 4.8), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        (line,) = axes.plot(
            [point.recall for point in curve.points],
            [point.precision for point in curve.points],
            label=f"{name} (F1 {curve.best.f1:.3f}, AUC {curve.auc:.3f})",
        )
        axes.plot(curve.best.recall, curve.best.precision, "o", color=line.get_color())
    axes.set(title=title, xlabel="Recall", ylabel="Precision", xlim=(0, None), ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    if curves:
        axes.legend(fontsize="small")
    figure.savefig(path, format="png", dpi=150)
