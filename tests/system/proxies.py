"""Stand-ins between calllog and a real gateway, for injecting faults."""

import base64
import contextlib
import http.client
import http.server
import re
import socket
import socketserver
import threading

from tools.stack.servers import free_port

# How each kind of write begins: the method's name, and soon after it the first key.
WRITES = {
    "time": re.compile(rb"(?s)putMultiple.{,100}\0.\d\d_\d{14}_"),
    "caller": re.compile(rb"(?s)putMultiple.{,100}\d\d_\d+_\d{14}_\d+_1_"),
    "callee": re.compile(rb"(?s)putMultiple.{,100}\d\d_\d+_\d{14}_\d+_0_"),
    "delete": re.compile(rb"deleteMultiple"),
}


def serve(server_class, handler):
    server_class.daemon_threads = True
    server_class.handle_error = lambda *_: None  # clients are killed on purpose
    server = server_class(("127.0.0.1", free_port()), handler)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    return server


class FaultyProxy:
    """Passes unframed binary Thrift2 on, except for the writes that it is told to meddle with.

    It can "hold" one before the gateway sees it, "hold reply" after the write, or "lose reply".
    A write is a put of "time", "caller" or "callee" rows, or a "delete".
    """

    def __init__(self, port):
        self.meddled = self.puts = 0
        self._action = self._rows = None
        self._left = self._to_pass = 0
        self._released = threading.Event()
        proxy = self

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                with socket.create_connection(("127.0.0.1", port)) as gateway:
                    proxy._relay(self.request, gateway)

        self._server = serve(socketserver.ThreadingTCPServer, Handler)
        self.store = f"hbase://127.0.0.1:{self._server.server_address[1]}"

    def meddle(self, action, rows="caller", times=10**9, after=0):
        self._released = threading.Event()
        self._action, self._rows, self._to_pass, self._left = action, rows, after, times

    def release(self):
        self._left = 0
        self._released.set()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _choose(self, chunk):
        rows = next((rows for rows, start in WRITES.items() if start.match(chunk, 8)), None)
        self.puts += rows in ("time", "caller", "callee")
        if self._left <= 0 or rows != self._rows:
            return None
        if self._to_pass > 0:
            self._to_pass -= 1
            return None
        self._left -= 1
        return self._action

    def _relay(self, client, gateway):
        action = None

        def meddle_with(*actions):
            if action in actions:
                released = self._released
                self.meddled += 1
                if action != "lose reply":
                    released.wait()

        def replies():
            with contextlib.suppress(OSError):
                while chunk := gateway.recv(1 << 20):
                    meddle_with("hold reply", "lose reply")
                    if action == "lose reply":
                        break
                    client.sendall(chunk)
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

        for end in client, gateway:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threading.Thread(target=replies, daemon=True).start()
        while chunk := client.recv(1 << 20):
            if chunk.startswith(b"\x80\x01"):
                action = self._choose(chunk)
                meddle_with("hold")
            gateway.sendall(chunk)


class AuthenticatingProxy:
    """Asks for basic credentials in front of an HTTP gateway."""

    def __init__(self, port, credentials):
        self.credentials = credentials
        self.challenge = "Basic"
        proxy = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                expected = "Basic " + base64.b64encode(proxy.credentials.encode()).decode()
                status, reply = 401, b""
                if self.headers["Authorization"] == expected:
                    gateway = http.client.HTTPConnection("127.0.0.1", port)
                    gateway.request("POST", "/", body)
                    with contextlib.closing(gateway):
                        status, reply = 200, gateway.getresponse().read()
                self.send_response(status)
                if status == 401:
                    self.send_header("WWW-Authenticate", proxy.challenge)
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

            def log_message(self, *_):
                pass

        self._server = serve(http.server.ThreadingHTTPServer, Handler)
        self.address = f"127.0.0.1:{self._server.server_address[1]}"

    def close(self):
        self._server.shutdown()
        self._server.server_close()
