bindmap_SOURCES += src/cli/main.c src/cli/cli.h src/cli/message.c src/cli/options.c \
	src/cli/job.c src/cli/job.h src/cli/load.h src/cli/output.h
bindmap_LDFLAGS = -no-pie -Wl,--unresolved-symbols=ignore-all
bindmap_SOURCES += src/cli/run.c
