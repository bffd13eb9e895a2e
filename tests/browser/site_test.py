"""The pages of `./dev web`, as a user sees them."""

import base64
import gzip
import json
import unittest
from itertools import chain
from urllib.parse import quote, urlencode

from chromium import find_browser, find_swiftshader
from devtools import open_page
from harness import SHARED
from render_test import read_png
from static_site import SiteTest, build_web

WITHOUT_WEBGPU = "delete Navigator.prototype.gpu"
WITHOUT_ADAPTER = "navigator.gpu.requestAdapter = async () => null"
LEAST_DEVICE = """const request = GPUAdapter.prototype.requestDevice;
    GPUAdapter.prototype.requestDevice = function () { return request.call(this); }"""
AS_HARDWARE = "Object.defineProperty(GPUAdapterInfo.prototype, 'isFallbackAdapter', {value: false})"
STOPPING_AT_ONCE = """new MutationObserver((_, observer) => {
        if (output.textContent) observer.disconnect(), run.click();
    }).observe(output, {childList: true})"""
# Without these, headless Chromium destroys a device that draws on a canvas.
CANVAS_FLAGS = ["--use-angle=swiftshader", "--enable-features=Vulkan", "--use-vulkan=swiftshader"]
TIMES = "\N{MULTIPLICATION SIGN}"
WIDTH, HEIGHT = 240, 180
KEEPING_PICTURES = f"""
    document.adoptedStyleSheets = [new CSSStyleSheet()];
    document.adoptedStyleSheets[0].replaceSync('main #view {{ width: {WIDTH}px; height: {HEIGHT}px }}');
    for (const [kind, name] of [[GPUCanvasContext, 'getCurrentTexture'], [CanvasRenderingContext2D, 'putImageData']]) {{
        const original = kind.prototype[name];
        kind.prototype[name] = function (...given) {{
            queueMicrotask(() => Object.assign(window, {{picture: this.canvas.toDataURL(), drawnBy: kind.name}}));
            return original.apply(this, given);
        }};
    }}
"""


def with_shaders_edited(old, new):
    return f"""const create = GPUDevice.prototype.createShaderModule;
        GPUDevice.prototype.createShaderModule = function ({{code}}) {{
            return create.call(this, {{code: code.replace({old}, {new})}}); }}"""


@unittest.skipUnless(find_browser(), "no Chromium; install it, or set LANEWISE_CHROMIUM")
class Site(SiteTest):
    @classmethod
    def setUpClass(cls):
        cls.open_site(build_web())

    def outcome(self, expression):
        """Waits for it, and fails if the page shows an error instead."""
        self.wait_for(f"({expression}) || !notice.hidden")
        self.assertEqual(self.text("notice"), "")
        return self.page.evaluate(expression)

    def pick(self, *files):
        field = self.page.command("Runtime.evaluate", expression="document.getElementById('file')")["result"]
        self.wait_for("!document.getElementById('pick').matches(':disabled')")
        self.page.command("DOM.setFileInputFiles", files=list(map(str, files)), objectId=field["objectId"])

    def drop(self, *files):
        self.wait_for("!document.getElementById('pick').disabled")
        data = {"items": [], "files": list(map(str, files)), "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            self.page.command("Input.dispatchDragEvent", type=step, x=100, y=200, data=data)

    def test_compute_agrees_and_is_a_small_download(self):
        self.server.asked.clear()
        self.visit("compute.html")
        self.outcome("agreement.textContent")
        self.assertRegex(self.page.evaluate("document.title"), rf"^[\d.]+{TIMES} JavaScript$")
        for listing, words in (("cpp", "x = x * 0.999f + 0.001f"), ("wgsl", "@compute"), ("ptx", ".entry")):
            self.assertIn(words, self.text(listing))
        self.assertIn("compute.wasm", [file.name for file in self.server.asked])
        self.assertLess(sum(len(gzip.compress(file.read_bytes())) for file in self.server.asked), 1_000_000)

        self.page.evaluate("iterations.value = 0; iterations.dispatchEvent(new Event('change', {bubbles: true}))")
        self.assertIn("agree", self.outcome("agreement.textContent"))

    def test_compute_claims_nothing_for_a_wrong_result(self):
        self.visit("compute.html", with_shaders_edited(r"/0\.999|0x1\.ff7ce/", "'0.998'"))
        self.assertIn("differ", self.outcome("agreement.textContent"))
        self.assertNotIn(TIMES, self.page.evaluate("document.title"))

    def test_a_kernel_that_the_browser_refuses_is_an_error(self):
        self.visit("compute.html", with_shaders_edited("'@compute'", "'@computer'"))
        self.assertIn("refused the WGSL of kernel iterate", self.wait_for("notice.textContent"))
        self.assertNotIn(TIMES, self.page.evaluate("document.title"))

    def test_each_page_explains_that_it_needs_webgpu(self):
        for name in ("compute", "generate", "viewer"):
            for script, cause in ((WITHOUT_WEBGPU, "has no WebGPU"), (WITHOUT_ADAPTER, "no GPU that it will use")):
                self.visit(f"{name}.html", script)
                self.assertRegex(self.wait_for("notice.textContent"), f"^This page needs WebGPU, and .*{cause}")

    def test_a_named_model_and_a_picked_one_give_the_expected_tokens_on_the_least_device(self):
        lines = self.shared_files("data/llm/expected/llamacpp-greedy.jsonl")[0].read_text().splitlines()
        first, *_, last = (case for case in map(json.loads, lines) if "F32" in case["model"])
        query = {"model": f"data/llm/{last['model']}", "prompt": last["prompt"], "tokens": 64, "temperature": 0}
        self.visit(f"generate.html?{urlencode(query)}", LEAST_DEVICE)
        self.assertEqual(json.loads(self.outcome("output.dataset.tokens")), last["ids"])
        self.assertEqual(self.text("output"), last["continuation"])

        self.page.evaluate("model.textContent = ''")
        self.pick(SHARED / "data/llm" / first["model"])
        self.outcome("/room for/.test(model.textContent)")
        self.page.evaluate(f"document.getElementById('prompt').value = {json.dumps(first['prompt'])}")
        self.page.evaluate("tokens.value = 4; run.click()")
        self.assertEqual(json.loads(self.outcome("output.dataset.tokens")), first["ids"][:4])

        self.page.evaluate(f"tokens.value = 100; output.textContent = ''; {STOPPING_AT_ONCE}; run.click()")
        self.assertLess(len(json.loads(self.outcome("output.dataset.tokens"))), 100)

    def test_a_bad_model_is_named_as_text(self):
        self.visit("generate.html?model=absent.gguf")
        self.assertRegex(self.wait_for("notice.textContent"), "absent.gguf .* 404")
        self.pick(self.write("<b>é.gguf", "GGUF, but no more"))
        self.assertRegex(self.wait_for("/é/.test(notice.textContent) && notice.textContent"), "^<b>é.gguf: ")

    def open_viewer(self, query="", first_script=""):
        # An animation then starts paused.
        self.page.command(
            "Emulation.setEmulatedMedia", features=[{"name": "prefers-reduced-motion", "value": "reduce"}]
        )
        self.visit(f"viewer.html{query}", KEEPING_PICTURES + first_script)

    def take_picture(self):
        address = self.outcome("window.picture")
        self.page.evaluate("window.picture = null")
        (self.folder / "page.png").write_bytes(base64.b64decode(address.split(",")[1]))
        return read_png(self.folder / "page.png")

    def assert_shows(self, scene):
        """The native picture is drawn by the browser's own rasteriser, since each filters textures in its own way."""
        driver = find_swiftshader(find_browser()) or self.skipTest("the browser's SwiftShader was not found")
        self.lanewise("render", scene, "-o", "native.png", "--size", f"{WIDTH}x{HEIGHT}", VK_DRIVER_FILES=str(driver))
        pairs = zip(chain(*self.take_picture()), chain(*read_png(self.folder / "native.png")), strict=True)
        differences = [max(abs(a - b) for a, b in zip(*pair, strict=True)) for pair in pairs]
        self.assertLess(sum(differences) / len(differences), 1)
        self.assertLess(sum(difference > 16 for difference in differences) / len(differences), 0.01)

    def test_scenes_look_as_they_do_natively(self):
        for pattern in ("DamagedHelmet/**/*.gl*", "Unicode*/**/*.gltf", "Box*WebP/**/*.gl*"):
            with self.subTest(pattern):
                scene = self.shared_files(f"data/gltf/{pattern}")[0]
                self.open_viewer(f"?model={quote(quote(str(scene.relative_to(SHARED))))}")
                self.assert_shows(scene)

    def test_a_gpu_draws_straight_on_the_canvas(self):
        scene = self.shared_files("data/gltf/Fox/**/*.glb")[0]
        self.page = self.enterContext(open_page(find_browser(), "about:blank", CANVAS_FLAGS))
        self.page.command("Page.enable")
        self.open_viewer(f"?model={scene.relative_to(SHARED)}", AS_HARDWARE)
        self.assert_shows(scene)
        self.assertEqual(self.page.evaluate("drawnBy"), "GPUCanvasContext")

    def test_a_dropped_folder_is_shown_and_turned(self):
        scene = self.shared_files("data/gltf/Box With Spaces/**/*.gltf")[0]
        self.open_viewer()
        self.drop(scene.parent)
        self.assert_shows(scene)
        # An arrow turns it by 15 degrees.
        self.page.evaluate("view.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowLeft'}))")
        turned = self.take_picture()
        self.assertNotEqual(turned, read_png(self.folder / "native.png"))
        self.drop(self.write("bad.glb", "glTF, but no more"))
        self.assertRegex(self.wait_for("notice.textContent"), "^bad.glb: ")
        self.page.evaluate("frame.click()")
        self.wait_for("(notice.textContent = '', notice.hidden = true)")
        self.assert_shows(scene)

    def test_files_are_read_with_no_gpu(self):
        self.visit("viewer.html", WITHOUT_WEBGPU)
        for pattern in ("gltf/Box/**/*Draco*/*", "gltf/BoxMeshopt/**/*.*", "obj/Spider/*"):
            with self.subTest(pattern):
                files = self.shared_files(f"data/{pattern}")
                scene = min(file for file in files if file.suffix in (".glb", ".gltf", ".obj"))
                triangles = json.loads(self.lanewise("info", scene, "--json").stdout)["triangles"]
                self.page.evaluate("facts.textContent = ''")
                self.pick(*files)
                self.assertEqual(self.wait_for("facts.textContent"), f"{scene.name}: {triangles:,} triangles")
