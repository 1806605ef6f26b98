"""Each way to install, tried outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from harness import LOGS, Case
from test_remote import zipped
from web_server import CLEAN_ENV, serve

ROOT = LOGS.parent.parent
# What the manylinux standard lets a wheel assume.
ON_EVERY_LINUX = {"libc", "libm", "libdl", "libpthread", "libresolv", "libgcc_s", "libstdc++", "libz", "libexpat"}


class Install(Case):
    def call(self, *command, **env):
        done = subprocess.run(command, cwd=self.tmp, env=os.environ | env, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done

    def check_program(self, program):
        self.assertIn("with NVTX ranges", self.call(program, "--version").stdout)
        recorded = self.call(program, "nvtx", "record", "-o", "ranges", program, LOGS / "sample.zstd")
        self.assertEqual(recorded.stdout, self.sparkprof(LOGS / "sample.zstd").stdout)
        self.assertIn("sparkprof:load log", self.call(program, "nvtx", "summary", "ranges").stdout)
        self.assertIn(str(self.tmp), self.call(program, "nvtx", "conf").stdout)
        self.call(program, self.write("log.zip", zipped("log", (LOGS / "tiny.snappy").read_bytes())))

    def pip_install(self, what):
        self.call(sys.executable, "-m", "venv", "venv")
        self.call("venv/bin/pip", "install", "--no-deps", what)
        self.check_program(self.tmp / "venv/bin/sparkprof")
        script = f"import sparkprof; print(sparkprof.load('{LOGS}/sample.zstd').findings[0].kind)"
        self.assertEqual(self.call("venv/bin/python", "-c", script).stdout, "skew\n")

    def clone(self):
        """Of the working tree, so that what is not yet committed is tested too."""
        shutil.copytree(
            ROOT, self.tmp / "clone", ignore=shutil.ignore_patterns(".git", "build", "node_modules", ".*_cache")
        )
        for step in ("init", "add .", "-c user.name=test -c user.email=test@localhost commit -m test"):
            self.call("git", "-C", "clone", *step.split())
        return self.tmp / "clone"

    def test_pip_from_a_clone(self):
        self.pip_install(self.clone())

    def test_pip_from_a_git_url(self):
        self.pip_install(f"git+{self.clone().as_uri()}")

    def test_the_wheel_brings_its_own_libraries(self):
        (wheel,) = ROOT.glob("build/dist/*manylinux*.whl")
        self.pip_install(wheel)
        listing = "<ListBucketResult><Contents><Key>log</Key></Contents></ListBucketResult>"
        log = zipped("log", (LOGS / "tiny.snappy").read_bytes())
        url, _ = serve(self, lambda request: request.reply(200, listing if "?" in request.path else log))
        (program,) = self.tmp.glob("venv/lib/*/site-packages/sparkprof/bin/sparkprof")
        done = self.call(program, "s3://bucket", **CLEAN_ENV | {"AWS_ENDPOINT_URL": url, "LD_DEBUG": "files"})
        loaded = [Path(path) for path in re.findall(r"calling init: (\S+)", done.stderr)]
        from_system = {path.name.split(".")[0] for path in loaded if self.tmp not in path.parents}
        self.assertLessEqual({name for name in from_system if not name.startswith("ld-")}, ON_EVERY_LINUX)
        self.assertTrue(any("libsnappy" in path.name for path in loaded))

    def check_prefix(self, prefix):
        self.check_program(prefix / "bin/sparkprof")
        (description,) = prefix.rglob("sparkprof.pc")
        flags = self.call("pkg-config", "--cflags", "--libs", description).stdout.split()
        self.call("cc", "-Wall", "-Werror", ROOT / "examples/slowest_stage.c", *flags, "-o", "example")
        said = self.call("./example", LOGS / "sample.zstd", LD_LIBRARY_PATH=str(description.parent.parent)).stdout
        self.assertRegex(said, r"stage 14 took 11\d\d\d ms")

    def test_cmake_install_with_its_manual_and_completions(self):
        prefix = self.tmp / "prefix"
        self.call("cmake", "--install", Path(os.environ["SPARKPROF"]).parent, "--prefix", prefix)
        self.check_prefix(prefix)
        manual = self.call("groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/sparkprof.1")
        self.assertEqual((manual.stderr, "--fail-on-regression PCT" in manual.stdout), ("", True))
        bash = "source prefix/share/bash-completion/completions/sparkprof; COMP_WORDS=(sparkprof {}); COMP_CWORD={}; "
        zsh = "compadd() {{ shift; print -l -- ${{(M)@:#$words[-1]*}} }}; _files() {{ }}; "
        zsh += "words=(sparkprof {}); CURRENT={}; "
        for typed, offered in {
            "tim": "timeline",
            "nvtx su": "summary",
            "compare a --fail": "--fail-on-regression",
        }.items():
            at = len(typed.split())
            scripts = {
                "bash": bash.format(typed, at) + "_sparkprof; echo $COMPREPLY",
                "zsh": zsh.format(typed, at + 1) + "source prefix/share/zsh/vendor-completions/_sparkprof",
                "fish": f"source prefix/share/fish/vendor_completions.d/*; complete -C 'sparkprof {typed}'",
            }
            for shell, script in scripts.items():
                self.assertEqual(self.call(shell, "-c", script, HOME=str(self.tmp)).stdout.split()[0], offered, shell)

    def test_the_deb(self):
        (deb,) = ROOT.glob("build/dist/*.deb")
        depends = self.call("dpkg-deb", "--field", deb, "Depends").stdout
        self.assertEqual(
            [name for name in ("libzstd", "libsnappy", "libzip", "libcurl", "libexpat") if name not in depends], []
        )
        self.call("dpkg-deb", "--extract", deb, "root")
        self.check_prefix(self.tmp / "root/usr")
