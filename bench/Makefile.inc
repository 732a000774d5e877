BENCHMARKS += bench/plan

BENCHMARKS += bench/collectives
bench_collectives_LDADD = $(MPI_LIBS) -lm
