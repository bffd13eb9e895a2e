import os
import tempfile
from pathlib import Path

from harness import ROOT
from installation import TOOLS, InstallationTest

USES = """
import sys
import lanewise as lw
print((lw.asarray([[1.0, 2.0], [3.0, 4.0]]) @ lw.ones(2)).tolist())
print(lw.llm.Model(sys.argv[1]).generate("Once upon a", max_tokens=2, temperature=0).text())
picture = lw.Scene(sys.argv[2]).render(32, 32).astype(int)
print("red" if picture[16, 16, 0] > picture[16, 16, 1] + 50 else picture[16, 16])
"""
KERNEL = """
import lanewise as lw
out = lw.empty(3, lw.int32)
lw.Kernel("void mark(lanewise::Index i, lanewise::Disjoint<int> out) { out[i] = 7; }", "mark")(3, out)
print(out.tolist())
"""


class Wheel(InstallationTest):
    def install(self, scratch):
        """The wheel is built from a git URL. NumPy is linked in, so that no index is needed."""
        builder = os.environ.get("LANEWISE_PYTHON")
        if not builder:
            self.skipTest("the build has no Python package; `./dev test` makes one")
        self.as_developer(builder, "-m", "venv", "--without-pip", scratch / "venv")
        pip = [builder, "-m", "pip", "--disable-pip-version-check"]
        offline = ["--no-deps", "--no-index", "--no-cache-dir"]
        url = f"git+{self.commit_working_tree().replace(' ', '%20')}"
        self.as_developer(*pip, "wheel", *offline, "--no-build-isolation", "--wheel-dir", scratch, url)
        (wheel,) = scratch.glob("lanewise-*-cp312-abi3-*.whl")
        self.as_developer(*pip, "--python", scratch / "venv", "install", *offline, wheel)
        numpy = Path(self.execute(builder, "-c", "import numpy; print(numpy.__path__[0], end='')").stdout)
        (scratch / "venv" / numpy.relative_to(Path(builder).parents[1])).symlink_to(numpy)
        return scratch / "venv"

    def test_it_needs_only_numpy_and_to_compile_the_tools(self):
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        prefix = self.install(scratch)
        python, bare = prefix / "bin/python", {"XDG_CACHE_HOME": str(scratch / "cache"), "LANEWISE_TOOLS": ""}
        files = [self.shared_files(f"data/{name}")[0] for name in ("llm/*K-F32.gguf", "gltf/Box/*/Box.glb")]
        self.assertEqual(self.execute(python, "-c", USES, *files, **bare).stdout, "[3.0, 7.0]\n time,\nred\n")
        self.check_generates(prefix)

        message = self.execute(python, "-c", KERNEL, status=1, **bare).stderr
        self.assertRegex(message, r"CompilerMissingError: .*\n  micromamba create .*environment.yml")
        equipped = bare | {"LANEWISE_TOOLS": str(TOOLS)}
        for variables in (equipped, bare):
            self.assertEqual(self.execute(python, "-c", KERNEL, **variables).stdout, "[7, 7, 7]\n")
        self.execute(prefix / "bin/lanewise", "run", ROOT / "examples/triangle.cpp", **equipped)
        self.assertTrue((self.folder / "triangle.png").is_file())
