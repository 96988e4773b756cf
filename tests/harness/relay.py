"""Stands between a server and its Redis on loopback, as a firewall does."""
import contextlib
import socket
import threading


class Relay:
    def __init__(self, redis):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self.listener.getsockname()[1]}"
        self.redis_port = redis.port
        self.sockets, self.forgotten = [], set()
        threading.Thread(target=self.accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in (self.listener, *self.sockets):
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def forget_connections(self):
        """Those that are open stay so, and carry nothing more."""
        self.forgotten.update(self.sockets)

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", self.redis_port))
                self.sockets += near, far
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self.carry, args=ends, daemon=True).start()

    def carry(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if source not in self.forgotten:
                    sink.sendall(data)
