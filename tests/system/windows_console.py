"""Acts on another process's console, as its user would. Attaching to it takes a process of its own.

python windows_console.py PID screen | ctrl-c | type KEYS
"""

import ctypes
import struct
import sys
from ctypes.wintypes import DWORD, HANDLE

pid, action, *keys = sys.argv[1:]
kernel32, done = ctypes.windll.kernel32, ctypes.byref(DWORD())
kernel32.CreateFileW.restype = HANDLE
kernel32.FreeConsole()
assert kernel32.AttachConsole(int(pid))


def device(name):
    return HANDLE(kernel32.CreateFileW(name, DWORD(0xC0000000), 3, None, 3, 0, None))


if action == "screen":
    text = ctypes.create_unicode_buffer(1 << 16)
    assert kernel32.ReadConsoleOutputCharacterW(device("CONOUT$"), text, len(text) - 1, 0, done)
    sys.stdout.buffer.write(text.value.encode())
elif action == "ctrl-c":
    kernel32.SetConsoleCtrlHandler(None, True)  # not for this process
    assert kernel32.GenerateConsoleCtrlEvent(0, 0)
else:
    for key in "".join(keys):
        press = struct.pack("<H2xIHHHHI", 1, True, 1, ord(key.upper()), 0, ord(key), 0)
        assert kernel32.WriteConsoleInputW(device("CONIN$"), press, 1, done)
