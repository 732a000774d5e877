# What a site installs beside the libraries: a module file, a CMake package and a task prolog.
moduledir = $(datadir)/modulefiles/bindmap
module_DATA = site/$(VERSION)
cmakedir = $(libdir)/cmake/bindmap
cmake_DATA = site/bindmap-config.cmake site/bindmap-config-version.cmake
slurmdir = $(pkgdatadir)
slurm_SCRIPTS = site/slurm-task-prolog

CLEANFILES += $(module_DATA) $(cmake_DATA) $(slurm_SCRIPTS)
EXTRA_DIST += site/modulefile.in site/bindmap-config.cmake.in site/bindmap-config-version.cmake.in \
	site/slurm-task-prolog.in

# $(call fill_site_file,FOLDER): make the target, which is installed in FOLDER, from its template.
# %NAME% becomes the value of the variable NAME. %to_NAME% becomes the path from FOLDER to the folder
# NAME, by which the file finds that folder after the prefix has been moved.
site_folders = prefix bindir libdir includedir mandir pkgconfigdir
site_values = $(site_folders) moduledir VERSION MPI_NAME MPI_MAJOR MPI_PUBLIC_CFLAGS MPI_LIBS RPATH_LDFLAGS
fill_site_file = $(MKDIR_P) site && $(SED) \
	$(foreach name,$(site_values),-e 's|%$(name)%|$(strip $($(name)))|g') \
	$(foreach name,$(site_folders),-e 's|%to_$(name)%|$(call path_from,$(1),$($(name)))|g') \
	$< >$@.tmp && mv $@.tmp $@

site/$(VERSION): site/modulefile.in Makefile
	$(AM_V_GEN)$(call fill_site_file,$(moduledir))
site/bindmap-config.cmake: site/bindmap-config.cmake.in Makefile
	$(AM_V_GEN)$(call fill_site_file,$(cmakedir))
site/bindmap-config-version.cmake: site/bindmap-config-version.cmake.in Makefile
	$(AM_V_GEN)$(call fill_site_file,$(cmakedir))
site/slurm-task-prolog: site/slurm-task-prolog.in Makefile
	$(AM_V_GEN)$(call fill_site_file,$(slurmdir)) && chmod +x $@
