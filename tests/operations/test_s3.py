"""Inputs, stages, the lease and outputs on an S3-compatible server."""

import json
import shutil
from contextlib import suppress
from importlib.resources import files

import pytest
from pyarrow import fs

pytestmark = [
    pytest.mark.spark,
    pytest.mark.long,
    pytest.mark.skipif(not shutil.which("weed"), reason="needs `weed` on the PATH (conda-forge's seaweedfs)"),
]
KEY, SECRET = "samehand", "only-for-this-test"


@pytest.fixture
def store(start, free_ports, tmp_path, monkeypatch):
    """(the endpoint, a client) of a server with the bucket `chat`."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    user = {"name": KEY, "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (tmp_path / "users.json").write_text(json.dumps({"identities": [user]}))
    services = [f"{part}.port{grpc}" for part in ("master", "volume", "filer", "s3") for grpc in ("", ".grpc")]
    ports = dict(zip(services, free_ports(len(services)), strict=True))
    flags = {
        **ports,
        **dict.fromkeys(("ip", "ip.bind", "s3.ip.bind"), "127.0.0.1"),
        "dir": tmp_path,
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 64,
        "volume.max": 20,
        "volume.minFreeSpace": "100MiB",
        "s3.config": "users.json",
        "s3.port.iceberg": 0,
        "s3.localSocket": "s3.sock",
        "filer.localSocket": "filer.sock",
    }
    server = start("weed", "server", "-s3", *(f"-{name}={value}" for name, value in flags.items()))
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    client = fs.S3FileSystem(
        access_key=KEY, secret_key=SECRET, region="us-east-1", endpoint_override=endpoint, allow_bucket_creation=True
    )

    def takes_files():
        with suppress(OSError):
            client.create_dir("chat")
            with client.open_output_stream("chat/ready") as stream:
                return stream.write(b"ready")

    server.until(takes_files)
    return endpoint, client


def test_a_run_replaces_older_results_and_equals_a_local_one(
    store, start, driver, scattered, local_neighbours, assert_same, pytestconfig, tmp_path
):
    endpoint, client = store
    fs.copy_files(str(scattered), "chat/exports", destination_filesystem=client)
    older = shutil.copytree(local_neighbours, tmp_path / "older", ignore=shutil.ignore_patterns(".*", "_*"))
    (older / "run.json").write_text("older")
    for part in [older / "neighbours.parquet", *older.glob("neighbours.parquet/*")]:
        if part.is_file():
            part.write_text("older")
    fs.copy_files(str(older), "chat/out", destination_filesystem=client)
    s3a = {
        "endpoint": endpoint,
        "endpoint.region": "us-east-1",
        "path.style.access": "true",
        # SeaweedFS refuses to copy an object that was uploaded in parts, if the copy is conditional on its ETag.
        "change.detection.mode": "none",
        "access.key": KEY,
        "secret.key": SECRET,
        # The default chain of providers ends by asking a cloud's metadata address.
        "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
    }
    options = [f"--set=spark.conf.spark.hadoop.fs.s3a.{key}={value}" for key, value in s3a.items()]
    options += [f"--set=spark.conf.spark.jars.ivySettings={files('samehand.runtime.spark') / 'ivysettings.xml'}"]
    options += ["--conf", pytestconfig.rootpath / "conf/s3.toml", "--set=keep_stages=1", "--out", "s3a://chat/out"]
    start(*driver("neighbours", "s3a://chat/exports", *options)).wait()
    start(*driver("neighbours", "s3a://chat/exports/*", *options)).wait()

    out = tmp_path / "fetched"
    out.mkdir()
    fs.copy_files("chat/out", str(out), source_filesystem=client)
    assert_same("neighbours", out, local_neighbours)
    record = (out / "run.json").read_text()
    assert all(stage["reused"] for stage in json.loads(record)["stages"].values())
    assert SECRET not in record
    assert len(list(out.glob("stages/neighbours/*/stage.json"))) == 1
    assert not [path for path in out.glob("stages/.*/*") if path.is_file()]
