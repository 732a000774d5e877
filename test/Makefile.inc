# Every test speaks TAP: cmocka programs through test/tools/unit, and scripts through test/lib.sh.
TEST_EXTENSIONS = .sh
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_COMPILER = $(top_srcdir)/test/tools/unit
SH_LOG_DRIVER = $(LOG_DRIVER)
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export builddir='$(abs_top_builddir)' srcdir='$(abs_top_srcdir)';

# A test that is long, or needs a large package, is added to SLOW_TESTS in place of TESTS.
SLOW_TESTS =
TESTS += $(SLOW_TESTS)

# Name no folder here that also has compiled files, since make dist would pack those too.
EXTRA_DIST += $(filter %.sh,$(TESTS)) test/lib.sh test/tools test/.clang-tidy \
	$(wildcard $(addprefix $(srcdir)/test/support/*.,def h sh))

# Cancel make's own rule that copies NAME.sh to NAME. Some scripts have a folder of that name.
%: %.sh

.PHONY: list-quick-tests list-slow-tests
list-quick-tests:
	@printf '%s\n' $(filter-out $(SLOW_TESTS),$(TESTS))
list-slow-tests:
	@printf '%s\n' $(SLOW_TESTS)

if !HAVE_CMOCKA
no_cmocka = The tests need cmocka: install the Debian package libcmocka-dev and configure again
$(if $(filter check,$(MAKECMDGOALS)),$(error $(no_cmocka)))
endif
