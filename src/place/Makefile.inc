libcore_la_SOURCES += src/place/active.c src/place/apply.c src/place/device/assign.c src/place/device/assign.h \
	src/place/binding.c src/place/binding.h src/place/card.c src/place/device/own.c \
	src/place/device/own.h src/place/divide.c src/place/divide.h src/place/emit.c src/place/emit.h \
	src/place/device/match.c src/place/device/match.h src/place/node.c src/place/node.h src/place/places.c \
	src/place/places.h src/place/plan.c src/place/plan.h src/place/threads.c src/place/device/view.c \
	src/place/device/view.h

pkginclude_HEADERS += include/bindmap/devices.h include/bindmap/phase.h include/bindmap/threads.h
libcomm_la_SOURCES += src/comm/phase.c
