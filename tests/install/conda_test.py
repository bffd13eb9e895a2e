import json
import re
import sys
import tempfile
from pathlib import Path

from harness import BUILD, ROOT
from installation import TOOLS, InstallationTest


class CondaPackage(InstallationTest):
    def create_environment(self, scratch):
        script = ROOT / "scripts/environment.sh"
        manager = self.as_developer("bash", "-c", 'source "$0" && package_manager', script).stdout.strip()
        # What is new goes to the first cache, so that this run's package does not stay behind in the user's.
        facts = json.loads(self.as_developer(manager, "info", "--json").stdout)
        caches = ",".join([str(scratch / "packages"), *(facts.get("package cache") or facts["pkgs_dirs"])])
        channels = ["--override-channels", "--channel", (scratch / "dist").as_uri(), "--channel", "conda-forge"]
        create = [manager, "create", "--yes", "--prefix", scratch / "environment", *channels, "lanewise"]
        self.as_developer(*create, CONDA_PKGS_DIRS=caches)
        return scratch / "environment"

    def test_the_package_and_its_dependencies_are_all_that_is_needed(self):
        # Conda's packages do not promise to work under a path with a space.
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        script = ROOT / "scripts/conda_package.py"
        self.execute(sys.executable, "-B", script, BUILD, scratch / "dist", PATH=f"{TOOLS}/bin:/usr/bin:/bin")
        prefix = self.create_environment(scratch)

        (record,) = (prefix / "conda-meta").glob("lanewise-*.json")
        # These exist here, so using one would go unnoticed below. Paths of sources and headers are only for messages.
        of_the_build = [
            BUILD / "bin",
            BUILD / "lib",
            TOOLS / "bin/clang",
            TOOLS / "bin/ptxas",
            TOOLS / "lib",
            TOOLS / "nvvm",
        ]
        self.check_mentions_no(prefix, json.loads(record.read_text())["files"], *of_the_build)
        for program in ("lanewise", "lanewise-cc"):
            libraries = re.findall(r"(\S+)\.so\S* => (\S+)", self.execute("ldd", prefix / "bin" / program).stdout)
            from_outside = {name for name, path in libraries if not Path(path).is_relative_to(prefix)}
            glibc = {"libc", "libm", "libmvec", "libdl", "libpthread", "libresolv", "librt", "libutil", "libanl"}
            self.assertLessEqual(from_outside, glibc)

        self.check_runs_kernels(prefix)
        self.check_links_what_is_included(prefix)
        sass = self.execute(prefix / "bin/lanewise", "inspect", "starter/main.cpp", "--emit", "sass").stdout
        self.assertIn("FADD", sass)
        self.check_generates(prefix)
