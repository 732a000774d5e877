# bindmap is a small executable that links only libc. For anything but a plain `bindmap run`, it
# executes bindmap-main.
bin_PROGRAMS = bindmap
bindmap_SOURCES = src/cli/start/quick_start.c src/preload/enable.c src/preload/paths.c \
	src/util/error.c src/util/settings.c
bindmap_CPPFLAGS = $(CORE_CPPFLAGS) $(call lib_paths,$(bindir)) -DBM_MAIN_DIR='"$(pkglibexecdir)"' \
	-DBM_BIN_TO_MAIN='"$(call path_from,$(bindir),$(pkglibexecdir))"'
bindmap_LDADD =
EXTRA_bindmap_DEPENDENCIES = $(pkglibexec_PROGRAMS)

# src/cli/live.h says how the next two programs and the back end's command module fit together.
# bindmap-main takes from libcomm only the choice of algorithms, which needs no MPI.
pkglibexec_PROGRAMS = bindmap-main bindmap-mpi
bindmap_main_SOURCES = src/cli/start/without_mpi.c
bindmap_main_LDADD = libcli.la libcomm.la libcore.la

bindmap_mpi_SOURCES = src/cli/start/with_mpi.c src/cli/message.c $(backend_sources) \
	src/launch/launcher.c src/launch/process.c src/util/error.c src/util/hash.c \
	src/util/settings.c
bindmap_mpi_CPPFLAGS = $(CORE_CPPFLAGS) $(call lib_paths,$(pkglibexecdir))
bindmap_mpi_LDADD =

backend_modules += libbindmap-command.la libbindmap-default-mpi.la
libbindmap_command_la_SOURCES = src/cli/mpi/module.c src/cli/mpi/bench.c src/cli/mpi/tune.c \
	src/cli/mpi/measure.c src/cli/mpi/measure.h
libbindmap_command_la_LIBADD = libcli.la libcomm.la libcore.la
libbindmap_command_la_LDFLAGS = $(BACKEND_FLAGS) -Wl,--version-script=$(srcdir)/src/cli/mpi/exports.map
EXTRA_DIST += src/cli/mpi/exports.map

libbindmap_default_mpi_la_SOURCES = src/cli/mpi/default_mpi.c
libbindmap_default_mpi_la_LIBADD = $(MPI_LIBS)
libbindmap_default_mpi_la_LDFLAGS = $(BACKEND_FLAGS)

# All of the command that needs no MPI.
noinst_LTLIBRARIES += libcli.la
libcli_la_CPPFLAGS = $(CORE_CPPFLAGS) $(JANSSON_CFLAGS) $(call lib_paths,$(pkglibexecdir))
libcli_la_LIBADD = $(JANSSON_LIBS) -lm
libcli_la_SOURCES = $(backend_sources) src/preload/enable.c src/preload/enable.h \
	src/preload/notice.c src/preload/variables.h
libcli_la_SOURCES += src/cli/main.c src/cli/cli.h src/cli/message.c src/cli/options.c
libcli_la_SOURCES += src/cli/job.c src/cli/job.h src/cli/lookout.c src/cli/lookout.h src/cli/place_options.h
libcli_la_SOURCES += src/cli/selection.c src/cli/selection.h src/cli/live.h src/cli/restart.c

libcli_la_SOURCES += src/cli/commands/show.c src/cli/commands/check.c src/cli/commands/plan.c \
	src/cli/commands/run.c src/cli/commands/explain.c

libcli_la_SOURCES += src/cli/render/output.c src/cli/render/output.h src/cli/render/phrases.c \
	src/cli/render/phrases.h src/cli/render/table.c src/cli/render/strip.c src/cli/render/strip.h \
	src/cli/render/svg.c src/cli/render/boxes.c src/cli/render/boxes.h

libcli_la_SOURCES += src/cli/watcher/main.c src/cli/watcher/folder.c src/cli/watcher/folder.h \
	src/cli/watcher/timeout.c src/cli/watcher/timeout.h src/cli/watcher/watcher.h \
	src/cli/detach.c src/cli/detach.h src/cli/read/part.c src/cli/read/part.h src/cli/read/join.c \
	src/cli/read/join.h src/cli/read/source_line.c src/cli/read/source_line.h \
	src/cli/render/waits.c src/cli/render/waits.h

libcli_la_SOURCES += src/cli/read/load.c src/cli/read/load.h src/cli/read/document.c \
	src/cli/read/document.h src/cli/read/machine.c src/cli/read/scan.c src/cli/read/scan.h

libcli_la_SOURCES += src/cli/commands/order.c src/cli/profile_order.c src/cli/profile_order.h src/cli/scotch.h \
	src/cli/read/input.c src/cli/read/input.h src/cli/read/profile.c src/cli/read/profile.h \
	src/cli/read/order.c src/cli/read/order.h src/cli/read/traffic.c src/cli/read/traffic.h \
	src/cli/render/canvas.c src/cli/render/canvas.h src/cli/render/matrix.c \
	src/cli/render/matrix.h src/cli/render/order.c src/cli/render/order.h src/cli/render/profile.c
libcli_la_SOURCES += src/cli/render/suggest.c src/cli/render/suggest.h
libcli_la_SOURCES += src/cli/order_nodes.c src/cli/order_nodes.h src/cli/read/allocation.c \
	src/cli/read/allocation.h src/cli/read/hostfile.c src/cli/read/hostfile.h \
	src/cli/read/monitoring.c src/cli/read/monitoring.h
if SCOTCH
libcli_la_SOURCES += src/cli/scotch.c
libcli_la_CPPFLAGS += $(SCOTCH_CFLAGS)
libcli_la_LIBADD += $(SCOTCH_LIBS)
else
libcli_la_SOURCES += src/cli/scotch_missing.c
endif

libcli_la_SOURCES += src/cli/group/improve.c src/cli/group/improve.h src/cli/group/pack.c \
	src/cli/group/pack.h src/cli/group/pairs.c src/cli/group/pairs.h
libcli_la_SOURCES += src/cli/render/answer/actions.c src/cli/render/answer/actions.h \
	src/cli/render/answer/run.c src/cli/render/answer/run.h src/cli/render/answer/shares.c \
	src/cli/render/answer/shares.h src/cli/render/answer/traffic.c src/cli/render/answer/traffic.h \
	src/cli/render/time_chart.c src/cli/render/time_chart.h
libcli_la_SOURCES += src/cli/commands/top.c src/cli/render/top.c src/cli/render/top.h \
	src/cli/top/fold.c src/cli/top/fold.h src/cli/top/screen.c src/cli/top/screen.h \
	src/cli/top/terminal.c src/cli/top/terminal.h
