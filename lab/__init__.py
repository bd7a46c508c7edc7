"""The fixtures that the tests and the benchmarks share."""
