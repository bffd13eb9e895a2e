"""An X server of the tests' own, to read and to act on as a user does. As a script, it runs a program with one."""

import contextlib
import ctypes
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from ctypes import POINTER, byref, c_char_p, c_int, c_long, c_ulong, c_void_p

MISSING = [tool for tool in ("Xvfb", "xdotool") if shutil.which(tool) is None]
WIDTH, HEIGHT = 800, 600
PATIENCE_SECONDS = 120
SEND_EVENT, SELECTION_REQUEST, SELECTION_NOTIFY, CLIENT_MESSAGE = 25, 30, 31, 33
FIRST_TCP_PORT = 6000
# The programs under test talk to this server and to nothing else of the desktop.
ISOLATION = {
    "SDL_VIDEO_DRIVER": "x11",
    "DBUS_SESSION_BUS_ADDRESS": "disabled:",
    "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
}


def eventually(look, holds=bool):
    """What `look` gives, once that `holds`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds(seen := look()):
        if time.monotonic() > deadline:
            raise AssertionError(f"it never came about; the last that was seen is {seen!r}")
        time.sleep(0.02)
    return seen


@contextlib.contextmanager
def running_server():
    """Gives the variables for a client. The server picks a free number, and says it when it is ready."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen([*command, "-nocursor"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield ISOLATION | {"DISPLAY": f":{int(server.stdout.readline())}"}
        finally:
            server.terminate()


@contextlib.contextmanager
def slow_to_send_events(variables):
    """Gives the variables for the same server as if it were busy: it takes up a lone SendEvent request late."""

    def carry(source, sink, delays):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 20):
                if delays and data[0] == SEND_EVENT and len(data) == 44:
                    time.sleep(0.5)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def relay(listener, connections):
        with contextlib.suppress(OSError):
            while True:
                client = connections.enter_context(listener.accept()[0])
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                server = connections.enter_context(socket.socket(socket.AF_UNIX))
                server.connect(f"/tmp/.X11-unix/X{variables['DISPLAY'][1:]}")
                for ends in ((client, server, True), (server, client, False)):
                    threading.Thread(target=carry, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener, contextlib.ExitStack() as connections:
        threading.Thread(target=relay, args=(listener, connections), daemon=True).start()
        yield {"DISPLAY": f"127.0.0.1:{listener.getsockname()[1] - FIRST_TCP_PORT}"}


class Screenshot:
    def __init__(self, data):
        self.data = data

    def box(self, colour):
        """Left, top, right and bottom of the pixels of that colour, or None."""
        pixel = bytes(reversed(colour[:3]))
        rows = [self.data[y * WIDTH * 4 : (y + 1) * WIDTH * 4] for y in range(HEIGHT)]
        found = [(y, row.find(pixel + b"|"), row.rfind(pixel + b"|")) for y, row in enumerate(rows)]
        found = [each for each in found if each[1] >= 0]
        if not found:
            return None
        tops, lefts, rights = zip(*found, strict=True)
        return min(lefts) // 4, tops[0], max(rights) // 4 + 1, tops[-1] + 1

    def rows(self, width, height):
        starts = ([(y * WIDTH + x) * 4 for x in range(width)] for y in range(height))
        return [[(*reversed(self.data[at : at + 3]), 255) for at in row] for row in starts]


class Image(ctypes.Structure):
    _fields_ = (("width", c_int), ("height", c_int), ("offset", c_int), ("format", c_int), ("data", c_void_p))


class Desktop:
    """A connection through Xlib, which xdotool brings. An event is 24 longs, and its fields are set by their place."""

    def __init__(self, variables):
        self.variables = variables
        self.xlib = ctypes.CDLL("libX11.so.6")
        self.xlib.XOpenDisplay.restype = c_void_p
        self.display = c_void_p(self.xlib.XOpenDisplay(variables["DISPLAY"].encode()))
        self.root = self.call("XDefaultRootWindow")

    def close(self):
        self.xlib.XCloseDisplay(self.display)

    def call(self, name, *arguments, gives=c_ulong):
        function = getattr(self.xlib, name)
        function.restype = gives
        result = function(self.display, *(c_long(each) if isinstance(each, int) else each for each in arguments))
        self.xlib.XSync(self.display, 0)
        return result

    def atom(self, name):
        return self.call("XInternAtom", c_char_p(name.encode()), 0)

    def xdotool(self, *words, check=True):
        command = [shutil.which("xdotool"), *map(str, words)]
        variables = self.variables | {"LC_ALL": "C.UTF-8"}
        return subprocess.run(command, env=variables, capture_output=True, text=True, check=check).stdout.strip()

    def screenshot(self):
        image = self.call("XGetImage", self.root, 0, 0, WIDTH, HEIGHT, -1, 2, gives=POINTER(Image))
        data = bytearray(ctypes.string_at(image.contents.data, WIDTH * HEIGHT * 4))
        self.xlib.XDestroyImage(image)
        # In place of the unused byte, so that a search for a pixel finds only whole ones.
        data[3::4] = b"|" * (WIDTH * HEIGHT)
        return Screenshot(bytes(data))

    def paint(self, window, colour, width, height):
        """Over what the window's owner drew, and unknown to it."""
        context = self.call("XCreateGC", window, 0, None)
        self.call("XSetForeground", context, int.from_bytes(colour[:3], "big"))
        self.call("XFillRectangle", window, context, 0, 0, width, height)
        self.call("XFreeGC", context)

    def send(self, window, kind, *fields):
        self.call("XSendEvent", window, 0, 0, byref((c_long * 24)(kind, 0, 0, 0, window, *fields)))

    def message(self, window, name, *data):
        self.send(window, CLIENT_MESSAGE, self.atom(name), 32, *data)

    def ask_to_close(self, window):
        self.message(window, "WM_PROTOCOLS", self.atom("WM_DELETE_WINDOW"))

    def drop(self, window, *files):
        """As a file manager does, by version 5 of the XDND protocol."""
        source = self.call("XCreateSimpleWindow", self.root, 0, 0, 1, 1, 0, 0, 0)
        self.call("XSetSelectionOwner", self.atom("XdndSelection"), source, 0)
        self.message(window, "XdndEnter", source, 5 << 24, self.atom("text/uri-list"))
        self.message(window, "XdndPosition", source, 0, 20 << 16 | 20, 0, self.atom("XdndActionCopy"))
        self.message(window, "XdndDrop", source)
        request = (c_long * 24)()
        eventually(lambda: self.call("XCheckTypedEvent", SELECTION_REQUEST, byref(request), gives=c_int))
        requestor, selection, target, place, moment = request[5:10]
        uris = "".join(f"{file.as_uri()}\r\n" for file in files).encode()
        self.call("XChangeProperty", requestor, place, target, 8, 0, c_char_p(uris), len(uris))
        self.send(requestor, SELECTION_NOTIFY, selection, target, place, moment)


def main():
    if MISSING:
        return subprocess.call(sys.argv[1:])
    with running_server() as variables:
        return subprocess.call(sys.argv[1:], env=os.environ | variables | {"LANEWISE_TEST_DISPLAY": "1"})


if __name__ == "__main__":
    sys.exit(main())
