"""A real Dovecot and a real SMTP server on loopback, with certificates of a test authority."""

import grp
import os
import pwd
import shutil
import ssl
import subprocess
import tempfile
from email import message_from_bytes, policy
from pathlib import Path

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from brokers import free_port, listens, need, wait_until
from imapclient import IMAPClient

USER, PASSWORD = "me@example.org", "correct horse"

_DOVECOT = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
ssl = required
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.pem
auth_failure_delay = 0
mail_location = maildir:{root}/mail/%u
mail_fsync = never
first_valid_uid = 1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
passdb {{
  driver = passwd-file
  args = {root}/passwords
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


class Credentials:
    """A certificate authority, a certificate for this computer, and a password file."""

    def __init__(self, folder):
        authority = trustme.CA()
        self.certificate = authority.issue_cert("127.0.0.1")
        self.ca_file, self.password_file = folder / "ca.pem", folder / "password"
        authority.cert_pem.write_to_path(self.ca_file)
        self.password_file.touch(mode=0o600)
        self.password_file.write_text(PASSWORD + "\n")

    def account(self, port, **changes):
        files = {"ca_file": str(self.ca_file), "password_file": str(self.password_file)}
        return {"host": "127.0.0.1", "port": port, **files, **changes}

    def flags(self, port):
        files = ["--ca-file", self.ca_file, "--password-file", self.password_file]
        return ["127.0.0.1", "--port", port, *files]


class Dovecot:
    def __init__(self, credentials):
        self._program, self._credentials = need("dovecot"), credentials
        self.port, self.starttls_port = free_port(), free_port()

    def __enter__(self):
        # It refuses to handle mail as root, and pytest's folders are closed to other users.
        owner = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        self._root = root = Path(tempfile.mkdtemp(prefix="dovecot-"))
        root.chmod(0o755)
        (root / "mail").mkdir()
        os.chown(root / "mail", owner.pw_uid, owner.pw_gid)
        (root / "passwords").write_text(f"{USER}:{{PLAIN}}{PASSWORD}\n")
        self._credentials.certificate.private_key_and_cert_chain_pem.write_to_path(
            root / "server.pem"
        )
        (root / "dovecot.conf").write_text(
            _DOVECOT.format(
                root=root,
                user=owner.pw_name,
                group=grp.getgrgid(owner.pw_gid).gr_name,
                port=self.port,
                starttls_port=self.starttls_port,
            )
        )
        self._process = subprocess.Popen([self._program, "-F", "-c", root / "dovecot.conf"])
        wait_until(lambda: listens(self.port) or self._process.poll() is not None)
        assert self._process.poll() is None, "Dovecot did not start"
        return self

    def __exit__(self, *exception):
        self._process.terminate()
        self._process.wait()
        shutil.rmtree(self._root, ignore_errors=True)

    def client(self):
        context = ssl.create_default_context(cafile=self._credentials.ca_file)
        client = IMAPClient("127.0.0.1", self.port, ssl_context=context, timeout=20)
        client.login(USER, PASSWORD)
        return client

    def deliver(self, *mails, folder="INBOX"):
        with self.client() as client:
            if not client.folder_exists(folder):
                client.create_folder(folder)
            for mail in mails:
                client.append(folder, mail)

    def flags(self, folder="INBOX"):
        with self.client() as client:
            client.select_folder(folder, readonly=True)
            return {flag for flags in client.get_flags(client.search()).values() for flag in flags}


class SmtpServer:
    """`answers` holds what to say to the next mails; None cuts the line after taking one."""

    def __init__(self, credentials, security="tls"):
        self.port, self.received, self.answers = free_port(), [], []
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        credentials.certificate.configure_cert(context)
        self._options = {
            "tls": {"ssl_context": context, "auth_require_tls": False},
            "starttls": {"tls_context": context, "require_starttls": True},
            "none": {"auth_require_tls": False},
        }[security]

    def __enter__(self):
        self._controller = Controller(
            self,
            "127.0.0.1",
            self.port,
            server_hostname="mail.example.org",
            authenticator=self._authenticate,
            **self._options,
        )
        self._controller.start()
        return self

    def __exit__(self, *exception):
        self._controller.stop()

    def _authenticate(self, server, session, envelope, mechanism, given):
        known = (given.login, given.password) == (USER.encode(), PASSWORD.encode())
        return AuthResult(success=known, handled=False)

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if not session.authenticated:
            return "530 Sign in first"
        answer = self.answers.pop(0) if self.answers else "250 OK"
        if answer is None or answer.startswith("250"):
            message = message_from_bytes(envelope.content, policy=policy.default)
            self.received.append((envelope.rcpt_tos, message))
        if answer is None:
            server.transport.abort()
        return answer or "250 OK"
