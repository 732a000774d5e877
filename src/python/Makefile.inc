# The package has the code of libbindmap and libbindmap-mpi in one shared object of its own, so it
# works wherever make or pip installs it.
packagedir = $(libdir)/bindmap/python/bindmap
dist_package_DATA = src/python/bindmap/__init__.py src/python/bindmap/_arrays.py \
	src/python/bindmap/_c.py src/python/bindmap/_devices.py src/python/bindmap/_inter.py \
	src/python/bindmap/_levels.py src/python/bindmap/_load.py src/python/bindmap/_machine.py \
	src/python/bindmap/_map.py src/python/bindmap/_places.py src/python/bindmap/py.typed

package_LTLIBRARIES = libbindmap-python.la
libbindmap_python_la_SOURCES =
libbindmap_python_la_LIBADD = $(JOB_LIBS) libcreate-pmix.la
libbindmap_python_la_LDFLAGS = $(MODULE_FLAGS) -Wl,-Bsymbolic-functions \
	-Wl,--version-script=$(srcdir)/src/python/exports.map
EXTRA_libbindmap_python_la_DEPENDENCIES = src/python/exports.map

EXTRA_DIST += src/python/exports.map pyproject.toml setup.py MANIFEST.in
