EXTRA_DIST += src/preload/exports.map src/preload/route.map

backend_sources = src/preload/backend/abi.c src/preload/backend/abi.h \
	src/preload/backend/backend.c src/preload/backend/backend.h src/preload/backend/connector.c \
	src/preload/backend/connector.h src/preload/paths.c src/preload/paths.h

# The preload is loaded into shells and scripts too, so it links only libc, and no sanitizer. It is
# the same for every MPI.
lib_LTLIBRARIES += libbindmap-preload.la
libbindmap_preload_la_SOURCES = src/preload/calls.def src/preload/calls.h src/preload/elf.c \
	src/preload/elf.h src/preload/notice.c src/preload/notice.h $(backend_sources) \
	src/preload/shim/imports.c src/preload/shim/imports.h \
	src/preload/shim/affinity.c src/preload/shim/affinity.h src/preload/shim/entries.c \
	src/preload/shim/loader.c src/preload/shim/loader.h src/preload/shim/shim.h \
	src/preload/shim/symbols.c src/preload/shim/symbols.h src/launch/launcher.c \
	src/launch/process.c src/util/error.c src/util/hash.c src/util/settings.c src/util/socket.c
libbindmap_preload_la_SOURCES += src/preload/shim/workers.c src/place/variables.c
libbindmap_preload_la_CPPFLAGS = $(CORE_CPPFLAGS) $(call lib_paths,$(libdir)) \
	-DBM_LIB_TO_BIN='"$(call path_from,$(libdir),$(bindir))"'
libbindmap_preload_la_CFLAGS = $(BM_CFLAGS)
libbindmap_preload_la_LDFLAGS = $(MODULE_FLAGS) -Wl,--version-script=$(srcdir)/src/preload/exports.map

# The back end's module that the preload loads at the first MPI call.
backend_modules += libbindmap-interpose.la
libbindmap_interpose_la_SOURCES = src/preload/cart.c src/preload/elf.c src/preload/handshake.c \
	src/preload/handshake.h src/preload/known_jobs.c src/preload/known_jobs.h src/preload/layers.h \
	src/preload/call_chain.c src/preload/call_chain.h src/preload/notice.c \
	src/preload/presence.c src/preload/presence.h src/preload/route.c src/preload/spawn.c \
	src/preload/start.c src/preload/start.h src/preload/stats.c src/preload/stats.h \
	src/preload/wrappers.c src/preload/idle/lending.c src/preload/idle/lending.h \
	src/preload/idle/yield.c src/preload/idle/yield.h \
	src/preload/profile/awaited.h src/preload/profile/caller.c src/preload/profile/caller.h \
	src/preload/profile/counters.c src/preload/profile/counters.h src/preload/profile/gather.c \
	src/preload/profile/gather.h src/preload/profile/handles.c src/preload/profile/handles.h \
	src/preload/profile/payload.c src/preload/profile/payload.h src/preload/profile/peers.c \
	src/preload/profile/peers.h src/preload/profile/record.c src/preload/profile/recording.c \
	src/preload/profile/recording.h src/preload/profile/requests.c src/preload/profile/requests.h \
	src/preload/profile/save.c src/preload/profile/save.h src/preload/profile/pattern.c \
	src/preload/profile/pattern.h src/preload/profile/timed.c src/preload/profile/timed.h \
	src/preload/profile/unattended.c src/preload/profile/unattended.h
libbindmap_interpose_la_CFLAGS = $(AM_CFLAGS) -fno-plt
libbindmap_interpose_la_LDFLAGS = $(BACKEND_FLAGS) -Wl,--version-script=$(srcdir)/src/preload/route.map
libbindmap_interpose_la_LIBADD = libcomm.la libcore.la
