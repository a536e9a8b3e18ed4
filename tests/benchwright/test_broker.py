"""Redis with TLS, under a self-signed certificate for 127.0.0.1."""

import shutil
import subprocess
from contextlib import closing

import pytest
from django.core.exceptions import ImproperlyConfigured

from benchwright import environment
from benchwright.jobs.broker import broker_error
from tests.flows.product import Product, wait_until
from tests.services import Redis


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    if not (shutil.which("redis-server") and shutil.which("openssl")):
        pytest.skip("Redis or OpenSSL is not installed")
    path = tmp_path_factory.mktemp("tls") / "redis.pem"
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-nodes", "-subj", "/CN=redis", "-addext", "subjectAltName=IP:127.0.0.1"]
    command += ["-out", path, "-keyout", path.with_suffix(".key")]
    subprocess.run(command, check=True, capture_output=True)
    return path


@pytest.fixture(scope="module")
def port(certificate):
    with closing(Redis(certificate, certificate.with_suffix(".key"))) as server:
        yield server.tls_port


def test_the_certificate_is_checked_unless_the_url_says_otherwise(settings, port, certificate):
    def trouble(host, options=""):
        settings.BROKER_URL = f"rediss://{host}:{port}/0?{options}"
        return broker_error()

    trusted = f"ssl_ca_certs={certificate}"
    for options in ("", "ssl_cert_reqs=CERT_REQUIRED", "ssl_check_hostname=false"):
        assert "add ?ssl_ca_certs=FILE" in trouble("127.0.0.1", options)
    for rule in ("", "&ssl_cert_reqs=CERT_REQUIRED", "&ssl_cert_reqs=required"):
        assert trouble("127.0.0.1", trusted + rule) == ""
        assert "Hostname mismatch" in trouble("localhost", trusted + rule)
    assert trouble("localhost", f"{trusted}&ssl_check_hostname=false") == ""
    assert trouble("localhost", "ssl_cert_reqs=CERT_NONE") == ""
    assert trouble("localhost", "ssl_cert_reqs=none") == ""
    assert "No such file" in trouble("127.0.0.1", "ssl_ca_certs=/no/such.pem")


@pytest.mark.parametrize("option", ["ssl_cert_reqs=REQUIRED", "ssl_ca_cert=a.pem", "timeout=5"])
def test_a_misspelt_option_is_named(monkeypatch, settings, port, option):
    monkeypatch.setenv("CELERY_BROKER_URL", f"rediss://127.0.0.1:{port}/0?{option}")
    try:
        settings.BROKER_URL = environment.broker()
        message = broker_error()
    except ImproperlyConfigured as error:
        message = str(error)
    assert option.partition("=")[0] in message


def test_a_worker_connects_as_the_check_does(tmp_path, port, certificate, file):
    url = f"rediss://127.0.0.1:{port}/0"
    with closing(Product(tmp_path)) as product:
        product.environment["CELERY_BROKER_URL"] = url
        connect = (
            "from benchwright.jobs.worker import app\n"
            "app.connection_for_read().ensure_connection(max_retries=0)"
        )
        bare = product.start("shell", "--no-imports", "-c", connect, stderr=subprocess.PIPE)
        assert "CERTIFICATE_VERIFY_FAILED" in bare.communicate()[1]

        options = f"ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs={certificate}"
        product.environment["CELERY_BROKER_URL"] = f"{url}?{options}"
        token = product.token()
        with product.api(product.serve()["url"], token) as api:
            api.post("projects/", json={"slug": "p"}).raise_for_status()
            log = file(["Why is it so?"]).read_bytes()
            job = api.post("projects/p/ingest/", files={"files": log}).json()
            wait_until(lambda: api.get(f"jobs/{job['id']}/").json()["state"] == "done")
        product.wait_for("SELECT count(*) FROM benchwright_worker WHERE reaches_broker")
