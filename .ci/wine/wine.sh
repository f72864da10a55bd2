# Sourced, in the repository's root. Sets Wine up, with a virtual environment that has e2par's dependencies.
# `install_wheel FILE` puts e2par there, and `windows PROGRAM ARGUMENT...` runs one of its programs.
source .ci/wine/toolchain.sh
# Without the preloader, a process now and then fails to start: its heap lands where Windows' shared page goes.
need /usr/lib/wine/wine64-preloader wine wine64 wine64-preloader
windows_version=3.13 # before it, Dask waits for Windows' clock to read the same twice, which Wine's never does
fetch_python $windows_version "$E2PAR_WINDOWS/python"

# Wine's desktop, explorer.exe, would inherit the pipes of whichever test started it, and never close them.
# Its own opencl.dll would lead to Linux's drivers.
export WINEDLLOVERRIDES='mscoree=;mshtml=;winedbg.exe=;explorer.exe=;ucrtbase=n,b;opencl=n'
export WINEPATH="Z:$E2PAR_WINDOWS/python/Library/bin;Z:$E2PAR_WINDOWS/venv/Library/bin"
export WINEPREFIX=$E2PAR_WINDOWS/prefix WINEDEBUG=-all LC_ALL=C.UTF-8
unset PYTHONDONTWRITEBYTECODE # nothing here comes compiled

# Python does not start under Wine unless its standard streams are pipes or a console.
piped() { true | env -u PYTHONPATH wine "$@" 2> >(cat >&2) | cat; }
windows() { piped "$E2PAR_WINDOWS/venv/Scripts/$1.exe" "${@:2}"; }

# Wine's services start here, so that they hold none of those pipes open, and print nothing after the tests.
# They outlast a build and a download. `wineserver --kill` ends them.
mkdir -p "$WINEPREFIX"
(wineserver --persistent=1800 && wine wineboot) </dev/null >/dev/null 2>&1 || true

if [[ ! -e $E2PAR_WINDOWS/venv/Scripts/pip.exe ]]; then
    # Wine 8 lacks what Python asks of WMI, and CopyFile2. Python does without both.
    rm -f "$E2PAR_WINDOWS/python/DLLs/_wmi.pyd"
    sed -i 's/hasattr(_winapi, "CopyFile2")/False/' "$E2PAR_WINDOWS/python/Lib/shutil.py"
    wine winecfg -v win10 >/dev/null 2>&1
    x86_64-w64-mingw32-gcc-win32 -shared .ci/wine/bcryptprimitives.c \
        -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
    wine reg add 'HKLM\SOFTWARE\Khronos\OpenCL\Vendors' /t REG_DWORD /d 0 /f \
        /v "$(winepath -w "$E2PAR_WINDOWS/venv/Library/bin/intelocl64.dll")" >/dev/null
    piped "$E2PAR_WINDOWS/python/python.exe" -m venv "Z:$E2PAR_WINDOWS/venv"
fi

install_wheel() {
    local wheels=$E2PAR_WINDOWS/wheels quiet=(--quiet --disable-pip-version-check)
    local driver=intel-opencl-rt # runs the device tests on the CPU
    # pip reads markers for the host, so what only Windows needs is named.
    "${PYTHON:-python3}" -m pip download "${quiet[@]}" --dest "$wheels" --platform win_amd64 \
        --python-version $windows_version --only-binary :all: "$1[test]" colorama tzdata $driver
    rm -f "$wheels"/e2par-*
    windows pip install "${quiet[@]}" --no-index --no-deps --force-reinstall "Z:$1"
    windows pip install "${quiet[@]}" --no-index --no-compile --find-links "Z:$wheels" "e2par[test]" $driver
}
