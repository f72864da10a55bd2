# Sourced, in the repository's root. Installs a Windows Python's headers and a compiler for it, under $E2PAR_WINDOWS.
# `for_windows COMMAND...` runs setup.py, or whatever calls it, so that it builds for that Python.
# It needs Debian on x86-64, and micromamba.
source .ci/packages.sh
export E2PAR_WINDOWS=${E2PAR_WINDOWS:-$PWD/build/windows}
wine_parts=$PWD/.ci/wine

need clang clang
need ld.lld lld
need x86_64-w64-mingw32-gcc-win32 gcc-mingw-w64-x86-64-win32 # for its headers and libraries

# fetch_python VERSION FOLDER
fetch_python() {
    [[ -e $2/python.exe ]] && return
    command -v micromamba >/dev/null || { echo "Install micromamba, which fetches Python for Windows." >&2; exit 1; }
    CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --prefix "$2" --platform win-64 \
        --override-channels --channel conda-forge "python=$1" >/dev/null 2>&1 ||
        { echo "micromamba could not fetch Python $1 for Windows." >&2; exit 1; }
}
fetch_python 3.11 "$E2PAR_WINDOWS/oldest" # a wheel for the stable ABI is built on the oldest Python that it serves

for_windows() {
    CC=$wine_parts/cc LDSHARED="$wine_parts/cc -shared" CFLAGS=-DNDEBUG E2PAR_STABLE_ABI=1 \
        _PYTHON_HOST_PLATFORM=win-amd64 "$@"
}
