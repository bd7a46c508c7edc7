"""The benchmarks and the demo. docs/reference/performance.md has the method and the figures."""
