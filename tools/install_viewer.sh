#!/bin/sh
# install_viewer.sh DATA_FOLDER is run by meson install. The viewer needs Node, so Meson does not
# build it, and installs it only if ./dev viewer has.
set -eu
[ -d "$MESON_BUILD_ROOT/viewer" ] || exit 0
case $1 in
/*) into=${DESTDIR-}$1/sinew ;;
*) into=$MESON_INSTALL_DESTDIR_PREFIX/$1/sinew ;;
esac
mkdir -p "$into"
cp -R "$MESON_BUILD_ROOT/viewer" "$into/"
