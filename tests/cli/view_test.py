"""`lanewise view` and the examples that open a window, judged from the screen of an X server."""

import base64
import json
import math
import struct
import unittest

from harness import BUILD, LANEWISE, ROOT, CommandTest
from render_test import GREEN, GREY, RED, read_png
from x_server import MISSING, Desktop, eventually, running_server, slow_to_send_events

BLUE, YELLOW, WHITE = (0, 0, 255, 255), (255, 255, 0, 255), (255, 255, 255, 255)
SIZE = "240x180"


def box_scene(front=RED, animated=False):
    """A box of side 2: `front` faces +Z, green +X and blue +Y. Clips hold it 3 to the left, or right, or slide it."""
    faces = [
        (front, [-1, -1, 1, 1, -1, 1, -1, 1, 1, 1, 1, 1]),
        (GREEN, [1, -1, 1, 1, -1, -1, 1, 1, 1, 1, 1, -1]),
        (BLUE, [-1, 1, 1, 1, 1, 1, -1, 1, -1, 1, 1, -1]),
    ]
    clips = {"west": [-3, 0, 0, -3, 0, 0], "east": [3, 0, 0, 3, 0, 0], "slide": [-3, 0, 0, 3, 0, 0]}
    arrays = [*(corners for _, corners in faces), *clips.values(), [0, 3]]
    data = b"".join(struct.pack(f"{len(array)}f", *array).ljust(48, b"\0") for array in arrays)
    shapes = [(4, "VEC3")] * 3 + [(2, "VEC3")] * 3 + [(2, "SCALAR")]
    channels = [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]
    half = math.sqrt(0.5)
    scene = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1, 2]}],
        "nodes": [
            {"mesh": 0},
            {"name": "ahead", "camera": 0, "translation": [0, 0, 5]},
            {"name": "beside", "camera": 1, "translation": [4, 0, 0], "rotation": [0, half, 0, half]},
        ],
        "cameras": [
            {"type": "orthographic", "orthographic": {"xmag": 9, "ymag": 9, "znear": 0, "zfar": 9}},
            {"type": "perspective", "perspective": {"yfov": math.pi / 2, "znear": 0.1}},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": n}, "mode": 5, "material": n} for n in range(3)]}],
        "materials": [
            {
                "pbrMetallicRoughness": {"baseColorFactor": [level / 255 for level in colour]},
                "extensions": {"KHR_materials_unlit": {}},
            }
            for colour, _ in faces
        ],
        "accessors": [
            {"bufferView": 0, "byteOffset": 48 * n, "count": count, "type": shape, "componentType": 5126}
            for n, (count, shape) in enumerate(shapes)
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
    }
    if animated:
        scene["animations"] = [
            {"name": name, "channels": channels, "samplers": [{"input": 6, "output": 3 + n}]}
            for n, name in enumerate(clips)
        ]
    return json.dumps(scene)


def square(side, x=120, y=90):
    return x - side / 2, y - side / 2, x + side / 2, y + side / 2


class SceneTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.scene = self.write("é box.gltf", box_scene())


class WithoutDisplay(SceneTest):
    def test_view_says_why_and_what_else_to_use(self):
        self.assertRegex(self.refusal("view", self.scene), "no display.*DISPLAY.*lanewise render")

    def test_bad_input_is_reported_before_the_display(self):
        self.assertIn("absent.glb", self.refusal("view", "absent.glb"))
        self.assertIn("no clip 'run'", self.refusal("view", self.scene, "--clip", "run"))
        self.assertIn("--size", self.refusal("view", "--size", "0x9"))

    def test_help_lists_the_controls(self):
        self.assertRegex(self.lanewise("view", "--help").stdout, r"\n +Space +Pause or play\n")

    def test_no_program_needs_sdl_or_x11_to_start(self):
        for program in (LANEWISE, BUILD / "examples/particles"):
            self.assertNotRegex(self.execute("ldd", program).stdout, "SDL|X11|wayland")

    def test_particles_settle_on_the_two_wings_of_the_attractor(self):
        self.assertIn("no display", self.execute(BUILD / "examples/particles").stderr)
        rows = read_png(self.folder / "particles.png")

        def lit_share(x, z):
            pixels_a_unit = 256 / (75 - x) / math.tan(math.pi / 8)
            column, row = round(256 + x * pixels_a_unit), round(256 - (z - 25) * pixels_a_unit)
            patch = [pixel for line in rows[row - 4 : row + 4] for pixel in line[column - 4 : column + 4]]
            return sum(pixel[2] > 0 for pixel in patch) / len(patch)

        # They start in a box around all these places. Each wing circles a fixed point, at x = y = ±√72 and z = 27.
        for x, z in ((0, 18), (-math.sqrt(72), 27), (math.sqrt(72), 27)):
            self.assertGreater(lit_share(x, z), 0.3)
        self.assertEqual([lit_share(0, 42), lit_share(-15, 8), lit_share(15, 8)], [0, 0, 0])


@unittest.skipIf(MISSING, f"{' and '.join(MISSING)} must be installed")
class InWindow(SceneTest):
    @classmethod
    def setUpClass(cls):
        cls.desktop = Desktop(cls.enterClassContext(running_server()))
        cls.addClassCleanup(cls.desktop.close)

    def launch(self, *command, title, **variables):
        self.process = self.enterContext(self.start(*command, **self.desktop.variables | variables))
        self.addCleanup(self.process.kill)
        self.window = int(
            eventually(lambda: self.alive() and self.desktop.xdotool("search", "--name", title, check=False))
        )
        self.act("windowmove", self.window, 0, 0, "windowfocus", "--sync", self.window, "mousemove", 120, 90)

    def view(self, *arguments, **variables):
        self.launch(LANEWISE, "view", "--size", SIZE, *arguments, title=" - Lanewise", **variables)

    def alive(self):
        if self.process.poll() is not None:
            self.fail(f"it ended with status {self.process.returncode}: {self.process.stderr.read()}")
        return True

    def act(self, *words):
        self.desktop.xdotool(*words)

    def drag(self, button, right, down):
        self.act("mousemove", 120, 90, "mousedown", button, "mousemove", 120 + right, 90 + down, "mouseup", button)

    def box(self, colour):
        return self.alive() and self.desktop.screenshot().box(colour)

    def expect_box(self, colour, wanted):
        """MSAA may take a pixel from each side."""
        return eventually(lambda: self.box(colour), lambda box: box and math.dist(box, wanted) <= 2.5)

    def expect_title(self, title):
        eventually(
            lambda: self.alive() and self.desktop.xdotool("getwindowname", self.window), lambda seen: title in seen
        )

    def expect_as_rendered(self, *flags, size=SIZE):
        self.lanewise("render", self.scene, "-o", "wanted.png", "--size", size, *flags)
        wanted = read_png(self.folder / "wanted.png")

        def wrong_pixels():
            shown = self.alive() and self.desktop.screenshot().rows(len(wanted[0]), len(wanted))
            pairs = (pair for rows in zip(shown, wanted, strict=True) for pair in zip(*rows, strict=True))
            return sum(math.dist(*pair) > 2 for pair in pairs)

        eventually(wrong_pixels, lambda count: count == 0)

    def finish(self):
        """What it wrote to standard error."""
        eventually(lambda: self.process.poll() is not None)
        errors = self.process.stderr.read()
        self.assertEqual(self.process.returncode, 0, errors)
        return errors

    def test_it_shows_what_render_draws_at_each_size(self):
        flags = ("--orbit", "30,20", "--background", "#204060")
        self.view(self.scene, *flags)
        self.expect_as_rendered(*flags)
        self.expect_title("é box.gltf - Lanewise")
        for width, height in ((333, 211), (1, 1), (101, 300)):
            self.act("windowsize", self.window, width, height)
            self.expect_as_rendered(*flags, size=f"{width}x{height}")
        self.desktop.ask_to_close(self.window)
        self.assertEqual(self.finish(), "")

    def test_it_closes_cleanly_on_a_busy_server(self):
        self.view(self.scene, **self.enterContext(slow_to_send_events(self.desktop.variables)))
        self.expect_box(RED, square(162))
        self.desktop.ask_to_close(self.window)
        self.assertEqual(self.finish(), "")

    def test_the_mouse_orbits_pans_and_zooms(self):
        self.view(self.scene)
        framed = square(162)
        self.expect_box(RED, framed)
        self.drag(1, -90, 0)
        self.expect_box(GREEN, framed)
        self.drag(1, 0, 400)
        self.expect_box(BLUE, framed)
        self.act("key", "Home")
        self.expect_box(RED, framed)

        # In half sides of the box, from the camera to its middle, after five notches.
        distance = (1 + 1 / (0.9 * math.tan(math.pi / 8))) * 1.125**5
        side = 180 / math.tan(math.pi / 8) / (distance - 1)
        self.act("mousemove", 120, 90, "click", "--repeat", 5, "--delay", 5, 5)
        self.expect_box(RED, square(side))
        self.drag(3, 40, -20)
        parallax = distance / (distance - 1)
        self.expect_box(RED, square(side, 120 + 40 * parallax, 90 - 20 * parallax))
        self.act("keydown", "shift")
        self.drag(1, -40, 20)
        self.act("keyup", "shift")
        self.expect_box(RED, square(side))
        self.act("key", "f")
        self.expect_box(RED, framed)

    def test_keys_orbit_and_choose_cameras(self):
        self.view(self.scene)
        self.expect_box(RED, square(162))
        self.act("key", *["Left"] * 6)
        self.expect_box(GREEN, square(162))
        self.act("key", "c")
        self.expect_box(RED, square(20))
        self.expect_title("camera ahead")
        self.act("key", "c")
        self.expect_box(GREEN, square(60))
        # The user goes on from the scene's camera, 4 from the middle.
        self.act("key", "minus", "minus")
        self.expect_box(GREEN, square(180 / (4 * 1.125**2 - 1)))
        self.expect_title("box.gltf - Lanewise")
        self.act("key", "Escape")
        self.finish()

    def test_clips_are_chosen_played_and_paused(self):
        self.view(self.write("moving.gltf", box_scene(animated=True)), "--camera", "ahead", "--clip", "east")
        self.expect_box(RED, square(20, 150))
        self.act("key", "p")
        self.expect_box(RED, square(20, 90))
        self.expect_title("clip west")
        self.act("key", "p")
        self.expect_box(RED, square(20))
        self.act("key", "p")
        eventually(lambda: self.box(RED), lambda box: box and box[0] > 115)
        eventually(lambda: self.box(RED), lambda box: box and box[0] < 105)
        self.act("key", "space")
        self.expect_title("clip slide, paused")
        self.expect_no_redraw()
        self.act("key", "space")
        self.expect_box(GREY, (0, 0, 240, 180))

    def expect_no_redraw(self):
        """A mark on the window outlasts events that change nothing. Titles show that they have been handled."""

        def handle_all(name):
            self.desktop.drop(self.window, self.folder / name)
            self.expect_title(f"{name}: ")

        def marked_through_events():
            self.desktop.paint(self.window, WHITE, 240, 180)
            self.act("key", "z", "mousemove", 30, 30, "mousemove", 120, 90, "click", 1)
            handle_all("first")
            handle_all("second")
            return self.box(WHITE)

        # A frame from before may still be on its way.
        eventually(marked_through_events)
        self.assertEqual(marked_through_events(), (0, 0, 240, 180))

    def test_it_redraws_only_when_it_must(self):
        self.view(self.scene)
        self.expect_box(RED, square(162))
        self.expect_no_redraw()
        self.act("windowunmap", "--sync", self.window, "windowmap", self.window)
        self.expect_box(RED, square(162))

    def test_a_dropped_scene_is_shown_and_a_bad_one_is_not(self):
        self.view()
        self.expect_box(GREY, (0, 0, 240, 180))
        self.expect_title("Drop a scene here")
        self.desktop.drop(self.window, self.scene)
        self.expect_box(RED, square(162))

        bad = self.write("cut.gltf", box_scene()[:100])
        self.desktop.drop(self.window, bad)
        self.expect_title("cut.gltf: ")
        self.act("key", *["Left"] * 6)
        self.expect_box(GREEN, square(162))
        self.expect_title("é box.gltf")

        self.desktop.drop(self.window, self.write("notes.bin", "\0"), self.write("100% ♻.gltf", box_scene(YELLOW)))
        self.expect_box(YELLOW, square(162))
        self.act("key", "q")
        self.assertRegex(self.finish(), r"^lanewise: error: [^\n]*cut\.gltf: [^\n]+\n$")

    def test_a_dense_display_gets_all_its_pixels(self):
        self.view(self.scene, SDL_VIDEO_X11_SCALING_FACTOR="2")
        self.expect_box(GREY, (0, 0, 480, 360))
        self.expect_box(RED, square(324, 240, 180))

    def test_a_driver_that_shows_nothing_is_no_display(self):
        variables = self.desktop.variables | {"SDL_VIDEO_DRIVER": "dummy"}
        self.assertIn("no display", self.refusal("view", self.scene, **variables))

    def test_the_model_viewer_example_through_lanewise_run(self):
        self.launch(LANEWISE, "run", ROOT / "examples/model_viewer.cpp", "--", self.scene, title="box.gltf")
        self.act("windowsize", self.window, 240, 180)
        self.expect_box(RED, square(162))
        self.drag(1, -90, 0)
        self.expect_box(GREEN, square(162))
        self.desktop.ask_to_close(self.window)
        self.finish()

    def test_the_particles_example_moves(self):
        self.launch(BUILD / "examples/particles", title="Particles")
        pictures = set()

        def count_pictures():
            pictures.add(self.alive() and self.desktop.screenshot().data)
            return len(pictures)

        eventually(count_pictures, lambda count: count > 4)
        self.desktop.ask_to_close(self.window)
        self.finish()
