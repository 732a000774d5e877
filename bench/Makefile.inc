BENCHMARKS += bench/plan

BENCHMARKS += bench/collectives
bench_collectives_LDADD = $(MPI_LIBS) -lm

BENCHMARKS += bench/passed
bench_passed_LDADD = $(MPI_LIBS) -ldl
bench_passed_LDFLAGS = -export-dynamic
EXTRA_DIST += bench/passed.sh
BENCHMARKS += bench/create bench/lookups bench/scale
bench_lookups_LDADD = libcore.la
bench_scale_LDADD = libcore.la
EXTRA_DIST += bench/instructions bench/simulate.h
