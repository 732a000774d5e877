# These programs stand for a user's, and so link nothing of bindmap.
check_PROGRAMS += test/site/starter test/site/survivor
test_site_survivor_LDADD = $(MPI_LIBS)
test_site_starter_SOURCES = test/preload/starter.c
test_site_starter_LDADD = $(MPI_LIBS)

SLOW_TESTS += test/site/profile.sh test/site/packages.sh test/site/prolog.sh
EXTRA_DIST += test/site/common.sh test/site/project
