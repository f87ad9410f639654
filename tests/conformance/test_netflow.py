"""Exporters that send neither octetDeltaCount nor packetDeltaCount."""

import pytest

from flows import account, collect
from harness import rows

FLOW = "src_addr, dst_addr, src_port, dst_port, protocol"
COUNTERS = ["octetDeltaCount", "packetTotalCount", "octetTotalCount", "initiatorOctets", "responderOctets"]


@pytest.mark.parametrize("exporter", ["ipfix-yaf", "v9-cisco-asa-1", "v9-cisco-asa-2"])
def test_other_counters(job, conformance, exporter):
    folder = conformance / "netflow-other-counters" / exporter
    datagrams = [path.read_bytes() for path in sorted(folder.glob("*.bin"))]
    fields = ", ".join([FLOW, "packets", "bytes", *(f"fields#'{name}'" for name in COUNTERS)])
    found, result = collect(job, fields, datagrams)

    expected = []
    for *flow, _, delta, packets, total, initiator, responder in rows((folder / "expected.tsv").read_text()):
        size = total or (initiator and str(int(initiator) + int(responder)))
        expected.append([*flow, packets, size, delta, packets, total, initiator, responder])
    assert found == expected
    assert account(result) == (len(expected), len(expected), 0)
