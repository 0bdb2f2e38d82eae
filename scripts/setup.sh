#!/usr/bin/env bash
# Installs what is missing of the system packages, Rust, Node, the npm packages and the clients that the tests use.
# Arguments are further packages.
set -euo pipefail
cd "$(dirname "$0")/.."

RUST_VERSION=1.95.0
NODE_VERSION=22.12.0
PACKAGES=(
  build-essential ca-certificates curl fonts-dejavu-core fonts-liberation libfontconfig1-dev poppler-utils
  libjavascriptcoregtk-4.1-dev openssl pkg-config python3 python3-django python3-pip xz-utils "$@"
)

is_at_least() { [ "$(printf '%s\n' "$2" "$1" | sort -V | head -n 1)" = "$2" ]; }

install_packages() {
  local missing=() elevate=()
  for package in "${PACKAGES[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || elevate=(sudo)
  "${elevate[@]}" apt-get update
  "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}"
}

install_rust() {
  is_at_least "$(rustc --version 2>/dev/null | cut -d ' ' -f 2)" "$RUST_VERSION" && return
  command -v rustup >/dev/null || curl --proto '=https' -fsSL https://sh.rustup.rs | sh -s -- -y --default-toolchain none
  rustup toolchain install "$RUST_VERSION" --profile minimal --component clippy,rustfmt
  rustup override set "$RUST_VERSION"
}

install_node() {
  is_at_least "$(node --version 2>/dev/null | tr -d v)" 20.19.0 && return
  mkdir -p .tools/node
  curl --proto '=https' -fsSL "https://nodejs.org/dist/v$NODE_VERSION/node-v$NODE_VERSION-linux-x64.tar.xz" |
    tar -xJ -C .tools/node --strip-components 1
}

if ! command -v dpkg-query >/dev/null; then
  echo "This script knows Debian and Ubuntu. Elsewhere, install the equivalents of: ${PACKAGES[*]}" >&2
  exit 1
fi
install_packages
install_rust
install_node
[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --ignore-scripts --no-audit --no-fund
[ tests/clients/node_modules/.package-lock.json -nt tests/clients/package-lock.json ] ||
  npm ci --prefix tests/clients --ignore-scripts --no-audit --no-fund --no-bin-links
[ .tools/python/playwright -nt tests/clients/requirements.txt ] ||
  python3 -m pip install --quiet --upgrade --target .tools/python --requirement tests/clients/requirements.txt
