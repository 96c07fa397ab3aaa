# shellcheck shell=bash
# The system packages that `run` and `test` need on Linux, by their Debian names. Source it.

BUILD_PACKAGES=(gcc g++ libc6-dev)
RENDER_PACKAGES=(mesa-vulkan-drivers libvulkan1)
WINDOW_PACKAGES=(libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2 libx11-xcb1 fonts-noto-cjk)
TEST_PACKAGES=(xvfb xauth xdotool x11-xkb-utils openbox libegl1 libgl1 libgl1-mesa-dri shellcheck ffmpeg)
WASM_TARGET=wasm32-unknown-unknown

require_rust() {
    PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
    command -v cargo >/dev/null && return
    echo "marchpad is built with Rust 1.100 or later. Install it from https://rustup.rs and run this again." >&2
    return 1
}

# Installs those of the named packages that are missing. If that fails, lists them and continues.
install_packages() {
    [[ $(uname) == Linux ]] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt here. If marchpad does not start, install your system's packages for: $*" >&2
        return
    fi
    local package missing=() sudo_command=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *" installed"* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing: ${missing[*]}" >&2
    ((EUID == 0)) || sudo_command=(sudo)
    "${sudo_command[@]}" apt-get update -qq >&2 || true
    "${sudo_command[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 ||
        echo "These could not be installed, and marchpad may need them: ${missing[*]}" >&2
}

# File dialogs need a desktop portal that implements FileChooser, or zenity.
install_file_dialogs() {
    [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]] || return 0
    command -v zenity >/dev/null && return
    if [[ -n ${DBUS_SESSION_BUS_ADDRESS:-} ]] && grep -qs FileChooser /usr/share/xdg-desktop-portal/portals/*.portal; then
        return
    fi
    install_packages zenity
}

install_run_dependencies() {
    require_rust &&
        install_packages "${BUILD_PACKAGES[@]}" "${RENDER_PACKAGES[@]}" "${WINDOW_PACKAGES[@]}" &&
        install_file_dialogs
}

# Installs the locked packages of tests/tint, which validates exports with Chromium's WGSL compiler.
install_tint() {
    local directory version
    directory=$(dirname "${BASH_SOURCE[0]}")/../tests/tint
    version=$(node --print 'parseInt(process.versions.node)' 2>/dev/null) || version=0
    if ((version < 26)); then
        echo "The tests need Node.js 26 or later. Install it from https://nodejs.org and run this again." >&2
        return 1
    fi
    [[ $directory/node_modules/.package-lock.json -nt $directory/package-lock.json ]] ||
        npm ci --ignore-scripts --no-audit --no-fund --prefix "$directory" >&2
}

# Installs the standard library for the browser, unless the toolchain has it.
install_wasm_target() {
    [[ -d $(rustc --print target-libdir --target "$WASM_TARGET") ]] && return
    rustup target add "$WASM_TARGET" >&2 && return
    echo "The tests need Rust's $WASM_TARGET target. Install it and run this again." >&2
    return 1
}

install_test_dependencies() {
    require_rust && install_wasm_target && install_tint &&
        install_packages "${BUILD_PACKAGES[@]}" "${RENDER_PACKAGES[@]}" "${WINDOW_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
}
