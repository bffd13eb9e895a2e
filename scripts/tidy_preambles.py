"""Precompiles other projects' headers for clang-tidy, which would else spend most of its time parsing them."""

import subprocess
import threading
from pathlib import Path

STANDARD_HEADERS = (
    "algorithm array atomic bit chrono cmath concepts coroutine expected filesystem functional map memory mutex "
    "numeric optional ranges span sstream string string_view unordered_map variant vector"
)
CATCH_HEADERS = (
    "catch2/catch_test_macros.hpp catch2/catch_template_test_macros.hpp catch2/generators/catch_generators.hpp"
)


class Preambles:
    def __init__(self, tidy: Path, root: Path, folder: Path) -> None:
        """A precompiled header suits only the release that made it, so the compiler is the one beside `tidy`."""
        self.compiler = min(tidy.parent.glob("clang++-*"), default=None)
        self.root = root
        self.folder = folder
        self.made: dict[tuple[str, ...], list[str]] = {}
        self.lock = threading.Lock()

    def flags_for(self, flags: list[str], inputs: list[str]) -> list[str]:
        """What to add to the `flags` of a source that includes `inputs`; nothing if the header cannot be made."""
        headers = STANDARD_HEADERS
        if any(file.endswith("/catch2/catch_test_macros.hpp") for file in inputs):
            headers += f" {CATCH_HEADERS}"
        text = "".join(f"#include <{header}>\n" for header in headers.split())
        if any(file.endswith("/llvm/IR/Function.h") for file in inputs):
            text += "#include <compiler/precompiled.hpp>\n"
        key = (
            text,
            *(
                flag
                for flag in flags
                if flag.startswith(("-O", "-fPI", "-fsanitize", "-std", "--config", "--gcc", "--no-"))
            ),
        )
        with self.lock:
            if key not in self.made:
                self.made[key] = self.precompile(text, list(key[1:]))
            return self.made[key]

    def precompile(self, text: str, flags: list[str]) -> list[str]:
        if self.compiler is None:
            return []
        header = self.folder / f"{len(self.made)}.hpp"
        header.write_text(text)
        output = str(header.with_suffix(".pch"))
        flags = [*flags, f"-I{self.root}/src", f"-I{self.root}/include"]
        command = [str(self.compiler), *flags, "-c", "-fpch-instantiate-templates", str(header), "-o", output]
        has_failed = subprocess.run(command, capture_output=True, check=False).returncode != 0
        return [] if has_failed else ["-include-pch", output]
