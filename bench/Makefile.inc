BENCHMARKS += bench/array
BENCHMARKS += bench/collectives bench/create bench/lookups bench/passed bench/plan bench/scale \
	bench/traffic
EXTRA_DIST += bench/order_gain.sh bench/order_scale.sh
EXTRA_DIST += bench/show_scale.sh bench/sound.sh bench/watcher.sh bench/water.top
BENCHMARKS += bench/threads
EXTRA_DIST += bench/costs.sh bench/fft.c bench/network.sh bench/programs.sh bench/silicon.in
BENCHMARKS += bench/costs bench/patterns bench/ping
EXTRA_DIST += bench/lend.sh bench/atom.cp2k bench/slab.lammps bench/uneven.c bench/wake.c
EXTRA_DIST += bench/crowded.sh bench/numpy.sh bench/patterns.sh bench/profile.sh
EXTRA_DIST += bench/instructions bench/passed.sh bench/plot bench/simulate.h \
	bench/spawned.sh bench/traffic.sh

bench_collectives_LDADD = $(MPI_LIBS) -lm
bench_costs_LDADD = $(MPI_LIBS) -lpthread
bench_lookups_LDADD = libcore.la
bench_passed_LDADD = $(MPI_LIBS) -ldl
bench_passed_LDFLAGS = -export-dynamic
bench_threads_LDADD = $(MPI_LIBS) -lpthread
bench_ping_LDADD = $(MPI_LIBS)
bench_patterns_LDADD = $(MPI_LIBS)
bench_scale_LDADD = libcore.la
bench_traffic_LDADD = $(MPI_LIBS)

BENCHMARKS += bench/start
bench_start_LDADD =
EXTRA_DIST += bench/start.sh

BENCHMARKS += bench/counts
bench_counts_SOURCES = bench/counts.c bench/counts.h $(queue_sources)
bench_counts_CPPFLAGS = $(AM_CPPFLAGS) -include $(srcdir)/bench/counts.h
