libcore_la_SOURCES += src/place/apply.c src/place/near_gpus.c src/place/near_gpus.h src/place/rank_request.c \
	src/place/rank_request.h src/place/divide.c src/place/divide.h src/place/emit.c src/place/emit.h \
	src/place/groups.c src/place/groups.h src/place/memory.c src/place/memory.h src/place/node.c \
	src/place/node.h src/place/plan.c src/place/plan.h src/place/job_cpus.c src/place/variables.c \
	src/place/variables.h src/place/even.c src/place/even.h src/place/other_jobs.c \
	src/place/other_jobs.h

libcore_la_SOURCES += src/place/device/assign.c src/place/device/assign.h src/place/device/match.c \
	src/place/device/match.h src/place/device/network.c src/place/device/network.h \
	src/place/device/query.c src/place/device/query.h src/place/device/view.c src/place/device/view.h

libcore_la_SOURCES += src/place/thread/active.c src/place/thread/binding.c src/place/thread/binding.h \
	src/place/thread/places.c src/place/thread/places.h src/place/thread/threads.c \
	src/place/thread/counts.c src/place/thread/counts.h src/place/thread/interpreter.c \
	src/place/thread/interpreter.h

pkginclude_HEADERS += include/bindmap/devices.h include/bindmap/phase.h include/bindmap/threads.h
libcomm_la_SOURCES += src/comm/phase.c
