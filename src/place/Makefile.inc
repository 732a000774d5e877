libcore_la_SOURCES += src/place/active.c src/place/apply.c src/place/assign.c src/place/assign.h \
	src/place/binding.c src/place/binding.h src/place/card.c src/place/devices.c \
	src/place/devices.h src/place/divide.c src/place/divide.h src/place/emit.c src/place/emit.h \
	src/place/match.c src/place/match.h src/place/node.c src/place/node.h src/place/places.c \
	src/place/places.h src/place/plan.c src/place/plan.h src/place/threads.c src/place/view.c \
	src/place/view.h

pkginclude_HEADERS += include/bindmap/devices.h include/bindmap/phase.h include/bindmap/threads.h
libcomm_la_SOURCES += src/comm/phase.c
