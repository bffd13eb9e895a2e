"""The platforms whose ABI is tested, and the headers that stand in for each one's own.

No package holds Apple's SDKs, Android's NDK or Microsoft's library. All but the browser therefore get libc++'s headers,
over those of macOS's C library, of musl or of MinGW-w64.
"""

from dataclasses import dataclass

LIBCXX_SETTINGS = (
    "ABI_VERSION=1",
    "HARDENING_MODE_DEFAULT=_LIBCPP_HARDENING_MODE_NONE",
    "HAS_MONOTONIC_CLOCK=1",
    "HAS_THREADS=1",
    "PSTL_BACKEND_SERIAL",
)
APPLE = ("-D_LIBCPP_ABI_NAMESPACE=__1",)
ANDROID = ("-D_LIBCPP_ABI_NAMESPACE=__ndk1", "-D_LIBCPP_HAS_MUSL_LIBC=1", "-femulated-tls", "-fPIC")
# MinGW's headers need GCC's dialect. That changes neither layouts, calls, mangling nor exceptions.
MICROSOFT = (
    *("-D_LIBCPP_ABI_NAMESPACE=__1", "-D_LIBCPP_NO_VCRUNTIME", "-D_UCRT", "-D__MINGW32__", "-D__MINGW64__"),
    *("-fgnuc-version=4.2.1", "-fms-compatibility-version=0", "-fno-ms-compatibility"),
)
BROWSER = ("-fwasm-exceptions", "-Xclang", "-iwithsysroot/include/compat")


@dataclass(frozen=True)
class Host:
    triple: str
    object_format: str  # As llvm-readobj names it.
    devices: tuple[str, ...]  # Those that its default targets are for.
    flags: tuple[str, ...]
    c_headers: tuple[str, ...] = ()  # Among Zig's. With none, Emscripten's sysroot has them all.
    folder: str = "usr/include"  # Where its real headers would be, since the compiler knows them by that.


MACOS = Host("arm64-apple-macos14", "Mach-O arm64", ("cpu", "webgpu"), APPLE, ("any-macos-any",))
IOS = Host("arm64-apple-ios17", "Mach-O arm64", ("cpu", "webgpu"), APPLE, ("any-macos-any",))
ANDROID_ARM = Host(
    "aarch64-linux-android28", "elf64-littleaarch64", ("cpu", "webgpu"), ANDROID, ("aarch64-linux-musl", "generic-musl")
)
ANDROID_X86 = Host(
    "x86_64-linux-android28", "elf64-x86-64", ("cpu", "webgpu"), ANDROID, ("x86_64-linux-musl", "generic-musl")
)
MSVC = Host(
    "x86_64-pc-windows-msvc", "COFF-x86-64", ("cuda", "cpu", "webgpu"), MICROSOFT, ("any-windows-any",), "VC/Tools/MSVC"
)
WASM = Host("wasm64-unknown-emscripten", "WASM", ("webgpu",), BROWSER)
HOSTS = (MACOS, IOS, ANDROID_ARM, ANDROID_X86, MSVC, WASM)


def flags_for(host, zig, emscripten, scratch):
    """What Clang needs to compile for `host`. It makes links to the headers in `scratch`."""
    flags = ["--no-default-config", f"--target={host.triple}", *host.flags]
    if not host.c_headers:
        return [*flags, f"--sysroot={emscripten}/sysroot"]
    flags += ["-nostdlibinc", *(f"-D_LIBCPP_{setting}" for setting in LIBCXX_SETTINGS)]
    folder = scratch / host.folder
    folder.mkdir(parents=True)
    for name in ("libcxx", "libcxxabi"):
        (folder / name).symlink_to(zig / name / "include")
        flags += ["-isystem", folder / name]
    for name in host.c_headers:
        (folder / name).symlink_to(zig / "libc/include" / name)
        flags += ["-idirafter", folder / name]
    return flags
