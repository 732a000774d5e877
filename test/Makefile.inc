# Every test speaks TAP: cmocka programs through test/tools/unit, and scripts through test/lib.sh.
TEST_EXTENSIONS = .sh
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_COMPILER = $(top_srcdir)/test/tools/unit
SH_LOG_DRIVER = $(LOG_DRIVER)
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export builddir='$(abs_top_builddir)' srcdir='$(abs_top_srcdir)';

EXTRA_DIST += test/lib.sh test/support test/tools test/.clang-tidy

.PHONY: list-tests
list-tests:
	@printf '%s\n' $(TESTS)

if !HAVE_CMOCKA
no_cmocka = The tests need cmocka: install the Debian package libcmocka-dev and configure again
$(if $(filter check,$(MAKECMDGOALS)),$(error $(no_cmocka)))
endif
