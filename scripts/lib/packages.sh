# shellcheck shell=bash
# System dependencies: `require NEED...` installs what is missing, or says how to.

# The packages that supply each need, joined by commas.
package_table() {
    cat <<'TABLE'
need          apt-get        dnf                            zypper           pacman
compiler      gcc,libc6-dev  gcc                            gcc              gcc
cmake         cmake          cmake                          cmake            cmake
make          make           make                           make             make
libelf        libelf-dev     elfutils-libelf-devel          libelf-devel     libelf
cjson         libcjson-dev   cjson-devel                    cJSON-devel      cjson
cmocka        libcmocka-dev  libcmocka-devel                libcmocka-devel  cmocka
sanitizers    gcc            libasan-static,libubsan-static gcc              gcc
python        python3-venv   python3                        python3          python
bwrap         bubblewrap     bubblewrap                     bubblewrap       bubblewrap
patchelf      patchelf       patchelf                       patchelf         patchelf
fish          fish           fish                           fish             fish
hyperfine     hyperfine      hyperfine                      hyperfine        hyperfine
libtree       libtree        libtree                        libtree          libtree
strace        strace         strace                         strace           strace
zsh           zsh            zsh                            zsh              zsh
dpkg-source   dpkg-dev       dpkg-dev                       dpkg             dpkg
libfuzzer     clang,libclang-rt-dev clang,compiler-rt        clang            clang
aarch64-gcc   gcc-aarch64-linux-gnu,libc6-dev-arm64-cross
qemu-aarch64  qemu-user
clang-format  clang-format   clang-tools-extra              clang-tools      clang
clang-tidy    clang-tidy     clang-tools-extra              clang-tools      clang
shellcheck    shellcheck     ShellCheck                     ShellCheck       shellcheck
TABLE
}

say() {
    printf '%s\n' "$*" >&2
}

has_command() {
    command -v "$1" >/dev/null
}

may_fetch() {
    [[ ${CUDACHECK_NO_FETCH:-0} == 0 ]]
}

# compiles HEADER [OPTION...]
compiles() {
    local folder status=0
    folder=$(mktemp -d)
    printf '#include <%s>\nint main(void) { return 0; }\n' "$1" >"$folder/main.c"
    "${CC:-cc}" "$folder/main.c" -o "$folder/main" "${@:2}" 2>/dev/null || status=$?
    rm -r "$folder"
    return "$status"
}

# Like CMake, it also looks under CMAKE_PREFIX_PATH.
has_library() {
    local prefixes prefix options=()
    IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH-}"
    for prefix in ${prefixes[@]+"${prefixes[@]}"}; do
        options+=(-I"$prefix/include" -L"$prefix/lib" -L"$prefix/lib64")
    done
    compiles "$@" ${options[@]+"${options[@]}"}
}

is_present() {
    case $1 in
    compiler) compiles stdio.h ;;
    make) has_command ninja || has_command make ;;
    libelf) has_library libelf.h -lelf ;;
    cjson) has_library cjson/cJSON.h -lcjson ;;
    cmocka) compiles stdio.h -lcmocka ;;
    sanitizers)
        compiles stdio.h -fsanitize=address,undefined -static-libasan -static-libubsan ||
            compiles stdio.h -fsanitize=address,undefined -static-libsan
        ;;
    libfuzzer) CC=clang compiles stdio.h -fsanitize=fuzzer-no-link,address,undefined ;;
    aarch64-gcc) CC=aarch64-linux-gnu-gcc compiles stdio.h ;;
    python) python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 9))' 2>/dev/null ;;
    *) has_command "$1" ;;
    esac
}

missing_among() {
    local need
    for need; do
        is_present "$need" || echo "$need"
    done
}

package_manager() {
    local manager
    for manager in apt-get dnf yum zypper pacman; do
        if has_command "$manager"; then
            echo "$manager"
            return
        fi
    done
    return 1
}

# packages_for MANAGER NEED...
packages_for() {
    local -A in_conda=([libelf]=elfutils [make]=ninja)
    local need apt dnf zypper pacman packages=""
    while read -r need apt dnf zypper pacman; do
        [[ " ${*:2} " == *" $need "* ]] || continue
        case $1 in
        apt-get) packages+=" $apt" ;;
        dnf | yum) packages+=" $dnf" ;;
        zypper) packages+=" $zypper" ;;
        pacman) packages+=" $pacman" ;;
        conda | *mamba) packages+=" ${in_conda[$need]:-$need}" ;;
        esac
    done < <(package_table)
    echo "${packages//,/ }"
}

# RHEL and its rebuilds keep cJSON in EPEL.
needs_epel() {
    grep -qsE '^ID(_LIKE)?=.*(rhel|centos)' /etc/os-release
}

# install_command MANAGER SUDO NEED...: prints one line for a shell.
install_command() {
    local manager="$2$1" packages
    packages=$(packages_for "$1" "${@:3}")
    case $1 in
    apt-get) echo "$manager update && $manager install -y$packages" ;;
    dnf | yum)
        if needs_epel; then printf '%s install -y epel-release && ' "$manager"; fi
        echo "$manager install -y$packages"
        ;;
    zypper) echo "$manager --non-interactive install$packages" ;;
    pacman) echo "$manager -S --needed --noconfirm$packages" ;;
    esac
}

require() {
    local missing manager sudo="sudo " command
    mapfile -t missing < <(missing_among "$@")
    ((${#missing[@]})) || return 0
    if ! manager=$(package_manager); then
        say "Install these, with their headers, and run this again: ${missing[*]}"
        exit 2
    fi
    if [[ $(id -u) == 0 ]]; then sudo=""; fi
    command=$(install_command "$manager" "$sudo" "${missing[@]}")

    if may_fetch && { [[ -z $sudo ]] || sudo -n true 2>/dev/null; }; then
        say "Installing ${missing[*]}: $command"
        DEBIAN_FRONTEND=noninteractive sh -c "$command" >&2 </dev/null || true
        mapfile -t missing < <(missing_among "$@")
        ((${#missing[@]})) || return 0
    fi
    say "Missing: ${missing[*]}. Install with this command, then try again:"
    say "    $command"
    exit 2
}
