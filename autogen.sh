#!/bin/sh
# Generate ./configure in a git clone. A release tarball has it already.
set -eu
cd "$(dirname "$0")"
for need in autoreconf:autoconf automake:automake libtoolize:libtool pkg-config:pkg-config; do
    if ! command -v "${need%:*}" >/dev/null; then
        echo "autogen.sh: ${need%:*} was not found: install the Debian package ${need#*:}" >&2
        exit 1
    fi
done
exec autoreconf --install
