"""Draws the results of bench/run: `chart.py RESULTS.json CHART.svg`."""
import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

PANELS = {"cost": "Time of value and gradient, over that of the function", "megabytes": "Added memory, MB"}
SMALLEST = 0.1


def main(results: Path, chart: Path) -> None:
    rows = json.loads(results.read_text())
    workloads, tools, scales = (list(dict.fromkeys(row[key] for row in rows)) for key in ("workload", "tool", "scale"))
    figure, grid = plt.subplots(len(scales), len(PANELS), squeeze=False, sharey=True, layout="constrained",
                                figsize=(13, len(scales) * (1.5 + 0.4 * len(workloads))))
    for scale, panels in zip(scales, grid):
        for (key, title), panel in zip(PANELS.items(), panels):
            for number, tool in enumerate(tools):
                own = [row for row in rows if (row["tool"], row["scale"]) == (tool, scale)]
                places = [workloads.index(row["workload"]) + 0.8 * (number + 0.5) / len(tools) - 0.4 for row in own]
                panel.barh(places, [max(row[key], SMALLEST) for row in own], 0.8 / len(tools), label=tool,
                           color=f"C{number}", log=True)
            panel.set(title=f"{title}, at scale {scale}", yticks=range(len(workloads)), yticklabels=workloads)
            panel.set_xlim(left=SMALLEST)
            panel.grid(axis="x", alpha=0.3)
        panels[0].axvline(1, color="black", linewidth=1)
    grid[0][0].invert_yaxis()
    figure.legend(*grid[0][0].get_legend_handles_labels(), loc="outside upper center", ncols=len(tools))
    figure.savefig(chart)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
