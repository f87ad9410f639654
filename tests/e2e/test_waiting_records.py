import json
import socket
import struct

from harness import free_port, http_get


def test_records_that_wait_for_a_template_are_accounted_for(job):
    port = free_port(socket.SOCK_DGRAM)
    collector = job(f"""flows = LOAD 'udp://127.0.0.1:{port}' USING Netflow();
        STORE (FOREACH flows GENERATE bytes) INTO 'http://localhost:{free_port()}/';""")
    status = collector.wait_for(r"serving \S+ on (\S+)\s")[1] + "status"
    collector.wait_for_port(port)

    def send_and_expect(one_set, **counts):
        with socket.socket(type=socket.SOCK_DGRAM) as exporter:
            exporter.sendto(struct.pack("!HH4I", 9, 1, 0, 1_700_000_000, 0, 1) + one_set, ("127.0.0.1", port))
        collector.wait_until(lambda: counts.items() <= json.loads(http_get(status))["sources"][0].items())

    send_and_expect(struct.pack("!HHI", 256, 8, 1500), received=1, used=0, rejected=0, waiting=1)
    send_and_expect(struct.pack("!6H", 0, 12, 256, 1, 1, 4), received=1, used=1, rejected=0, waiting=0)
