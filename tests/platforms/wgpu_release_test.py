"""How a build for iOS or Android gets wgpu-native. A local folder stands in for the release."""

import hashlib
import zipfile

from harness import BUILD, ROOT, CommandTest

PROJECT = f"""cmake_minimum_required(VERSION 3.25)
project(user NONE)
include("{ROOT}/cmake/cross/wgpu_release.cmake")
file(READ "${{LANEWISE_WGPU_ARCHIVE}}" library)
file(READ "${{LANEWISE_WGPU_INCLUDE}}/wgpu.h" header)
message(STATUS "found ${{library}} and ${{header}}")
"""
PINNED, UNPINNED = "android-aarch64", "ios-aarch64-simulator"


class WgpuRelease(CommandTest):
    def publish(self, platform, library="lib/libwgpu_native.a", contents="code"):
        """Gives the archive and its checksum."""
        file = self.folder / f"wgpu-{platform}-release.zip"
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(library, contents)
            archive.writestr("include/webgpu/wgpu.h", "declarations")
        return file, hashlib.sha256(file.read_bytes()).hexdigest()

    def configure(self, platform, status=0, **settings):
        self.write("CMakeLists.txt", PROJECT)
        settings = {"PLATFORM": platform, "RELEASE": self.folder.as_uri(), "ZIP": "", "SHA256": ""} | settings
        flags = [f"-DLANEWISE_WGPU_{name}={value}" for name, value in settings.items()]
        tools = BUILD / "lib/lanewise/tools/bin"
        result = self.execute(
            tools / "cmake", "-B", "out", "-G", "Ninja", f"-DCMAKE_MAKE_PROGRAM={tools}/ninja", *flags, status=status
        )
        return " ".join((result.stdout + result.stderr).split())

    def test_a_download_is_checked_and_kept_until_another_checksum_is_asked_for(self):
        file, checksum = self.publish(UNPINNED)
        self.assertIn("found code and declarations", self.configure(UNPINNED, SHA256=checksum.upper()))
        file.unlink()
        self.assertIn("found code", self.configure(UNPINNED, SHA256=checksum))
        self.assertIn("Cannot download", self.configure(UNPINNED, status=1, SHA256="0" * 64))
        _, checksum = self.publish(UNPINNED, contents="newer code")
        self.assertIn("found newer code", self.configure(UNPINNED, SHA256=checksum))

    def test_an_archive_that_is_not_the_pinned_one_is_never_unpacked(self):
        file, checksum = self.publish(PINNED)
        for settings in ({}, {"ZIP": file}):
            self.assertIn(f"has the SHA-256 {checksum}, and should", self.configure(PINNED, status=1, **settings))
        self.assertEqual(list(self.folder.rglob("libwgpu_native.a")), [])

    def test_with_no_checksum_on_record_it_asks_for_one_or_for_the_archive(self):
        file, _ = self.publish(UNPINNED)
        self.assertRegex(self.configure(UNPINNED, status=1), "No checksum .*LANEWISE_WGPU_SHA256.*LANEWISE_WGPU_ZIP")
        self.assertEqual(list(self.folder.glob("out/**/*.zip")), [])
        self.assertIn("found code", self.configure(UNPINNED, ZIP=file))

    def test_a_file_that_is_absent_or_of_something_else_is_named(self):
        self.assertIn("absent.zip', which does not exist", self.configure(UNPINNED, status=1, ZIP="absent.zip"))
        file, _ = self.publish(UNPINNED, library="README")
        self.assertIn("has no lib/libwgpu_native.a", self.configure(UNPINNED, status=1, ZIP=file))
