libcore_la_SOURCES += src/audit/finding.h src/audit/report.h
libcore_la_SOURCES += src/util/file.c src/util/file.h
libcomm_la_SOURCES += src/comm/report.h
