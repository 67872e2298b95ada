# shellcheck shell=bash
# The Debian packages that each job needs. Sourced by the other scripts.

# shellcheck disable=SC2034
{
  build_packages=(
    g++ cmake ninja-build pkg-config libboost-dev libyaml-cpp-dev libeigen3-dev libspdlog-dev libfmt-dev libtbb-dev
    libhwy-dev libcli11-dev nlohmann-json3-dev libxxhash-dev libcsv-dev libcereal-dev zlib1g-dev libutf8proc-dev
    libhowardhinnant-date-dev libfast-float-dev libopenmpi-dev libgraphviz-dev
    libsimdjson-dev node-d3 libzip-dev libexpat1-dev libreadstat-dev libsqlite3-dev libpugixml-dev tao-pegtl-dev
    ccache
  )
  test_packages=(
    libgtest-dev libgmock-dev openmpi-bin chromium clang-19 dpkg-dev file make sqlite3 python3-openpyxl python3-sklearn
    r-cran-haven r-cran-foreign postgresql default-jre-headless patchelf
  )
  # From version 22 on, clang-tidy skips the libraries' headers, which makes it three times as fast.
  lint_packages=(clang-format-19 clang-tidy-22 shellcheck flake8 mypy r-cran-lintr checkstyle git)
}

# Installs those of the packages that are missing, and never removes one.
install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "assay needs the equivalents of these Debian packages: $*" >&2
    return
  fi
  local installed missing=() as_root=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-remove --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# What the report's browser tests and linters need. A Node.js from elsewhere serves too.
install_page_tools() {
  command -v npm >/dev/null || install_missing nodejs npm
  [[ node_modules -nt package.json ]] || npm install --silent >&2
}
