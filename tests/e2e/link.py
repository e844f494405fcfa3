"""A loopback proxy that stands for a network link: it counts bytes, and can delay them and limit their rate."""

import queue
import socket
import threading
import time
from contextlib import suppress

BYTES_IN_FLIGHT = 1 << 22
CHUNK = 1 << 16


class Link:
    """`url` leads to the database through it. `rate` is in bytes a second from the server, over all sessions."""

    def __init__(self, database, rate=None, round_trip=0):
        self.rate, self.delay, self.port = rate, round_trip / 2, database.server.port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = database.url.replace(f":{self.port}/", f":{self.listener.getsockname()[1]}/")
        self.counts, self.busy_until, self.lock = [], 0, threading.Lock()
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        while True:
            near, far = self.listener.accept()[0], socket.create_connection(("127.0.0.1", self.port))
            for source, sink in ((near, far), (far, near)):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                chunks = queue.Queue(BYTES_IN_FLIGHT // CHUNK)
                threading.Thread(target=self.receive, args=(source, chunks), daemon=True).start()
                threading.Thread(target=self.send, args=(sink, chunks, sink is near), daemon=True).start()

    def receive(self, source, chunks):
        with suppress(OSError):
            while data := source.recv(CHUNK):
                self.counts.append(len(data))
                chunks.put((time.monotonic() + self.delay, data))
        chunks.put(None)

    def send(self, sink, chunks, from_server):
        with suppress(OSError):
            for due, data in iter(chunks.get, None):
                if self.rate and from_server:
                    with self.lock:
                        due = self.busy_until = max(self.busy_until, due) + len(data) / self.rate
                time.sleep(max(due - time.monotonic(), 0))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def take(self):
        """The bytes that passed, both ways, since the last call."""
        total, self.counts = sum(self.counts), []
        return total
