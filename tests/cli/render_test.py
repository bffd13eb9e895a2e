"""`lanewise render` and `bench render`, on scenes that the tests write."""

import base64
import json
import struct
import zlib

from harness import BUILD, CommandTest

RED, GREEN, GREY = (255, 0, 0, 255), (0, 255, 0, 255), (51, 51, 51, 255)


def predicted(kind, left, above, corner):
    nearest = min((left, above, corner), key=lambda value: abs(left + above - corner - value))
    return (0, left, above, (left + above) // 2, nearest)[kind]


def read_png(path):
    """Rows of RGBA pixels, from 8-bit RGB or RGBA."""
    data, at, chunks = path.read_bytes(), 8, {}
    while at < len(data):
        length, name = struct.unpack_from(">I4s", data, at)
        chunks[name] = chunks.get(name, b"") + data[at + 8 : at + 8 + length]
        at += length + 12
    width, height, _, colour = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    step = {2: 3, 6: 4}[colour]
    stream, above, rows = iter(zlib.decompress(chunks[b"IDAT"])), [0] * (width + 1) * step, []
    for _ in range(height):
        kind, row = next(stream), [0] * step
        for x in range(width * step):
            row.append((next(stream) + predicted(kind, row[x], above[x + step], above[x])) % 256)
        rows.append([(*row[x : x + step], 255)[:4] for x in range(step, len(row), step)])
        above = row
    return rows


def sliding_square(material):
    """A square of side 2. Clip "slide" moves it from x = -3 to 3 in two seconds, and "lift" along y instead."""
    floats = [-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0, 0, 2, -3, 0, 0, 3, 0, 0, 0, -3, 0, 0, 3, 0]
    data = struct.pack(f"{len(floats)}f", *floats)
    shapes = [(0, 4, "VEC3"), (48, 2, "SCALAR"), (56, 2, "VEC3"), (80, 2, "VEC3")]
    channels = [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]
    lens = {"xmag": 8, "ymag": 8, "znear": 0, "zfar": 9}
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"name": "tripod", "camera": 0, "translation": [0, 0, 5]}],
        "cameras": [{"name": "wide", "type": "orthographic", "orthographic": lens}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": 0}]}],
        "materials": [material],
        "animations": [
            {"name": name, "channels": channels, "samplers": [{"input": 1, "output": output}]}
            for name, output in (("slide", 2), ("lift", 3))
        ],
        "accessors": [
            {"bufferView": 0, "byteOffset": offset, "count": count, "type": shape, "componentType": 5126}
            for offset, count, shape in shapes
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
    }


def centre_of(colour, rows):
    places = [(x + 0.5, y + 0.5) for y, row in enumerate(rows) for x, pixel in enumerate(row) if pixel == colour]
    return tuple(sum(axis) / len(places) for axis in zip(*places, strict=True))


class Render(CommandTest):
    def setUp(self):
        super().setUp()
        red = {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "extensions": {"KHR_materials_unlit": {}}}
        self.scene = self.write("é scene.gltf", json.dumps(sliding_square(red)))

    def picture(self, *flags, **variables):
        result = self.lanewise("render", self.scene, "-o", "out.png", "--size", "48x32", *flags, **variables)
        self.assertEqual(result.stdout + result.stderr, "")
        return read_png(self.folder / "out.png")

    def test_every_moment_of_an_animation_has_the_same_camera(self):
        first = self.picture(LANEWISE_DEVICE="cpu")
        self.assertEqual((len(first[0]), len(first), first[0][0]), (48, 32, GREY))
        start, end = centre_of(RED, first), centre_of(RED, self.picture("--time", "9"))
        self.assertLess(start[0], 12)
        self.assertEqual(end, (48 - start[0], 16))
        self.assertEqual(centre_of(RED, self.picture("--time", "1")), (24, 16))

    def test_clips_and_cameras_are_chosen_by_name_or_number(self):
        self.assertEqual(centre_of(RED, self.picture("--camera", "wide", "--clip", "lift")), (24, 22))
        self.assertEqual(centre_of(RED, self.picture("--camera", "0", "--clip", "0")), (18, 16))
        self.assertEqual(centre_of(RED, self.picture("--camera", "tripod", "--clip", "none")), (24, 16))
        self.assertEqual(centre_of(RED, self.picture("--orbit", "180,0")), ())

    def test_backgrounds(self):
        self.assertEqual(self.picture("--background", "#00ff00")[0][0], GREEN)
        rows = self.picture("--background", "transparent", "--clip", "none")
        self.assertEqual((rows[0][0][3], rows[16][24]), (0, RED))

    def test_an_environment_lights_the_scene_and_may_be_its_background(self):
        self.scene = self.write("mirror.gltf", json.dumps(sliding_square({})))
        # Green of 0.5 all round, which is 188 in sRGB.
        (self.folder / "sky.hdr").write_bytes(
            b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n" + b"\0\x80\0\x80" * 2
        )
        flags = ("--env", "sky.hdr", "--background", "environment", "--clip", "none")
        rows = self.picture(*flags, "--exposure", "4", "--env-intensity", "0.25")
        for red, green, _, _ in (rows[0][0], rows[16][24]):
            self.assertAlmostEqual(green, 188, delta=2)
            self.assertLess(red, 4)

    def test_bad_input_is_named_and_leaves_the_output_alone(self):
        output = self.write("out.png", "precious")
        cases = [
            (["--size", "12"], "--size is '12'"),
            (["--size", "0x5"], "--size is '0x5'"),
            (["--size", "999999x5"], "along a side at most"),
            (["--background", "#12345"], "--background"),
            (["--orbit", "nan,0"], "--orbit"),
            (["--orbit", "1,2", "--camera", "0"], "give one"),
            (["--clip", "dance"], '0 ("slide"), 1 ("lift")'),
            (["--camera", "1"], "no camera '1'"),
            (["--env", "absent.hdr"], "absent.hdr"),
            (["--device", "cpu"], "only webgpu"),
        ]
        for flags, phrase in cases:
            with self.subTest(flags=flags):
                self.assertIn(phrase, self.refusal("render", self.scene, "-o", output, *flags))
        self.assertIn("absent.glb", self.refusal("render", "absent.glb", "-o", output))
        self.assertIn("nowhere", self.refusal("render", self.scene, "-o", "nowhere/out.png", "--size", "8x8"))
        self.assertIn("--output", self.refusal("render", self.scene, status=2))
        self.assertEqual(output.read_text(), "precious")

    def test_the_benchmark_times_the_scene_and_both_crowds(self):
        result = self.lanewise("bench", "render", self.scene, "--size", "64x64", "--frames", "2", "--nodes", "20")
        self.assertEqual(result.stdout.count("frames/s"), 3)

    def test_the_examples_draw(self):
        self.execute(BUILD / "examples/triangle")
        rows = read_png(self.folder / "triangle.png")
        self.assertEqual(rows[0][0], (0, 0, 0, 255))
        self.assertGreater(rows[60][256][0], 240)
        self.execute(BUILD / "examples/textured_cube", "cube.png")
        self.assertGreater(len(set(read_png(self.folder / "cube.png")[256])), 4)
