"""One report over several benchmarks, frozen in editions."""
