"""Against SeaweedFS, which checks signatures. boto3 fills the bucket."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import boto3
from botocore.config import Config
from harness import LOGS, Case, lines, text_of
from synthetic import application
from test_remote import zipped
from web_server import CLEAN_ENV

from live import servers

KEY, SECRET = "test-key", "test/secret+hunter2"


class SeaweedFS(Case):
    def setUp(self):
        super().setUp()
        identity = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
        config = self.write("s3.json", json.dumps({"identities": [identity]}))
        names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        ports = dict(zip(names, servers.free_ports(len(names)), strict=True))
        command = [
            os.environ["WEED"],
            "server",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
            "-s3",
        ]
        command += ["-s3.port.iceberg=0", f"-s3.config={config}", f"-dir={self.tmp}", "-master.volumeSizeLimitMB=64"]
        command += [
            "-volume.max=20",
            "-volume.minFreeSpace=10MiB",
            *(f"-{name}={port}" for name, port in ports.items()),
        ]
        endpoint = f"http://127.0.0.1:{ports['s3.port']}"
        servers.start(self, command, lambda: servers.DIRECT.open(f"{endpoint}/status").status == 200, CLEAN_ENV)
        keys = {"aws_access_key_id": KEY, "aws_secret_access_key": SECRET}
        self.s3 = boto3.client("s3", "us-east-1", endpoint_url=endpoint, config=Config(proxies={}), **keys)
        self.s3.create_bucket(Bucket="logs")
        self.env = CLEAN_ENV | {name.upper(): value for name, value in keys.items()} | {"AWS_ENDPOINT_URL": endpoint}

    def sparkprof(self, *arguments, env=None, **more):
        done = super().sparkprof(*arguments, env=self.env | (env or {}), **more)
        self.assertNotIn("hunter2", done.stdout + done.stderr)
        return done

    def put(self, key, data):
        self.s3.put_object(Bucket="logs", Key=key, Body=data)

    def test_objects_prefixes_and_refusals(self):
        text, local = text_of("sample"), self.profile(LOGS / "sample.zstd")
        odd = "odd/a b+c&d=\u00e9<1>%41.zstd"
        self.put(odd, (LOGS / "sample.zstd").read_bytes())
        self.put("zips/logs.zip", zipped("app", text))
        middle = text.index(b"\n", len(text) // 2) + 1
        for name, data in {"events_1_app": text[:middle], "events_2_app": text[middle:], "appstatus_app": b""}.items():
            self.put(f"rolled/eventlog_v2_app/{name}", data)
        for key in (odd, "odd", "odd/a*", "zips/logs.zip", "zips/", "rolled", "rolled/eventlog_v2_app"):
            with self.subTest(key):
                self.assert_same(self.profile(f"s3a://logs/{key}"), local)

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda n: self.put(f"many/day {n % 3}/{n}", lines(application(app_id=f"a{n}"))), range(1100)))
        self.put("many-more/other", text)
        fleet = self.json("diagnose", "s3://logs/many")
        self.assertEqual({app["app_id"] for app in fleet["applications"]}, {f"a{n}" for n in range(1100)})

        anonymous = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}
        for url, env, message in (
            ("s3://absent/log", {}, "no such bucket"),
            ("s3://logs/absent", {}, "no such object"),
            ("s3://logs/odd", {"AWS_SECRET_ACCESS_KEY": "wrong-hunter2"}, "refused (SignatureDoesNotMatch)"),
            ("s3://logs/odd", {"AWS_ACCESS_KEY_ID": "other"}, "refused (InvalidAccessKeyId)"),
            ("s3://logs/odd", anonymous, "no AWS credentials were found"),
        ):
            status = self.profile(LOGS / "tiny.zstd", url, env=env, status=1).status
            self.assertEqual([row["Status"] for row in status], ["SUCCESS", "FAILURE"])
            self.assertIn(message, status[1]["Description"])
