#!/usr/bin/env bash
# Packs a binary with its libraries, fonts and licences: as a bundle, and as an npm package that also has the SDK.
set -euo pipefail
cd "$(dirname "$0")/.."

BINARY=${1:-target/release/tine}
PACKAGE=dist/package
BUNDLE=$PACKAGE/bundle
# These must match the loader, so they come from the machine that runs the bundle.
GLIBC='/(ld-linux[^/]*|lib(c|dl|m|pthread|resolv|rt))\.so'

copy_licence() {
  local real package
  real=$(realpath "$1")
  package=$({ dpkg-query --search "$real" || dpkg-query --search "${real#/usr}"; } 2>/dev/null | cut -d : -f 1)
  cp --dereference "/usr/share/doc/$package/copyright" "$BUNDLE/licenses/$package.txt"
  dpkg-query --show --showformat '${source:Package} ${source:Version}\n' "$package" >>"$BUNDLE/licenses/debian-sources.txt"
}

copy_crate_licences() {
  cargo metadata --locked --format-version 1 --filter-platform "$(rustc --print host-tuple)" | python3 -c '
import json, pathlib, re, sys
for crate in filter(lambda crate: crate["source"], json.load(sys.stdin)["packages"]):
    print("=" * 8, *(crate[key] for key in ("name", "version", "license", "repository")))
    for file in sorted(pathlib.Path(crate["manifest_path"]).parent.iterdir()):
        if file.is_file() and re.match("licen[cs]e|copying|notice", file.name, re.I):
            print(file.read_text(errors="replace"))' >"$BUNDLE/licenses/rust-crates.txt"
}

rm -rf dist
mkdir -p "$BUNDLE"/{bin,lib,licenses,share/fonts}
strip -o "$BUNDLE/bin/tine" "$BINARY"
for library in $(ldd "$BINARY" | grep -o '/[^ ]*' | grep -Ev "$GLIBC"); do
  cp --dereference "$library" "$BUNDLE/lib/"
  copy_licence "$library"
done
# Unlike a run path, this kind also serves the libraries' own dependencies.
patchelf --force-rpath --set-rpath '$ORIGIN/../lib' "$BUNDLE/bin/tine"

for font in $(dpkg-query --listfiles fonts-dejavu-core fonts-liberation | grep '\.ttf$'); do
  cp --dereference "$font" "$BUNDLE/share/fonts/"
  copy_licence "$font"
done
cp scripts/fonts.conf "$BUNDLE/share/fonts/"
cp --recursive --dereference /usr/share/common-licenses "$BUNDLE/licenses/"
sort --unique --output "$BUNDLE/licenses/debian-sources.txt"{,}
copy_crate_licences

name="tine-$("$BUNDLE/bin/tine" --version | cut -d ' ' -f 2)-linux-x64"
tar --create --gzip --file "dist/$name.tar.gz" --directory "$PACKAGE" --owner 0 --group 0 --transform "s/^bundle/$name/" bundle

cp --recursive protocol/sdk/{dist,package.json} README.md "$PACKAGE/"
(
  cd "$PACKAGE"
  npm pkg set bin.tine=bundle/bin/tine 'files[]=bundle' 'os[]=linux' 'cpu[]=x64' 'libc[]=glibc'
  npm pack --silent --pack-destination ..
)
