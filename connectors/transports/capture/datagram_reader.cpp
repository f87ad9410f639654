#include "connectors/transports/capture/datagram_reader.h"

namespace trough {

std::optional<DatagramReader::Datagram> DatagramReader::Next() {
  while (!(reassembled_ = reassembler_.Take())) {
    if (ended_) return std::nullopt;
    const std::optional<CaptureFile::Frame> frame = capture_.Next();
    if (!frame) {
      ended_ = true;
      reassembler_.GiveUp();
      continue;
    }
    const IpPacket packet = Dissect(capture_.link(), frame->bytes);
    if (!packet.fragment) {
      return Unwrap({.fault = packet.fault, .place = frame->place, .sender = packet.sender}, packet.body);
    }
    reassembler_.Add(packet, frame->place);
  }
  return Unwrap({.fault = reassembled_->fault, .place = reassembled_->place, .sender = reassembled_->sender},
                reassembled_->body);
}

DatagramReader::Datagram DatagramReader::Unwrap(Datagram datagram, std::string_view body) const {
  size_t size = 0;
  if (body.size() >= kUdpHeaderSize) {
    datagram.other_port = port_ && WordAt(body, 2) != *port_;
    datagram.payload = body.substr(kUdpHeaderSize);
    size = WordAt(body, 4);
  }
  if (size >= kUdpHeaderSize && size <= body.size()) {
    datagram.payload = datagram.payload.substr(0, size - kUdpHeaderSize);
  } else if (datagram.fault == PacketFault::kNone) {
    datagram.fault = PacketFault::kMalformed;
  }
  return datagram;
}

}  // namespace trough
