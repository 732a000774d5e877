bindmap_SOURCES += src/cli/main.c src/cli/cli.h src/cli/message.c src/cli/options.c \
	src/cli/job.c src/cli/job.h src/cli/show.c src/cli/check.c
bindmap_SOURCES += src/cli/output.c src/cli/output.h src/cli/words.c src/cli/words.h \
	src/cli/table.c src/cli/strip.c src/cli/strip.h src/cli/svg.c src/cli/boxes.c src/cli/boxes.h
bindmap_SOURCES += src/cli/load.c src/cli/load.h src/cli/document.c src/cli/document.h \
	src/cli/machine.c src/cli/scan.c src/cli/scan.h
bindmap_LDFLAGS = -no-pie -Wl,--unresolved-symbols=ignore-all
bindmap_SOURCES += src/cli/run.c
bindmap_SOURCES += src/cli/explain.c src/cli/bench.c src/cli/tune.c src/cli/selection.c \
	src/cli/selection.h src/cli/trial.c src/cli/trial.h
