libcore_la_SOURCES += src/topo/device.c src/topo/device.h src/topo/device_driver.c
