"""Times a window from starting its program until its scene shows, by watching a virtual screen's pixels."""

import mmap
import os
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

WIDTH, HEIGHT, PATIENCE = 1280, 800, 30


@dataclass
class Screen:
    display: str
    # In the format of xwd: a header, a table of colours, and rows of blue, green, red and a spare byte.
    dump: mmap.mmap

    def shows_scene(self) -> bool:
        """The panels and the background are grey, and the demo's models in the middle are not."""
        (header,), (colors,) = struct.unpack_from(">I", self.dump), struct.unpack_from(">I", self.dump, 76)
        places = (y * WIDTH + x for y in range(300, 550, 25) for x in range(400, 850, 25))
        pixels = (self.dump[start : start + 3] for start in (header + 12 * colors + 4 * place for place in places))
        return sum(max(pixel) - min(pixel) > 40 for pixel in pixels) >= 5

    def ms_until_scene(self, binary: Path, home: Path) -> float:
        """`home` takes the program's settings, so that the user's own are neither read nor changed."""
        while self.shows_scene():
            time.sleep(0.01)
        env = {name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"}
        env |= {"DISPLAY": self.display, "RAYPICK_HOME": str(home)}
        start = time.perf_counter()
        with subprocess.Popen([binary], env=env, stderr=subprocess.DEVNULL) as program:
            try:
                while not self.shows_scene():
                    if program.poll() is not None or time.perf_counter() - start > PATIENCE:
                        raise OSError(f"{binary} showed no scene")
                    time.sleep(0.003)
                return (time.perf_counter() - start) * 1000
            finally:
                program.kill()


@contextmanager
def virtual_screen() -> Iterator[Screen]:
    with tempfile.TemporaryDirectory() as folder:
        # Without -noreset the server starts over after each client, and the next one waits for that.
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-nolisten", "tcp", "-noreset"]
        with subprocess.Popen([*command, "-fbdir", folder], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                number = server.stdout.readline().decode().strip() if server.stdout else ""
                if not number:
                    raise OSError("Xvfb didn't start")
                with (Path(folder) / "Xvfb_screen0").open("rb") as dump:
                    yield Screen(f":{number}", mmap.mmap(dump.fileno(), 0, access=mmap.ACCESS_READ))
            finally:
                server.terminate()
