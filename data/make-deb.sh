#!/usr/bin/env bash
# make-deb.sh BUILD-FOLDER: packs what `meson install` gives into a .deb in that folder, and prints its path.
set -euo pipefail
umask 022

source=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/tracelane

meson install -C "$build" --no-rebuild --quiet --destdir "$tree" >&2
strip --remove-section=.comment "$tree"/usr/bin/*
version=$("$tree/usr/bin/tracelane" --version | cut -d ' ' -f 2)

manual=$tree/usr/share/doc/tracelane
install -Dm644 "$source/LICENSE" "$manual/copyright"
cp -r --no-preserve=mode "$source/docs" "$manual"
[[ ! -f $source/README.md ]] || install -m644 "$source/README.md" "$manual"
gzip -9n "$tree/usr/share/man/man1/tracelane.1"
rm "$tree/usr/share/man/man1/tracelane-gui.1"
ln -s tracelane.1.gz "$tree/usr/share/man/man1/tracelane-gui.1.gz"

# dpkg-shlibdeps insists on a source package around it.
touch "$work/debian/control"
mkdir "$tree/DEBIAN"
libraries=$(cd "$work" && dpkg-shlibdeps -O "$tree"/usr/bin/*)

# No scripts are needed: the triggers of these packages refresh the caches of schemas, icons and types.
cat >"$tree/DEBIAN/control" <<END
Package: tracelane
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-The Tracelane authors}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk --apparent-size "$tree/usr" | cut -f 1)
Depends: ${libraries#shlibs:Depends=}, dconf-gsettings-backend | gsettings-backend, adwaita-icon-theme, librsvg2-common, shared-mime-info
Recommends: libdebuginfod1 | libdebuginfod1t64
Suggests: linux-perf, lttng-tools
Section: devel
Priority: optional
Description: timeline viewer for perf, ftrace, CTF, Chrome and VPP traces
 Tracelane shows CPEL files, VPP event logs, Chrome JSON, CTF traces from LTTng
 and recordings from perf and trace-cmd on one timeline, with search, statistics
 and flame graphs. Its commands summarise, draw and convert traces without a
 display.
END
(cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

package=$build/tracelane_${version}_$(dpkg --print-architecture).deb
dpkg-deb --root-owner-group --build "$tree" "$package" >&2
echo "$package"
