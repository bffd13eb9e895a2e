import json
import shutil

from harness import ROOT
from installation import TOOLS, InstallationTest


class FromGit(InstallationTest):
    def setUp(self):
        super().setUp()
        self.url = self.commit_working_tree()

    def test_an_installation_outlives_its_checkout_and_can_be_moved(self):
        checkout, prefix = self.folder / "checkout", self.folder / "moved here"
        self.execute("git", "clone", "--quiet", self.url, checkout)
        self.as_developer(checkout / "dev", "install", "first place")
        shutil.rmtree(checkout)
        (self.folder / "first place").rename(prefix)
        self.check_runs_kernels(prefix)
        self.check_links_what_is_included(prefix)

        link = prefix / "lib/lanewise/tools"
        link.unlink()
        link.symlink_to(self.folder / "deleted")
        message = self.execute(prefix / "bin/lanewise", "run", "starter/main.cpp", status=1).stderr
        self.assertIn(f"{self.folder}/deleted/bin/clang++ is missing", message)
        self.assertIn(f"--file '{prefix}/share/lanewise/environment.yml'", message)
        self.assertTrue((prefix / "share/lanewise/environment.yml").is_file())
        self.check_generates(prefix)

    def test_fetch_content_builds_only_what_is_asked_for_and_leaves_the_parent_alone(self):
        fetched = self.folder / "fetched"

        def with_ccache(*command):
            """With `./dev`'s settings for a checkout at `fetched`."""
            script = 'root=$0; source "$0/scripts/environment.sh"; source "$0/scripts/build.sh"; use_tools; '
            script += 'export CCACHE_BASEDIR=$1; [[ ! -d $1 ]] || share_precompiled_headers "$1"; '
            return self.as_developer("bash", "-ec", script + 'exec "${@:2}"', ROOT, fetched, *command)

        flags = ["-G", "Ninja", f"-DURL={self.url}", f"-DFETCHED={fetched}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        with_ccache(*self.consumer_configuration(*flags, f"-DCMAKE_CXX_COMPILER_LAUNCHER={TOOLS}/bin/ccache"))
        self.check_consumer(with_ccache)

        commands = json.loads((self.folder / "out/compile_commands.json").read_text())
        self.assertEqual(len(commands), 4)
        self.assertNotRegex(" ".join(entry["command"] for entry in commands), "-O2|-Wno-missing")
        self.assertEqual([file.name for file in (fetched / "build/bin").iterdir()], ["lanewise-cc"])
        self.assertNotRegex((fetched / "build/CMakeCache.txt").read_text(), "simdjson|CURL|Catch2")
        self.assertNotIn("LLVM_DIR", (self.folder / "out/CMakeCache.txt").read_text())

        self.check_consumer_draws(with_ccache, "-DLANEWISE_COMPONENTS=scene;gfx")
