#pragma once

#include "connectors/transports/capture/capture_file.h"
#include "connectors/transports/capture/reassembler.h"

namespace trough {

/// The UDP datagrams of a capture, in the order in which their receivers had them whole. Failures throw RunError.
class DatagramReader {
 public:
  /// A datagram, or what stands in the place of one. Its views are valid until the next call of Next.
  struct Datagram {
    PacketFault fault = PacketFault::kNone;
    bool other_port = false;
    PacketPlace place;
    std::string_view sender;   // The 4 or 16 bytes of its address.
    std::string_view payload;  // If there is a fault, the start of it or nothing.

    bool wanted() const { return fault != PacketFault::kNotUdp && !other_port; }
  };

  /// `file` must outlive this. If there is a `port`, datagrams to any other are marked.
  DatagramReader(StoredFile& file, std::optional<uint16_t> port) : capture_(file), port_(port) {}

  /// No value at the end. Every packet is part of exactly one result.
  std::optional<Datagram> Next();

 private:
  /// `body` starts at the UDP header.
  Datagram Unwrap(Datagram datagram, std::string_view body) const;

  CaptureFile capture_;
  std::optional<uint16_t> port_;
  Reassembler reassembler_;
  std::optional<Reassembler::Outcome> reassembled_;
  bool ended_ = false;
};

}  // namespace trough
