"""Builds the libraries for another platform, and runs programs on it under an emulator."""

import hashlib
import json
import os
import shutil
from pathlib import Path

from harness import BUILD, ROOT, SHARED, CommandTest

# As `./dev cross`, which would also configure the build folder that other tests are using.
BUILDS = """root=$0; source "$root/scripts/environment.sh"; source "$root/scripts/build.sh"; use_tools
libraries=$(cross_environment); build_for "$1" "$libraries" "$build/cross/$1-$3" "$2"; printf %s "$libraries"
"""


# Compiling the command for Windows, and the codecs for arm64, takes minutes more.
IS_THOROUGH = os.environ.get("LANEWISE_CROSS_TESTS") == "all"
HERE = Path(__file__).parent

MATERIAL = ("gltf/Unicode*/glTF", "gltf/Box/glTF-Draco", "gltf/BoxMeshopt", "gltf/BoxTexturedWebP", "obj/Spider")
MATERIAL += ("llm/split", "images/jpeg-ijg", "mnist/t10k-labels*")
SOUND_FILES = ("*.gltf", "*.glb", "*.obj", "*-00002-of-*.gguf", "*.jpg", "*.gz")
# As a scene spells a buffer's name, and part of the refusal.
BAD_LINKS = (
    ("../outside.bin", "leads outside"),
    ("..%5Coutside.bin", "leads outside"),
    ("link.bin", "leads outside"),
    ("%FF.bin", "cannot find"),
)


def scene_with_buffer(uri):
    return {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": uri, "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    }


class DebianSource(CommandTest):
    def unpack(self, sha256, *, status=0, **variables):
        """With no apt on the path, so that only `variables` can name a source."""
        script = self.write(
            "unpack.cmake",
            f'include("{ROOT}/cmake/cross/debian_source.cmake")\n'
            f"lanewise_debian_source(source s/small/small_1.orig.tar.gz {sha256})\n"
            'file(READ "${source}/small.h" text)\nmessage("${text}")\n',
        )
        return self.execute(shutil.which("cmake"), "-P", script, status=status, PATH="", **variables).stderr

    def test_an_archive_is_checked_and_then_kept(self):
        self.write("small-1/small.h", "the header")
        pool = self.folder / "mirror/pool/main/s/small"
        archive = Path(shutil.make_archive(str(pool / "small_1.orig"), "gztar", self.folder, "small-1"))
        sha256 = hashlib.sha256(archive.read_bytes()).hexdigest()
        self.assertIn("LANEWISE_DEBIAN_MIRROR", self.unpack(sha256, status=1))
        self.assertIn(sha256, self.unpack("0" * 64, status=1, LANEWISE_SOURCE_ARCHIVES=str(pool)))
        self.assertIn("the header", self.unpack(sha256, LANEWISE_DEBIAN_MIRROR=(self.folder / "mirror").as_uri()))
        self.assertIn("the header", self.unpack(sha256))


class CrossBuild(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment["LANG"] = "C.UTF-8"
        self.home = self.folder / "Zoë 模型"
        self.home.mkdir()

    def build(self, platform, emulator, library_programs):
        """Gives the core's programs and the others, with no suffix, and the folder of the platform's libraries."""
        if not shutil.which(emulator, path=self.environment["PATH"]):
            self.skipTest(f"{emulator} is not installed")
        core = [*self.shared_files("acceptance/runs/*.cpp"), HERE / "conventions.cpp"]
        sources = [*core, *(HERE / f"{name}.cpp" for name in library_programs)]
        built = self.execute("bash", "-ec", BUILDS, ROOT, platform, ";".join(map(str, sources)), "tests", **os.environ)
        programs = [BUILD / f"cross/{platform}-tests/bin" / source.stem for source in sources]
        return programs[: len(core)], programs[len(core) :], Path(built.stdout)

    def build_command(self, platform):
        variables = os.environ | {"LANEWISE_APP": "src/cli/portable", "LANEWISE_CROSS_TARGETS": "cpu"}
        self.execute("bash", "-ec", BUILDS, ROOT, platform, "", "command", **variables)
        return BUILD / f"cross/{platform}-command/bin/lanewise"

    def check_runs(self, commands):
        for command in commands:
            with self.subTest(command[-1].name):
                self.assertEqual(self.execute(*command, LANEWISE_DEVICE="cpu").stdout, "ok\n")
        for device, cause in (("cuda", "no NVIDIA driver"), ("check", "needs Linux on an x86-64")):
            self.assertIn(cause, self.execute(*commands[-1], status=1, LANEWISE_DEVICE=device).stdout)

    def copy_material(self):
        """Gives the names of the files to read, from the working folder."""
        for pattern in MATERIAL:
            (source,) = self.shared_files(f"data/{pattern}")
            folder = self.home / source.stem
            folder.mkdir()
            for file in source.iterdir() if source.is_dir() else [source]:
                shutil.copyfile(file, folder / file.name)
        return [file.relative_to(self.folder) for pattern in SOUND_FILES for file in sorted(self.home.rglob(pattern))]

    def check_files(self, command):
        """The program reads and writes what the native one does, and refuses the same."""
        names = self.copy_material()
        found = self.execute(*command, *names).stdout
        written = {file: file.read_bytes() for file in self.home.rglob("副本.png")}
        self.assertEqual(len(written), 3)
        self.assertEqual(list(self.home.rglob("*.partial")), [])
        self.assertEqual([line for line in found.splitlines() if line.startswith(("error", "warning"))], [])
        self.assertEqual(found, self.execute(BUILD / "tests/platform_files", *names).stdout)
        self.assertEqual(written, {file: file.read_bytes() for file in written})

        absent, folder = f"{self.home.name}/Ærø.gguf", self.home.name
        self.assertIn(f"{absent}: cannot open it: No such file", self.execute(*command, absent).stdout)
        self.assertIn(f"{folder}: is a folder", self.execute(*command, folder).stdout)
        (self.home / "link.bin").symlink_to(self.write("outside.bin", "\0" * 36))
        for uri, cause in BAD_LINKS:
            with self.subTest(uri):
                scene = self.write(f"{folder}/bad.gltf", json.dumps(scene_with_buffer(uri)))
                self.assertIn(cause, self.execute(*command, scene.relative_to(self.folder)).stdout)

    def check_command(self, command):
        (expectations,) = self.shared_files("data/llm/expected/llamacpp-greedy.jsonl")
        expected = json.loads(expectations.read_text().splitlines()[0])
        model = Path(shutil.copy(SHARED / "data/llm" / expected["model"], self.home)).relative_to(self.folder)
        flags = ("--device", "cpu", "--temperature", "0", "--max-tokens", str(expected["new_tokens"]), "--json")
        story = self.execute(*command, "generate", model, "--prompt", expected["prompt"], *flags).stdout
        self.assertEqual(json.loads(story)["ids"], expected["ids"])
        self.assertIn("cannot download", self.execute(*command, "tokenize", "owner/model", status=1).stderr)

        ours, native = model.with_name("小.gguf"), model.with_name("native.gguf")
        self.execute(*command, "quantize", model, ours, "--type", "Q8_0")
        self.lanewise("quantize", model, native, "--type", "Q8_0")
        self.assertEqual((self.folder / ours).read_bytes(), (self.folder / native).read_bytes())

    def test_linux_on_arm64(self):
        core, others, libraries = self.build("linux-arm64", "qemu-aarch64", ["files"] if IS_THOROUGH else [])
        emulator = ("qemu-aarch64", "-L", libraries / "aarch64-conda-linux-gnu/sysroot")
        self.check_runs([(*emulator, each) for each in core])
        if IS_THOROUGH:
            self.check_files((*emulator, others[0]))

    def test_windows(self):
        core, others, _ = self.build("windows-x86_64", "wine", ["files"])
        self.environment |= {"WINEPREFIX": str(self.folder / "wine"), "WINEDEBUG": "-all"}
        # Wine's services would inherit a pipe, and keep it open for seconds after each program.
        (self.folder / "wine").mkdir()
        self.addCleanup(self.execute, "sh", "-c", "wineserver --kill; wineserver --wait")
        self.execute("sh", "-c", "exec >/dev/null 2>&1; wineserver --persistent && wineboot --init")

        def under_wine(program):
            return ("wine", Path(shutil.copy(program.with_suffix(".exe"), self.home)))

        self.check_runs([under_wine(each) for each in core])
        self.check_files(under_wine(others[0]))
        if IS_THOROUGH:
            self.check_command(under_wine(self.build_command("windows-x86_64")))
