libcore_la_SOURCES += src/audit/audit.c src/audit/audit.h src/audit/finding.c src/audit/finding.h \
	src/audit/node_usage.c src/audit/node_usage.h src/audit/domains.c src/audit/domains.h src/audit/fix.c \
	src/audit/threads.c src/audit/text.c src/audit/text.h src/audit/check.c src/audit/check.h

# The checks.
libcore_la_SOURCES += src/audit/counts.c src/audit/gpus.c src/audit/numa.c src/audit/sharing.c \
	src/audit/spread.c src/audit/stacking.c
