"""The benchmarks and the demo. docs/performance.md has the method and the figures."""
