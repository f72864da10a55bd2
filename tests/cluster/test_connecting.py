"""What is refused before a run starts, and TLS."""

import os
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from cluster.loopback import HOST, Loopback

import e2par
from e2par.errors import InputError
from e2par.workers.drivers import open_driver

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")


@pytest.fixture
def deaf():
    """A port of our own, on which nothing listens."""
    with socket.socket() as held:
        held.bind((HOST, 0))
        yield held


def address_of(held):
    return f"tcp://{HOST}:{held.getsockname()[1]}"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("e2par.workers.cluster_client.CONNECT_SECONDS", 0.5)


@pytest.mark.parametrize(
    "address",
    ["", "nonsense", "tcp://", f"tcp://{HOST}", f"{HOST}:port", f"{HOST}:99999", "tcp://[::1", 8786],
)
def test_a_malformed_address_is_refused(address):
    with pytest.raises(InputError, match="address"):
        open_driver(scheduler=address)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 2}, "--workers is for local processes"),
        ({"pin": True}, "--pin is for local processes"),
        ({"nice": True}, "--nice is for local processes"),
        ({"kernel": "mmx"}, "there is no kernel 'mmx'"),
    ],
)
def test_options_that_cannot_apply_are_refused(deaf, options, message):
    with pytest.raises(InputError, match=message):
        open_driver(scheduler=address_of(deaf), **options)


def test_a_missing_extra_is_named(deaf, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r'pip install "e2par\[cluster\]"'):
        open_driver(scheduler=address_of(deaf))


def test_a_port_that_never_answers(deaf, impatient):
    deaf.listen()
    with pytest.raises(InputError, match="no answer"):
        open_driver(scheduler=address_of(deaf))


def test_a_retry_that_runs_out_of_time_does_not_hide_a_refusal(deaf, impatient, monkeypatch):
    async def too_late(attempt, timeout):
        attempt.close()
        raise TimeoutError

    monkeypatch.setattr("distributed.comm.core.wait_for", too_late)
    with pytest.raises(InputError, match="nothing is listening there"):
        open_driver(scheduler=address_of(deaf))


def test_an_unreachable_scheduler_is_one_line_and_no_folder(deaf, tmp_path):
    words = [sys.executable, "-m", "e2par", "sweep", "--scheduler", address_of(deaf)]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout, os.listdir(tmp_path)) == (2, "", [])
    assert (
        done.stderr
        == f"e2par: cannot connect to a Dask scheduler at {address_of(deaf)}: nothing is listening there\n"
    )


def tls_settings(folder):
    """Dask's environment variables for a new self-signed certificate that every role shares."""
    folder.mkdir()
    made = distributed.Security.temporary()
    cert, key = folder / "cert.pem", folder / "key.pem"
    cert.write_text(made.tls_client_cert), key.write_text(made.tls_client_key)
    settings = {"REQUIRE_ENCRYPTION": "True", "TLS__CA_FILE": cert}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        settings |= {f"TLS__{role}__CERT": cert, f"TLS__{role}__KEY": key}
    return {f"DASK_DISTRIBUTED__COMM__{name}": str(value) for name, value in settings.items()}


def configured(settings):
    names = {name[5:].lower().replace("__", "."): value for name, value in settings.items()}
    return dask.config.set(names)


def test_tls_admits_only_the_holder_of_the_certificate(tmp_path):
    pytest.importorskip("cryptography")
    ours, other = tls_settings(tmp_path / "ours"), tls_settings(tmp_path / "other")
    puzzle, _ = e2par.generate(4, 4)
    with closing(Loopback(tmp_path, "tls", ours)) as cluster:
        cluster.add_worker()
        assert cluster.address.startswith("tls://")
        with configured(ours):
            assert e2par.solve(puzzle, out=tmp_path / "a", scheduler=cluster.address).status == "solved"
            client = distributed.Client(cluster.address, set_as_default=False)
        with client:  # it carries its own certificates
            assert e2par.solve(puzzle, out=tmp_path / "b", scheduler=client).status == "solved"
        with pytest.raises(InputError, match="not connected"):
            open_driver(scheduler=client)

        authority = "DASK_DISTRIBUTED__COMM__TLS__CA_FILE"
        for settings, address, message in [
            ({}, cluster.address, "needs certificates"),
            ({}, cluster.address.replace("tls", "tcp"), "handshake failed"),
            (ours, cluster.address.replace("tls", "tcp"), "encryption required"),
            (other, cluster.address, "not signed by the authority"),
            (other | {authority: ours[authority]}, cluster.address, "handshake failed"),
            (ours | {authority: str(tmp_path / "absent.pem")}, cluster.address, "is missing"),
        ]:
            with configured(settings), pytest.raises(InputError, match=message):
                open_driver(scheduler=address)
