bindmap_SOURCES += src/cli/main.c src/cli/cli.h src/cli/message.c src/cli/options.c \
	src/cli/job.c src/cli/job.h src/cli/load.h src/cli/output.h
bindmap_LDFLAGS = -no-pie -Wl,--unresolved-symbols=ignore-all
bindmap_SOURCES += src/cli/run.c
bindmap_SOURCES += src/cli/explain.c src/cli/bench.c src/cli/tune.c src/cli/selection.c \
	src/cli/selection.h src/cli/trial.c src/cli/trial.h
