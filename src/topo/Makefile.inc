libcore_la_SOURCES += \
	src/topo/convert.c src/topo/convert.h \
	src/topo/cpulist.c src/topo/cpulist.h \
	src/topo/device.c src/topo/device.h \
	src/topo/device_driver.c \
	src/topo/discover.c src/topo/discover.h \
	src/topo/hierarchy.c \
	src/topo/hwloc_compat.c src/topo/hwloc_compat.h \
	src/topo/kinds.c src/topo/kinds.h \
	src/topo/level.c \
	src/topo/machine.c src/topo/machine.h \
	src/topo/mask.c src/topo/mask.h \
	src/topo/quota.c src/topo/quota.h
