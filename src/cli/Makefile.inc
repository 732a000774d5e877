bindmap_SOURCES += src/cli/main.c
