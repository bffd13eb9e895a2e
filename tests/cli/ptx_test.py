import os
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import BUILD, LANEWISE
from ptx_images import images_in, ptxas_complaint


def is_binary(file):
    if not (file.is_file() and os.access(file, os.X_OK)):
        return False
    with file.open("rb") as contents:
        return contents.read(4) == b"\x7fELF"


class EmbeddedPtx(unittest.TestCase):
    def test_every_image_in_every_program_and_shared_library_assembles(self):
        images = {file: images_in(file) for file in BUILD.rglob("*") if is_binary(file)}
        for program in (LANEWISE, BUILD / "examples/vector_add", BUILD / "examples/group_sum"):
            self.assertTrue(images[program], f"found no PTX in {program}")
        owners = {image: file for file, found in images.items() for image in found}
        print(f"{len(owners)} images in {sum(map(bool, images.values()))} binaries")
        with ThreadPoolExecutor(2) as pool:
            complaints = zip(owners.values(), pool.map(ptxas_complaint, owners), strict=True)
            self.assertEqual([f"{file}: {complaint}" for file, complaint in complaints if complaint], [])

    def test_a_damaged_image_does_not_assemble(self):
        image = min(images_in(BUILD / "examples/vector_add"))
        self.assertIn("frobnicate", ptxas_complaint(image.replace(b"ret;", b"frobnicate;")))
