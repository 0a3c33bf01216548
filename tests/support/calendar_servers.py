"""A feed and a CalDAV server on loopback."""

import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from brokers import free_port

SECRET = "private-0123456789abcdef"
PASSWORD = "correct-horse"


class _Feed(BaseHTTPRequestHandler):
    def do_GET(self):
        feed = self.server
        feed.open.wait(30)
        etag = f'"{sha256(feed.body).hexdigest()}"'
        status = (
            304 if feed.status == 200 and self.headers["If-None-Match"] == etag else feed.status
        )
        body = feed.body if status == 200 else b""
        feed.answers.append(status)
        self.send_response(status)
        for name, value in {"ETag": etag, "Content-Length": len(body), **feed.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def feed_server(body, tls=None):
    """Set `body`, `status` or `headers` on it; clear `open` to keep requests waiting."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Feed) as feed:
        if tls:
            feed.socket = tls.wrap_socket(feed.socket, server_side=True)
        feed.body, feed.status, feed.headers, feed.answers = body, 200, {}, []
        feed.url = (
            f"{'webcal' if tls else 'http'}://127.0.0.1:{feed.server_port}/{SECRET}/basic.ics"
        )
        feed.open = threading.Event()
        feed.open.set()
        threading.Thread(target=feed.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield feed
        finally:
            feed.open.set()
            feed.shutdown()


class Radicale:
    """`phone` is another client of the same account, "me"."""

    def __init__(self, folder, url):
        self.url, self.folder = url, folder
        self.password_file = folder / "password"
        self.password_file.touch(0o600)
        self.password_file.write_text(PASSWORD + "\n")
        self.phone = httpx.Client(base_url=f"{url}/me/", auth=("me", PASSWORD), trust_env=False)

    def create(self, name):
        self.phone.request("MKCALENDAR", f"{name}/").raise_for_status()

    def events(self, name):
        """The text of each event in a calendar, by its file's name."""
        files = (self.folder / "collection-root" / "me" / name).glob("*.ics")
        return {file.name: file.read_text("utf-8") for file in files}


@contextmanager
def radicale_server(folder):
    port = free_port()
    (folder / "users").write_text(f"me:{PASSWORD}\n")
    options = {
        "server-hosts": f"127.0.0.1:{port}",
        "storage-filesystem-folder": folder,
        "auth-type": "htpasswd",
        "auth-htpasswd-filename": folder / "users",
        "auth-htpasswd-encryption": "plain",
        "auth-delay": 0,
    }
    command = [sys.executable, "-m", "radicale", "--config", ""]
    command += [f"--{name}={value}" for name, value in options.items()]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        server = Radicale(folder, f"http://127.0.0.1:{port}")
        try:
            while True:
                assert process.poll() is None, "Radicale did not start"
                try:
                    server.phone.request("PROPFIND", "")
                    break
                except httpx.TransportError:
                    time.sleep(0.05)
            yield server
        finally:
            server.phone.close()
            process.terminate()
