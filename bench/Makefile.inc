BENCHMARKS += bench/plan
