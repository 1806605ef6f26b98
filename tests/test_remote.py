"""URLs, against synthetic servers that misbehave. tests/live has the real ones."""

import io
import itertools
import json
import socket
import subprocess
import threading
import zipfile

from every_command import EveryCommand
from harness import LOGS, lines, text_of
from synthetic import application
from web_server import CLEAN_ENV, serve

KEYS = {"AWS_ACCESS_KEY_ID": "AKIDEXAMPLE", "AWS_SECRET_ACCESS_KEY": "hunter2", "AWS_SESSION_TOKEN": "token-hunter2"}


def zipped(name, data, year=2020):
    with zipfile.ZipFile(memory := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)), data)
    return memory.getvalue()


class Remote(EveryCommand):
    def sparkprof(self, *arguments, env=None, **more):
        done = super().sparkprof(*arguments, env=CLEAN_ENV | (env or {}), **more)
        self.assertNotIn("hunter2", done.stdout + done.stderr)
        return done

    def assert_reads_sample(self, url, **more):
        self.assertEqual(self.json("diagnose", url, **more), self.json("diagnose", LOGS / "sample.zstd"))

    def error(self, url, **env):
        return self.sparkprof(url, status=1, env=env).stderr

    def test_every_command_reads_a_file_and_a_history_server(self):
        def answer(request):
            listing = json.dumps({"id": "app", "attempts": [{}]})
            request.reply(
                200,
                {"log": text_of("tiny"), "logs": zipped("app", text_of("tiny"))}.get(
                    request.path.split("/")[-1], listing
                ),
            )

        (url, _), local = serve(self, answer), self.outputs(LOGS / "tiny.zstd")
        for page in ("log", "history/app/jobs/"):
            remote = self.outputs(f"{url}/{page}")
            self.assertEqual([name for name in local if remote[name] != local[name]], [])

    def test_a_broken_download_resumes_by_range(self):
        text = text_of("sample")

        def answer(request):
            start = int(request.headers.get("Range", "bytes=0-")[6:-1])
            range_headers = {"Content_Range": f"bytes {start}-{len(text) - 1}/{len(text)}"} if start else {}
            request.reply(206 if start else 200, text[start:], len(text) // 4 + 1, ETag='"1"', **range_headers)

        url, requests = serve(self, answer)
        self.assert_reads_sample(f"{url}/log")
        self.assertEqual(
            [request.headers["If-Range"] for request in requests if "Range" in request.headers], ['"1"'] * 3
        )

    def test_without_ranges_it_skips_what_it_has_unless_that_changed(self):
        text, turn = text_of("sample"), itertools.count()
        url, _ = serve(self, lambda request: request.reply(200, text, 500_000 if next(turn) < 2 else None))
        self.assert_reads_sample(f"{url}/log")
        url, _ = serve(self, lambda request: request.reply(200, b" " * next(turn) + text, 500_000))
        self.assertIn("changed while it was being read", self.error(f"{url}/log"))

    def test_retries_are_bounded_and_a_cut_download_is_no_cut_log(self):
        turn = itertools.count()
        url, _ = serve(self, lambda request: request.reply(200 if next(turn) >= 2 else 503, text_of("sample")))
        self.assert_reads_sample(f"{url}/log")
        url, requests = serve(self, lambda request: request.reply(503))
        self.assertIn("HTTP 503", self.error(f"{url}/log"))
        self.assertEqual(len(requests), 3)
        url, _ = serve(self, lambda request: request.reply(200, text_of("sample"), 500_000))
        self.assertIn("broke off after 500000 bytes", self.error(f"{url}/log"))

    def test_a_silent_or_absent_server_fails_only_its_log(self):
        released = threading.Event()
        url, _ = serve(self, lambda request: released.wait())
        self.addCleanup(released.set)
        self.assertIn("cannot reach", self.error(f"{url}/log", SPARKPROF_HTTP_TIMEOUT="1", SPARKPROF_HTTP_RETRIES="0"))
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{deaf.getsockname()[1]}"
            folder = self.profile(LOGS / "tiny.zstd", f"http://me:hunter2@{address}/log?sig=hunter2", status=1)
        self.assertEqual([row["Status"] for row in folder.status], ["SUCCESS", "FAILURE"])
        self.assertEqual(folder.status[1]["Event Log"], f"http://{address}/log")
        self.assertIn(f"cannot reach {address}", folder.status[1]["Description"])

    def test_certificates_are_verified(self):
        pem = self.tmp / "server.pem"
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
        subprocess.run(
            [*make.split(), "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem], capture_output=True, check=True
        )
        plain, reached = serve(self, lambda request: request.reply(200))
        url, _ = serve(
            self, lambda r: r.reply(200, text_of("sample")) if r.path == "/log" else r.reply(302, Location=plain), pem
        )
        self.assertIn("is not trusted", self.error(f"{url}/log"))
        trusting = {"CURL_CA_BUNDLE": str(pem)}
        self.assert_reads_sample(f"{url}/log", env=trusting)
        self.assertIn("redirected from https to http", self.error(f"{url}/other", **trusting))
        self.assertEqual(reached, [])

    def test_no_credential_crosses_a_redirect(self):
        elsewhere, arrived = serve(self, lambda request: request.reply(200, text_of("sample")))
        url, sent = serve(self, lambda r: r.reply(307, Location=f"{elsewhere}/log" if r.path == "/next" else "/next"))
        self.assert_reads_sample(url.replace("//", "//me:hunter2@") + "/log")
        self.assert_reads_sample("s3://bucket/log", env=KEYS | {"AWS_ENDPOINT_URL": url})
        self.assertTrue(all("Authorization" in request.headers for request in sent if request.path != "/next"))
        self.assertEqual(sent[-2].headers["x-amz-security-token"], "token-hunter2")
        for request in arrived + [request for request in sent if request.path == "/next"]:
            self.assertEqual({name.lower() for name in request.headers}, {"host", "user-agent", "accept"})

    def test_profile_files_and_the_buckets_region(self):
        def answer(request):
            if "/eu-north-1/s3/" in request.headers["Authorization"]:
                request.reply(200, text_of("sample"))
            else:
                request.reply(301, x_amz_bucket_region="eu-north-1")

        url, requests = serve(self, answer)
        keys = "\ufeff[default]\r\naws_access_key_id=NO\r\n[ops]\r\n; old\r\naws_access_key_id = OPS\r\n"
        self.write(".aws/credentials", keys + "aws_secret_access_key = hunter2\r\naws_session_token = a=b\r\n")
        self.write(".aws/config", f"[profile ops]\nregion = ap-east-1\nendpoint_url = {url}\n")
        env = {"HOME": str(self.tmp), "AWS_SHARED_CREDENTIALS_FILE": "", "AWS_CONFIG_FILE": "", "AWS_PROFILE": "ops"}
        self.assert_reads_sample("s3a://bucket/a b+c", env=env | {"AWS_ENDPOINT_URL": url})
        self.assertRegex(requests[0].headers["Authorization"], r"Credential=OPS/\d+/ap-east-1/s3/")
        self.assertEqual((requests[0].path, requests[0].headers["x-amz-security-token"]), ("/bucket/a%20b%2Bc", "a=b"))
        self.assertIn(
            "profile 'qa'", self.error("s3://bucket/log", **env | {"AWS_PROFILE": "qa", "AWS_ENDPOINT_URL": url})
        )

    def test_a_history_servers_attempts_and_its_unrepeatable_zip(self):
        years = itertools.count(2000)

        def answer(request):
            if not request.path.endswith("/logs"):
                attempts = [{"attemptId": "2"}, {"attemptId": "1"}]
                return request.reply(200, json.dumps({"id": "app-1", "attempts": attempts}, indent=1))
            attempt, year = request.path.split("/")[-2], next(years)
            log = lines(application(**{"App Attempt ID": attempt})) + b"\n" * 200_000
            request.reply(200, zipped("app-1", log, year), 100_000 if year == 2000 else None)

        url, requests = serve(self, answer)
        self.assertEqual(self.json("diagnose", f"{url}/proxy/history/app-1/jobs/?page=2")["attempt"], 2)
        self.assertEqual({r.path for r in requests if "logs" in r.path}, {"/proxy/api/v1/applications/app-1/2/logs"})
        self.assertEqual(self.json("diagnose", f"{url}/history/app-1/1/stages/stage/?id=3")["attempt"], 1)

    def test_other_answers_are_named(self):
        url, _ = serve(self, lambda request: request.reply(200, "<html>Log in</html>"))
        self.assertIn("may want a login", self.error(f"{url}/history/app-1/jobs/"))
        self.assertIn("not a listing", self.error("s3://bucket/logs/", AWS_ENDPOINT_URL=url))
        self.assertIn("names no bucket", self.error("s3a://key:hunter2/x@bucket/log", AWS_ENDPOINT_URL=url))
        self.assertIn("fsspec", self.error("hdfs://127.0.0.1/logs"))
