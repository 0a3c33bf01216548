import subprocess
import sys


def test_the_clients_load_no_extras_and_leave_them_importable():
    script = """
import sys
import paribus.cli.connection, paribus.daemon.mqtt, paribus.daemon.connectors.calendars.feed
assert not {"dns.resolver", "rich", "pygments"} & sys.modules.keys()
import dns.resolver
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
