#!/bin/sh
# Run by `meson install` with the data folder. A missing tool means that nothing here reads its cache.
set -eu

# A package's manager does this on the machine that gets the package.
[ -z "${DESTDIR:-}" ] || exit 0
cd "${MESON_INSTALL_PREFIX:?}"
cd "$1"

refresh() {
    if command -v "$1" >/dev/null; then
        "$@"
    fi
}

refresh glib-compile-schemas glib-2.0/schemas
refresh update-mime-database "$PWD/mime"
refresh update-desktop-database -q applications
# A new cache would hide the icons of programs that are installed later without refreshing it.
[ ! -e icons/hicolor/icon-theme.cache ] || refresh gtk-update-icon-cache -qtf icons/hicolor
