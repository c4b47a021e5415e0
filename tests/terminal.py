"""A program in a real pseudo-terminal, with its screen kept by a terminal emulator."""

import time

import pexpect
import pyte


class Terminal:
    def __init__(self, command, *, size=(80, 24), **options):
        self.screen = pyte.Screen(*size)
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)
        self.child = pexpect.spawn(command[0], command[1:], dimensions=size[::-1], **options)
        self.child.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def send(self, keys, then=None):
        self.child.send(keys)
        if then:
            self.wait_for(then)

    def wait_for(self, text, seconds=30):
        deadline = time.monotonic() + seconds
        while text not in self.text:
            assert time.monotonic() < deadline, f"{text!r} never appeared:\n{self.text}"
            try:
                chunk = self.child.read_nonblocking(65_536, timeout=0.1)
            except pexpect.TIMEOUT:
                continue
            self.output += chunk
            self._stream.feed(chunk)
