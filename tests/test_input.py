"""Every way that a log is stored, spelled, cut or damaged."""

import gzip
import io
import json
import zipfile

from harness import LOGS, Case, events_of, is_kind, lines, text_of, zstd
from synthetic import application


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def thirds(name):
    rows = text_of(name).splitlines(keepends=True)
    return [b"".join(rows[i * len(rows) // 3 : (i + 1) * len(rows) // 3]) for i in range(3)]


class Storage(Case):
    def setUp(self):
        super().setUp()
        self.clean = self.profile(text_of("tiny"))

    def assert_clean(self, folder):
        self.assert_same(folder, self.clean)
        self.assertEqual(folder.errors, "")

    def test_sparks_codecs_by_content(self):
        for codec in ("zstd", "lz4", "lzf", "snappy"):
            with self.subTest(codec):
                data = (LOGS / f"tiny.{codec}").read_bytes()
                self.assert_clean(self.profile(self.write("app.txt", data)))
                self.assert_clean(self.profile("-", stdin=data))

    def test_stacked_and_joined_codecs(self):
        self.assert_clean(self.profile(gzip.compress(zstd(text_of("tiny")))))
        self.assert_clean(self.profile(zstd((LOGS / "tiny.lz4").read_bytes())))
        self.assert_clean(self.profile(b"".join(map(gzip.compress, thirds("tiny")))))
        self.assert_clean(self.profile(b"".join(map(zstd, thirds("tiny")))))

    def test_spellings(self):
        text, events = text_of("tiny"), events_of("tiny")
        spellings = {
            "crlf": text.replace(b"\n", b"\r\n"),
            "bom, blank lines, no last newline": b"\xef\xbb\xbf" + text.replace(b"\n", b"\n \n").rstrip(),
            "utf-16": text.decode().replace("\n", "\r\n").encode("utf-16"),
            "utf-16 big-endian, no mark": text.decode().encode("utf-16-be"),
            "spaces and sorted keys": lines(events, separators=(" , ", " : "), sort_keys=True),
            "escaped keys": text.replace(b'"Task ID"', b'"\\u0054ask ID"').replace(b'"nodeName"', b'"node\\u004eame"'),
            "pretty": lines(events, indent=2),
            "array": json.dumps(events).encode(),
            "pretty array": json.dumps(events, indent="\t").encode(),
        }
        for name, data in spellings.items():
            with self.subTest(name):
                self.assert_clean(self.profile(data))

    def test_rolling_folder_in_number_order(self):
        parts = [*thirds("tiny"), *[b""] * 8]
        parts[2], parts[9] = b"", parts[2]
        for number, part in enumerate(parts, 1):
            self.write(f"eventlog_v2_a/events_{number}_a.zstd", zstd(part) if number % 2 else part)
        self.write("eventlog_v2_a/appstatus_a", b"")
        self.write("eventlog_v2_a/.appstatus_a.crc", b"crc\0")
        self.assert_clean(self.profile(self.tmp / "eventlog_v2_a"))

    def test_compaction_replaces_earlier_parts(self):
        first, second, third = thirds("tiny")
        for name, data in {"1_a": first, "2_a": second, "2_a.compact": zstd(first + second), "3_a": third}.items():
            self.write(f"log/events_{name}", data)
        folder = self.profile(self.tmp / "log")
        self.assert_same(folder, self.clean)
        self.assertIn("compacted", folder.errors)

    def test_missing_parts_are_named(self):
        first, second, third = thirds("tiny")
        self.write("log/events_1_a", first)
        later = self.write("log/events_4_a", third)
        self.assertIn("part 2-3 of the log is missing", self.profile(self.tmp / "log").status[0]["Description"])
        self.assertIn("lacks part 1-3", self.sparkprof(later, status=1).stderr)

    def test_databricks_parts_by_rollover_number(self):
        names = ["eventlog-2024-11-03--01-30.gz", "eventlog-2024-11-03--01-00.gz", "eventlog"]
        for number, (name, part) in enumerate(zip(names, thirds("tiny"), strict=True)):
            part = lines([{"Event": "DBCEventLoggingListenerMetadata", "Rollover Number": number}]) + part
            self.write(f"cluster/{name}", gzip.compress(part) if name.endswith(".gz") else part)
        self.assert_clean(self.profile(self.tmp / "cluster"))

    def test_history_server_zip(self):
        members = {f"eventlog_v2_a/events_{n}_a.zstd": zstd(thirds("tiny")[n - 1]) for n in (2, 3, 1)}
        members |= {"eventlog_v2_a/appstatus_a": b"", "__MACOSX/x/events_1_a": b"junk", ".DS_Store": b"junk"}
        self.assert_clean(self.profile(zipped(members)))
        self.assert_clean(self.profile("-", stdin=zipped(members)))
        cut = self.write("cut.zip", zipped(members)[:-40])
        self.assertIn("its end is missing", self.sparkprof(cut, status=1).stderr)

    def test_link_loop_gives_each_log_once(self):
        self.write("logs/a/app", text_of("tiny"))
        (self.tmp / "logs/a/loop").symlink_to(self.tmp / "logs")
        self.assertEqual(len(self.profile(self.tmp / "logs", self.tmp / "logs/a/app").status), 1)

    def test_list_files_and_patterns(self):
        one, two = self.write("my logs/one", text_of("tiny")), self.write("two", text_of("jdbc"))
        listing = self.write("list.TXT", f'# nightly\r\n"{one}"\r\nfile://{two} ; {two}\r\n'.encode("utf-16"))
        self.assertEqual(len(self.profile(listing).apps), 2)
        self.assertEqual(len(self.profile(self.tmp / "my*/*").apps), 1)


class Damage(Case):
    def test_bad_lines_are_counted_and_placed(self):
        rows = text_of("tiny").splitlines(keepends=True)
        rows[5:5] = [
            rows[5][:40] + b"\n",
            b"\0\0\0\n",
            b"[1]\n",
            b'{"Event":"Custom"}\n',
            b'{"Event":"SparkListenerTaskEnd"}\n',
        ]
        folder = self.profile(b"".join(rows))
        self.assert_same(folder, self.profile(text_of("tiny")))
        for words in ("3 bad lines, the first at line 6", "1 event with no id", "does not know (Custom)"):
            self.assertIn(words, folder.status[0]["Description"])

    def test_a_cut_log_gives_its_whole_lines(self):
        text = text_of("sample")
        half = text[: text.index(b"\n", len(text) // 2) + 1]
        expected = self.profile(half)
        stream = gzip.zlib.compressobj(wbits=31)
        open_member = stream.compress(text[: len(half) + 50]) + stream.flush(gzip.zlib.Z_SYNC_FLUSH)
        for data in (text[: len(half) + 50], open_member, zstd(half) + zstd(text[len(half) :])[:60]):
            folder = self.profile(data)
            self.assert_same(folder, expected)
            self.assertIn("cut off", folder.errors)
            self.assertIn("end is estimated", folder.errors)

    def test_reading_goes_on_after_a_damaged_block(self):
        first, second, third = thirds("tiny")
        expected = self.profile(first + third)
        for pack in (zstd, gzip.compress):
            packed = pack(second)
            folder = self.profile(pack(first) + packed[:4] + b"\xff" * (len(packed) - 4) + pack(third))
            self.assert_same(folder, expected)
            self.assertRegex(folder.errors, r"damaged block.* at byte \d+")

    def test_lz4_checksum_and_lost_header(self):
        data = (LOGS / "tiny.lz4").read_bytes()
        second = data.index(b"LZ4Block", 1)
        for place in (second + 2, second + 17):
            folder = self.profile(data[:place] + b"\xee" + data[place + 1 :])
            self.assertIn(f"1 damaged block, the first at byte {second}", folder.errors)
            self.assertNotIn("ApplicationEnd", folder.errors)

    def test_bad_bytes_become_replacement_characters(self):
        log = lines(application(**{"App Name": "caf?? \ud800"})).replace(b"??", b"\xe9!")
        self.assertEqual(self.profile(log).cells("application_information", "appName"), [("caf\ufffd! \ufffd",)])

    def test_nesting_limit(self):
        folder = self.profile(lines(application()) + b"[" * 200_000 + b"\n")
        self.assertIn("nested deeper than the limit of 100,000", folder.errors)

    def test_what_is_no_log_is_told_so(self):
        (self.tmp / "folder").mkdir()
        cases = {
            self.write("empty", b""): "is empty",
            self.write("stderr", b"25/01/01 00:00:01 INFO SparkContext: Running\n"): "driver or executor log",
            self.write("data.json", b'{"a": 1}\n'): "is not a Spark event log",
            self.write("start", application()[:2]): "no ApplicationStart",
            self.tmp / "folder": "holds no Spark event log",
            self.write("long", b"\x28\xb5\x2f\xfd\x00\xa8" + bytes(9)): "window over the limit",
            self.tmp / "absent": "No such file",
            self.tmp / "none*": "matches no file",
        }
        for path, words in cases.items():
            self.assertIn(words, self.sparkprof(path, status=1).stderr)

    def test_dropped_events_are_noticed(self):
        events = events_of("tiny")
        events.remove(next(event for event in events if is_kind(event, "TaskEnd")))
        events.remove(next(event for event in events if is_kind(event, "JobStart")))
        errors = self.profile(events).errors
        for words in ("lack 1 task: the listener dropped", "no end in the log for 1 ", "no start in the log for 1 "):
            self.assertIn(words, errors)
