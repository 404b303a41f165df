"""A private S3 service, which is SeaweedFS, with one empty bucket."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

from pyarrow.fs import S3FileSystem

from tests.servers.process import free_port, server_directory, serving
from tests.servers.programs import program

_KEY, _SECRET, _REGION = "dummy-key", "never-print-me-s3-4b1d", "us-east-1"


@dataclass(frozen=True)
class S3:
    endpoint: str
    bucket: str = "logs"

    @property
    def environment(self) -> dict[str, str]:
        """What leads a client to this service, and to no other."""
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": _KEY,
            "AWS_SECRET_ACCESS_KEY": _SECRET,
            "AWS_REGION": _REGION,
            "AWS_DEFAULT_REGION": _REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def filesystem(self) -> S3FileSystem:
        """For a test to write with. Its paths start with the bucket."""
        return S3FileSystem(
            access_key=_KEY,
            secret_key=_SECRET,
            region=_REGION,
            endpoint_override=self.endpoint,
            allow_bucket_creation=True,
        )


@contextmanager
def s3() -> Iterator[S3]:
    """Inside the block, this process has the service's environment too."""
    ports = {part: free_port() for part in ("master", "volume", "filer", "s3")}
    service = S3(f"http://127.0.0.1:{ports['s3']}")
    keys = [{"accessKey": _KEY, "secretKey": _SECRET}]
    user = {"name": "tests", "credentials": keys, "actions": ["Admin", "Read", "List", "Write"]}

    def stores() -> bool:
        files = service.filesystem()
        files.create_dir(service.bucket)
        with files.open_output_stream(f"{service.bucket}/probe") as probe:
            probe.write(b"probe")
        files.delete_file(f"{service.bucket}/probe")
        return True

    with (
        patch.dict(os.environ, service.environment),
        server_directory("s3", {"s3.json": json.dumps({"identities": [user]})}) as directory,
    ):
        argv = [
            program("weed"),
            "server",
            *("-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
            *("-master.volumeSizeLimitMB=256", "-volume.max=32", "-volume.preStopSeconds=0"),
            *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"),
            *(f"-{part}.port={port}" for part, port in ports.items()),
            *(f"-{part}.port.grpc={free_port()}" for part in ports),
            *(f"-{part}.localSocket={directory}/{part}.sock" for part in ("filer", "s3")),
        ]
        with serving("SeaweedFS", argv, directory, ports["s3"], stores):
            yield service
