libcore_la_SOURCES += src/audit/finding.h src/audit/report.h
libcomm_la_SOURCES += src/comm/report.h
