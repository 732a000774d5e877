bindmap_main_SOURCES += src/cli/main.c src/cli/cli.h src/cli/message.c src/cli/options.c
bindmap_main_SOURCES += src/cli/job.c src/cli/job.h src/cli/lookout.c src/cli/lookout.h src/cli/place_options.h
bindmap_main_SOURCES += src/cli/selection.c src/cli/selection.h src/cli/measure.c src/cli/measure.h

bindmap_main_SOURCES += src/cli/commands/show.c src/cli/commands/check.c src/cli/commands/plan.c \
	src/cli/commands/run.c src/cli/commands/explain.c src/cli/commands/bench.c \
	src/cli/commands/tune.c

bindmap_main_SOURCES += src/cli/render/output.c src/cli/render/output.h src/cli/render/phrases.c \
	src/cli/render/phrases.h src/cli/render/table.c src/cli/render/strip.c src/cli/render/strip.h \
	src/cli/render/svg.c src/cli/render/boxes.c src/cli/render/boxes.h

bindmap_main_SOURCES += src/cli/watcher/main.c src/cli/watcher/folder.c src/cli/watcher/folder.h \
	src/cli/watcher/timeout.c src/cli/watcher/timeout.h src/cli/watcher/watcher.h \
	src/cli/detach.c src/cli/detach.h src/cli/read/part.c src/cli/read/part.h src/cli/read/join.c \
	src/cli/read/join.h src/cli/read/source_line.c src/cli/read/source_line.h \
	src/cli/render/waits.c src/cli/render/waits.h

bindmap_main_SOURCES += src/cli/read/load.c src/cli/read/load.h src/cli/read/document.c \
	src/cli/read/document.h src/cli/read/machine.c src/cli/read/scan.c src/cli/read/scan.h

bindmap_main_SOURCES += src/cli/commands/order.c src/cli/profile_order.c src/cli/profile_order.h src/cli/scotch.h \
	src/cli/read/input.c src/cli/read/input.h src/cli/read/profile.c src/cli/read/profile.h \
	src/cli/read/order.c src/cli/read/order.h src/cli/read/traffic.c src/cli/read/traffic.h \
	src/cli/render/canvas.c src/cli/render/canvas.h src/cli/render/matrix.c \
	src/cli/render/matrix.h src/cli/render/order.c src/cli/render/order.h src/cli/render/profile.c
bindmap_main_SOURCES += src/cli/render/suggest.c src/cli/render/suggest.h
bindmap_main_SOURCES += src/cli/order_nodes.c src/cli/order_nodes.h src/cli/read/allocation.c \
	src/cli/read/allocation.h src/cli/read/hostfile.c src/cli/read/hostfile.h \
	src/cli/read/monitoring.c src/cli/read/monitoring.h
if SCOTCH
bindmap_main_SOURCES += src/cli/scotch.c
bindmap_main_CPPFLAGS += $(SCOTCH_CFLAGS)
bindmap_main_LDADD += $(SCOTCH_LIBS)
else
bindmap_main_SOURCES += src/cli/scotch_missing.c
endif

bindmap_main_SOURCES += src/cli/group/improve.c src/cli/group/improve.h src/cli/group/pack.c \
	src/cli/group/pack.h src/cli/group/pairs.c src/cli/group/pairs.h
bindmap_main_SOURCES += src/cli/render/answer/actions.c src/cli/render/answer/actions.h \
	src/cli/render/answer/run.c src/cli/render/answer/run.h src/cli/render/answer/shares.c \
	src/cli/render/answer/shares.h src/cli/render/answer/traffic.c src/cli/render/answer/traffic.h \
	src/cli/render/time_chart.c src/cli/render/time_chart.h
bindmap_main_SOURCES += src/cli/commands/top.c src/cli/render/top.c src/cli/render/top.h \
	src/cli/top/fold.c src/cli/top/fold.h src/cli/top/screen.c src/cli/top/screen.h \
	src/cli/top/terminal.c src/cli/top/terminal.h
