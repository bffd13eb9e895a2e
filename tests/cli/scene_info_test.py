"""`lanewise info` on scenes and images, and `lanewise bench scene`."""

import json
import re
import struct

from harness import CommandTest


def triangles_in(file):
    """Counted from the file's JSON alone."""
    data = file.read_bytes()
    gltf = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]] if data[:4] == b"glTF" else data)

    def count(accessor):
        return gltf["accessors"][accessor]["count"]

    def of_primitive(primitive):
        corners = count(primitive.get("indices", primitive["attributes"]["POSITION"]))
        return {4: corners // 3, 5: corners - 2, 6: corners - 2}.get(primitive.get("mode", 4), 0)

    def of_node(index):
        node = gltf["nodes"][index]
        own = sum(map(of_primitive, gltf["meshes"][node["mesh"]]["primitives"])) if "mesh" in node else 0
        instancing = node.get("extensions", {}).get("EXT_mesh_gpu_instancing")
        copies = count(next(iter(instancing["attributes"].values()))) if instancing else 1
        return own * copies + sum(map(of_node, node.get("children", [])))

    return sum(map(of_node, gltf["scenes"][gltf.get("scene", 0)]["nodes"]))


class SceneInfoTest(CommandTest):
    def info(self, *arguments):
        return json.loads(self.lanewise("info", "--json", *arguments).stdout)

    def write_scene(self, name, **members):
        return self.write(name, json.dumps({"asset": {"version": "2.0"}} | members))

    def test_triangles_are_those_of_the_default_scene(self):
        for file in self.shared_files("data/gltf/**/*.gl[bt]*"):
            with self.subTest(file=file):
                if "KTX2" in file.name:
                    self.assertIn("KHR_texture_basisu", self.refusal("info", file))
                else:
                    self.assertEqual(self.info(file)["triangles"], triangles_in(file))

    def test_the_table_lists_clips(self):
        table = self.lanewise("info", *self.shared_files("data/gltf/Fox/*/Fox.glb")).stdout
        self.assertRegex(table, r"triangles +576\n(?s:.*)\n  1 +0.7083 s, Walk\n")

    def test_images_are_described_and_a_truncated_one_is_refused(self):
        (panorama,) = self.shared_files("data/env/*_1k.hdr")
        expected = {"format": "Radiance HDR", "width": 1024, "height": 512, "bits_per_channel": 32}
        self.assertEqual(self.info(panorama), expected)
        png = self.shared_files("data/images/pngsuite/basn2c16.png")[0].read_bytes()
        (self.folder / "a.jpg").write_bytes(png)
        self.assertEqual(self.info("a.jpg"), {"format": "PNG", "width": 32, "height": 32, "bits_per_channel": 16})
        (self.folder / "a.jpg").write_bytes(png[:200])
        self.assertIn("a.jpg: truncated", self.refusal("info", "a.jpg"))

    def test_names_stay_text(self):
        name = 'é "\x1b[2J\n'
        self.write_scene("a.txt", animations=[{"name": name}], extensionsUsed=[name])
        described = self.info("a.txt")
        self.assertEqual(described["animations"], [{"name": name, "duration": 0}])
        self.assertEqual((described["bounds"], described["extensions"]), (None, [name]))
        result = self.lanewise("info", "a.txt")
        self.assertNotIn("\x1b", result.stdout + result.stderr)
        self.assertIn("warning: a.txt: uses é", result.stderr)

    def test_a_file_outside_the_folder_needs_the_flag(self):
        self.write("a.bin", "1234")
        self.write_scene("scene/a.gltf", buffers=[{"uri": "../a.bin", "byteLength": 4}])
        self.assertIn("--allow-outside-files", self.refusal("info", "scene/a.gltf"))
        self.assertEqual(self.info("scene/a.gltf", "--allow-outside-files")["triangles"], 0)

    def test_a_file_of_no_known_kind_is_refused_as_what_its_name_says(self):
        self.assertIn("not a scene", self.refusal("info", self.write("a.GLB", "nonsense")))
        self.assertIn("not a PNG", self.refusal("info", self.write("a.png", "nonsense")))
        self.assertIn("name the model's folder", self.refusal("info", self.write("config.json", "{}")))

    def test_the_benchmark_loads_four_sizes_and_poses(self):
        output = self.lanewise("bench", "scene", "--triangles", "20000", "--nodes", "100").stdout
        self.assertEqual(re.findall(r"^ +(\d+) ", output, re.MULTILINE), ["2000", "4000", "10000", "20000"])
        self.assertIn("posing 100 nodes", output)
