"""The demo's results as one SVG: latency, where the CPU went, and memory during the surge."""

from collections.abc import Sequence
from html import escape

from bench.demo.redis_surge import CAPACITY_MIB, RedisSurge
from bench.isolation.comparison import Series

WIDTH, HEIGHT = 880, 560
# Blue and orange stay apart for colour-blind readers.
SERVICE, SERVICE_PALE, BATCH = "#1f66ad", "#a6c8e8", "#e8963a"
INK, MUTED, IDLE = "#1f2328", "#59636e", "#e6e9ed"
MARGIN = 24
ROWS_TOP, ROW_HEIGHT, BAR_HEIGHT = 84, 34, 22
LATENCY_LEFT, LATENCY_WIDTH = 220, 220
CPU_LEFT, CPU_WIDTH = 540, 270
TRACE_LEFT, TRACE_TOP, TRACE_WIDTH, TRACE_HEIGHT = 84, 326, 726, 176


def render(results: Sequence[Series], surge: RedisSurge, caption: str) -> str:
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}"'
            ' font-family="Helvetica, Arial, sans-serif" font-size="13" role="img">',
            "<title>Redis beside batch work: latency, CPU use, and a memory surge</title>",
            _box(0, 0, WIDTH, HEIGHT, "#fff"),
            *_latency_panel(results),
            *_cpu_panel(results),
            *_memory_panel(surge),
            _text(MARGIN, HEIGHT - 14, caption, MUTED),
            "</svg>\n",
        ]
    )


def _latency_panel(results: Sequence[Series]) -> list[str]:
    parts = _heading(LATENCY_LEFT, 36, "Redis latency", {"p50": SERVICE, "p99": SERVICE_PALE})
    scale = LATENCY_WIDTH / max(series.p99_ms for series in results)
    for index, series in enumerate(results):
        top = ROWS_TOP + index * ROW_HEIGHT
        parts += [
            _text(LATENCY_LEFT - 12, top + 16, series.label, anchor="end"),
            _box(LATENCY_LEFT, top, series.p99_ms * scale, BAR_HEIGHT, SERVICE_PALE),
            _box(LATENCY_LEFT, top, series.p50_ms * scale, BAR_HEIGHT, SERVICE),
            _text(LATENCY_LEFT + series.p99_ms * scale + 8, top + 16, f"{series.p99_ms:.2f} ms"),
        ]
    return parts


def _cpu_panel(results: Sequence[Series]) -> list[str]:
    parts = _heading(CPU_LEFT, 36, "CPU used", {"service": SERVICE, "batch": BATCH, "idle": IDLE})
    for index, series in enumerate(results):
        top = ROWS_TOP + index * ROW_HEIGHT
        parts += [
            _box(CPU_LEFT, top, CPU_WIDTH, BAR_HEIGHT, IDLE),
            _box(CPU_LEFT, top, CPU_WIDTH * series.utilisation, BAR_HEIGHT, BATCH),
            _box(CPU_LEFT, top, CPU_WIDTH * series.median(lambda run: run.service_cpu), BAR_HEIGHT, SERVICE),
            _text(CPU_LEFT + CPU_WIDTH + 8, top + 16, f"{series.utilisation:.0%}"),
        ]
    return parts


def _memory_panel(surge: RedisSurge) -> list[str]:
    duration = surge.samples[-1].seconds
    bottom = TRACE_TOP + TRACE_HEIGHT

    def x(seconds: float) -> float:
        return TRACE_LEFT + TRACE_WIDTH * seconds / duration

    def y(mib: float) -> float:
        return bottom - TRACE_HEIGHT * mib / CAPACITY_MIB

    def area(heights: Sequence[float], fill: str) -> str:
        edge = (f"{x(sample.seconds):.1f},{y(mib):.1f}" for sample, mib in zip(surge.samples, heights, strict=True))
        corners = f"{x(duration):.1f},{bottom} {x(surge.samples[0].seconds):.1f},{bottom}"
        return f'<polygon points="{" ".join(edge)} {corners}" fill="{fill}"/>'

    title = f"Redis surges in a {CAPACITY_MIB} MiB pool under sublet (kernel OOM kills: {surge.kernel_kills})"
    parts = [
        *_heading(TRACE_LEFT, TRACE_TOP - 48, title, {"redis": SERVICE, "batch": BATCH, "free": IDLE}),
        _box(TRACE_LEFT, TRACE_TOP, TRACE_WIDTH, TRACE_HEIGHT, IDLE),
        area([sample.redis_mib + sample.batch_mib for sample in surge.samples], BATCH),
        area([sample.redis_mib for sample in surge.samples], SERVICE),
    ]
    for mib in (0, CAPACITY_MIB // 2, CAPACITY_MIB):
        parts.append(_text(TRACE_LEFT - 8, y(mib) + 4, f"{mib} MiB", MUTED, anchor="end"))
    for second in range(0, int(duration) + 1, 1 + int(duration) // 10):
        parts.append(_text(x(second), bottom + 17, f"{second} s", MUTED, anchor="middle"))
    gone = next((sample for sample in surge.samples if sample.batch_mib < surge.samples[0].batch_mib / 2), None)
    if gone and surge.batch.agents_reason:
        parts.append(_text(x(gone.seconds) + 8, TRACE_TOP + 36, "← the agent ends the batch job"))
    return parts


def _heading(left: float, baseline: float, title: str, legend: dict[str, str]) -> list[str]:
    parts = [f'<g font-size="15" font-weight="bold">{_text(left, baseline, title)}</g>']
    for index, (label, colour) in enumerate(legend.items()):
        start = left + 78 * index
        parts += [_box(start, baseline + 15, 11, 11, colour), _text(start + 16, baseline + 25, label, MUTED)]
    return parts


def _box(left: float, top: float, width: float, height: float, fill: str) -> str:
    return f'<rect x="{left:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{fill}"/>'


def _text(x: float, y: float, words: str, fill: str = INK, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{fill}" text-anchor="{anchor}">{escape(words)}</text>'
