"""Time the bundled pipes and their peers. docs/performance.md gives the method.

Run `python -m spacy project run fetch` and `pip install ".[benchmark]"` first.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
from timing import comparison, fresh, library
from timing.setting import DOWNLOADS, Row, Setting, available_cores
from wasabi import MarkdownRenderer

from spacy_quore.cli.pipelines import use_gpu

RESULTS = Path(__file__).parent / "results"
ON_ANY_DEVICE = [
    comparison.compare,
    library.pipe,
    library.latency,
    library.queries,
    library.scaling,
    library.independence,
]
ON_THE_CPU = [fresh.startup, fresh.command, fresh.memory]
SLOW = [fresh.flat_memory, fresh.workers]
PARTS = {part.__name__: part for part in ON_ANY_DEVICE + ON_THE_CPU + SLOW}


def main() -> None:
    options = parse_options()
    setting = Setting(available_cores(), options.quick, options.gpu_id)
    comparison.quieten()
    torch.set_num_threads(setting.cores)
    use_gpu(setting.gpu_id)
    results: dict[str, Any] = {"setting": setting.describe()}
    show("Setting", [{"name": name, "value": value} for name, value in results["setting"].items()])
    if options.only and options.output.exists():
        earlier = json.loads(options.output.read_text(encoding="utf-8"))
        results = earlier if earlier.get("setting") == results["setting"] else results
    usual = ON_ANY_DEVICE + ([] if setting.on_gpu else ON_THE_CPU)
    for part in [PARTS[name] for name in options.only] or usual:
        start = time.perf_counter()
        rows = [{name: rounded(value) for name, value in row.items()} for row in part(setting)]
        show(f"{part.__name__}: {part.__doc__}", rows)
        print(f"({part.__name__} took {time.perf_counter() - start:.0f} s)", file=sys.stderr)
        results[part.__name__] = rows
        options.output.write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small trial, too noisy to quote")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=PARTS,
        default=[],
        metavar="PART",
        help=f"from: {', '.join(PARTS)}. The last {len(SLOW)} are slow, and run only when named",
    )
    parser.add_argument("--gpu-id", type=int, default=-1, help="by default the CPU")
    parser.add_argument("--output", type=Path, help="by default benchmarks/results/speed.json")
    options = parser.parse_args()
    on_gpu = options.gpu_id >= 0
    if on_gpu and (names := [name for name in options.only if PARTS[name] not in ON_ANY_DEVICE]):
        parser.error(f"These parts run only on the CPU: {', '.join(names)}.")
    if on_gpu and options.gpu_id >= torch.cuda.device_count():
        parser.error(f"torch sees no GPU {options.gpu_id}.")
    if not DOWNLOADS.is_dir():
        parser.error("The texts are missing. Run `python -m spacy project run fetch`.")
    default = RESULTS / f"speed{'-gpu' * on_gpu}{'-quick' * options.quick}.json"
    options.output = options.output or default
    if not options.output.parent.is_dir():
        parser.error(f"The folder {options.output.parent} does not exist.")
    return options


def rounded(value: Any) -> Any:
    """To three figures, and from 100 up to a whole number."""
    if not isinstance(value, float):
        return value
    return round(value) if value >= 100 else float(f"{value:.3g}")


def show(title: str, rows: list[Row]) -> None:
    markdown = MarkdownRenderer()
    aligns: Any = ["r" if isinstance(value, int | float) else "l" for value in rows[0].values()]
    cells = [[str(value) for value in row.values()] for row in rows]
    print(f"## {title}\n\n{markdown.table(cells, list(rows[0]), aligns)}\n", flush=True)


if __name__ == "__main__":
    main()
