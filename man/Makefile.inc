# The pages take their reference sections from --help and from the headers, so they cannot drift.
man_MANS = man/bindmap.3
if !CROSS_COMPILING
man_MANS += man/bindmap.1
endif
CLEANFILES += man/bindmap.1 man/bindmap.3
EXTRA_DIST += man/bindmap.1.in man/bindmap.3.in man/roff.awk man/help.awk man/headers.awk \
	man/completion.bash

# $(call fill_page,SCRIPT): print the page's template, with the output of the awk script SCRIPT in
# place of the line @REFERENCE@.
fill_page = $(AWK) -v template=$(srcdir)/$@.in -v version=$(VERSION) \
	-f $(srcdir)/man/roff.awk -f $(srcdir)/man/$(1)

man/bindmap.1: man/bindmap.1.in man/roff.awk man/help.awk bindmap
	$(AM_V_GEN)$(MKDIR_P) man && $(call fill_page,help.awk) -v command=./bindmap >$@.tmp && mv $@.tmp $@

man/bindmap.3: man/bindmap.3.in man/roff.awk man/headers.awk $(include_HEADERS) $(pkginclude_HEADERS)
	$(AM_V_GEN)$(MKDIR_P) man && $(call fill_page,headers.awk) $(filter %.h,$^) >$@.tmp && mv $@.tmp $@

completiondir = $(datadir)/bash-completion/completions
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/man/completion.bash '$(DESTDIR)$(completiondir)/bindmap'
uninstall-local:
	rm -f '$(DESTDIR)$(completiondir)/bindmap'
