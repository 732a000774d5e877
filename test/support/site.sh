# shellcheck shell=bash disable=SC2154
# Helpers for tests of an installation that has several back ends. The variable
# BINDMAP_TEST_OTHER_BUILDS lists the build folders of the other ones; scripts/test sets it.
unset MAKEFLAGS MFLAGS MAKELEVEL
read -ra other_builds <<<"${BINDMAP_TEST_OTHER_BUILDS:-}"

# install_from BUILD TARGET: make the target, and install under $scratch/root. All builds have the
# same prefix.
install_from() { make -s -C "$1" "$2" DESTDIR="$scratch/root"; }
