# shellcheck shell=bash
# Shared by the scripts in this folder.

say() { printf '==> %s\n' "$*" >&2; }

# Runs a command as root, through sudo if need be, and says so.
as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    say "sudo $*"
    sudo "$@"
  fi
}

# Installs those of the named Debian packages that are missing.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "this is not Debian: make sure that you have the equivalents of $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  say "installing ${missing[*]}"
  # One broken third-party source must not stop the install.
  as_root apt-get update -qq || say "apt-get update failed; going on with the lists at hand"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_build_packages() {
  need_packages g++ cmake ninja-build ccache pkg-config libcli11-dev libcurl4-openssl-dev libevent-dev \
    libexpat1-dev libfmt-dev libncurses-dev libprotozero-dev libsimdjson-dev libspdlog-dev libsqlite3-dev libssl-dev \
    libsystemd-dev libyaml-dev nlohmann-json3-dev prometheus-cpp-dev
}

# Configures and builds one of the presets in CMakePresets.json.
build_preset() {
  say "building the $1 preset"
  cmake --preset "$1" --log-level=WARNING >/dev/null
  cmake --build --preset "$1" --parallel "$(nproc)"
}
