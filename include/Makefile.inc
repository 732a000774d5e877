include_HEADERS += include/bindmap.h include/bindmap_mpi.h
pkginclude_HEADERS += include/bindmap/array.h include/bindmap/inter.h include/bindmap/machine.h
