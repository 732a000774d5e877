libcore_la_SOURCES += src/report/describe.c src/report/report.c src/report/report.h src/report/write.c \
	src/report/json.c src/report/json.h src/report/profile.c src/report/profile.h \
	src/report/write_profile.c
libcomm_la_SOURCES += src/comm/report.c src/comm/report.h
libcore_la_SOURCES += src/report/hang.c src/report/hang.h

libcore_la_SOURCES += src/report/core_time.c src/report/core_time.h src/report/seen.c \
	src/report/seen.h src/report/seen_balance.c src/report/seen_declared.c src/report/seen_idle.c \
	src/report/seen_queueing.c
