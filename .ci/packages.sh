# Sourced. `need PROGRAM-OR-FILE PACKAGE...` installs Debian's packages, unless what they provide is there.
need() {
    command -v "$1" >/dev/null || [[ -e $1 ]] && return
    local as_root=
    ((EUID == 0)) || as_root=sudo
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${@:2}" >/dev/null
}
