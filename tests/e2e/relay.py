"""A TCP relay before a database, which counts its clients' round trips."""

import socket
import socketserver
import threading
import time
from contextlib import suppress


class RelayHandler(socketserver.BaseRequestHandler):
    def handle(self):
        self.answered = True
        with socket.create_connection(("127.0.0.1", self.server.upstream)) as upstream:
            threading.Thread(target=self.pump, args=(upstream, self.request, self.note_answer), daemon=True).start()
            self.pump(self.request, upstream, self.note_request)

    def note_answer(self, _):
        self.answered = True

    def note_request(self, data):
        if self.answered:
            self.server.trips.append(bytearray())
            self.trip = self.server.trips[-1]
            time.sleep(self.server.delay)
        self.answered = False
        self.trip += data

    @staticmethod
    def pump(source, target, note):
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 20):
                note(data)
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)


class Relay(socketserver.ThreadingTCPServer):
    """`trips` holds what a client sent each time that it spoke after the server had. Each waits `delay` seconds."""

    daemon_threads = True

    def __init__(self, database, delay=0):
        super().__init__(("127.0.0.1", 0), RelayHandler)
        self.upstream, self.delay, self.trips = database.server.port, delay, []
        self.url = database.url.replace(f":{self.upstream}/", f":{self.server_address[1]}/")
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def trips_to_record(self):
        """From the BEGIN to the COMMIT of the one transaction that added a check."""
        (insert,) = [place for place, trip in enumerate(self.trips) if b"INSERT INTO checks" in trip]
        begin = max(place for place, trip in enumerate(self.trips[:insert]) if b"BEGIN" in trip)
        commit = min(place for place, trip in enumerate(self.trips) if place > insert and b"COMMIT\0" in trip)
        return commit - begin + 1
