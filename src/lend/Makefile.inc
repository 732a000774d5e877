libcore_la_SOURCES += src/lend/board.h src/lend/choose.c src/lend/choose.h src/lend/lender.c \
	src/lend/lender.h src/lend/pins.h src/lend/workers.c src/lend/workers.h
