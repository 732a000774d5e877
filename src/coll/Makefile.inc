libcomm_la_SOURCES += src/coll/coll.h src/coll/rules.h src/coll/select.h src/coll/tree.h
libcomm_la_SOURCES += src/coll/rules.c
