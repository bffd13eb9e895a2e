import contextlib
import io
import re
import tempfile
from pathlib import Path

from support import ROOT, Test


class DocsTest(Test):
    def test_the_examples_run(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for file in (self.shared("llm/stories260K-F32.gguf"), self.shared("gltf/Box/glTF-Binary/Box.glb")):
            (folder / file.name).symlink_to(file)
        examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
        with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()) as printed:
            exec("\n".join(examples), {})
        self.assertIn("there was a little girl", printed.getvalue())
