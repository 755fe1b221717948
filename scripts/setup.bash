# Sourced by the other scripts: finds the checkout and cargo, and installs missing Debian packages.

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
target_dir=${CARGO_TARGET_DIR:-$root/target}

# The program loads these at run time, so a missing one shows only when the window opens.
runtime_packages=(
    libgl1 libegl1 libglx-mesa0 libegl-mesa0 libgl1-mesa-dri
    libx11-6 libx11-xcb1 libxcb1 libxcursor1 libxi6 libxrender1
    libwayland-client0 libwayland-egl1 libxkbcommon0 libxkbcommon-x11-0
    libfontconfig1 libdbus-1-3
)

require_cargo() {
    command -v cargo >/dev/null && return
    # rustup's folder is on PATH only in shells started after it was installed.
    PATH=${CARGO_HOME:-${HOME:-}/.cargo}/bin:$PATH
    command -v cargo >/dev/null && return
    echo "error: cargo was not found. Install Rust 1.95 or later (https://rustup.rs), then run this again." >&2
    exit 1
}

# Installs those of the given packages that are missing. Does nothing on a system without apt.
install_packages() {
    command -v dpkg-query >/dev/null && command -v apt-get >/dev/null || return 0
    local package missing=() as_root=(env) architecture
    architecture=$(dpkg --print-architecture)
    for package; do
        # A library of another architecture (i386 beside amd64) has the same name, and is of no use.
        dpkg-query --show --showformat='${db:Status-Status} ${Architecture}\n' "$package" 2>/dev/null |
            grep -Ex "installed ($architecture|all)" >/dev/null || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing system packages: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo env)
    # Standard input and output belong to the program that runs next.
    {
        # One unreachable source fails the update, though the others may hold all that is needed.
        "${as_root[@]}" apt-get update -qq || true
        "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" ||
            echo "warning: going on without them. To install them, run as root: apt-get install ${missing[*]}"
    } </dev/null >&2
}

# Gets ready to build and run the program. Arguments are further packages.
prepare() {
    require_cargo
    local linker=(libc6-dev)
    command -v cc >/dev/null || linker+=(gcc)
    install_packages "${linker[@]}" "${runtime_packages[@]}" "$@"
}

# Khronos's glTF validator, where scripts/check-saves looks for it.
install_validator() {
    # By command, not by package: these are often installed some other way.
    command -v python3 >/dev/null || install_packages python3
    command -v node >/dev/null || install_packages nodejs
    command -v npm >/dev/null || install_packages npm
    command -v python3 >/dev/null && mkdir -p "$root/target" && cp -R "$root/scripts/gltf-validator" "$root/target/" &&
        (cd "$root/target/gltf-validator" && npm install --silent --ignore-scripts --no-audit)
}
