libcore_la_SOURCES += src/audit/report.c src/audit/report.h src/audit/write.c \
	src/audit/finding.c src/audit/finding.h src/audit/survey.c src/audit/survey.h \
	src/audit/check.c src/audit/check.h src/audit/sharing.c src/audit/spread.c src/audit/fix.c \
	src/audit/text.c src/audit/text.h
libcomm_la_SOURCES += src/comm/report.c src/comm/report.h
