"""A real Dask scheduler and workers, as processes that listen on 127.0.0.1 only."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

HOST = "127.0.0.1"
LOOPBACK = ["--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0"]
NO_E2PAR = "import sys; sys.modules['e2par'] = None"


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
    return value


class Loopback:
    """Its scheduler cannot import e2par. `settings` are environment variables for every process."""

    def __init__(self, folder, protocol="tcp", settings=None):
        self.folder, self.protocol, self.processes = Path(folder), protocol, []
        path = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
        self.environment = os.environ | {"PYTHONPATH": os.pathsep.join(path)} | (settings or {})
        file = self.folder / "scheduler.json"
        self.scheduler = self._dask(
            "scheduler", "--port", "0", "--scheduler-file", file, "--preload", NO_E2PAR
        )

        def address():
            assert self.scheduler.poll() is None, (self.folder / "0.log").read_text()
            with suppress(OSError, ValueError):
                return json.loads(file.read_text())["address"]

        try:
            self.address = wait_for(address)
        except BaseException:
            self.close()
            raise

    def _dask(self, command, *arguments):
        words = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{command}",
            *LOOPBACK,
            "--protocol",
            self.protocol,
        ]
        with open(self.folder / f"{len(self.processes)}.log", "w") as log:
            process = subprocess.Popen(
                [*words, *map(str, arguments)], env=self.environment, cwd=self.folder, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process

    def add_worker(self, *options, threads=1, nanny=False):
        options += ("--nanny" if nanny else "--no-nanny", "--local-directory", self.folder)
        return self._dask("worker", self.address, "--nthreads", threads, *options)

    def family(self, roots=None):
        """The living processes, with the workers that nannies have started."""
        roots = [psutil.Process(each.pid) for each in roots or self.processes if each.poll() is None]
        return [member for root in roots for member in (root, *root.children(recursive=True))]

    def kill(self, *roots):
        for member in self.family(roots):
            with suppress(psutil.NoSuchProcess):
                member.kill()
        for process in roots:
            process.wait()

    def close(self):
        self.kill(*self.processes)
