#include "connectors/transports/capture/capture_input.h"

#include <thread>
#include <utility>

#include <fmt/core.h>

#include "connectors/transports/capture/datagram_reader.h"
#include "connectors/transports/file_list.h"
#include "engine/base/error.h"
#include "engine/base/log.h"

namespace trough {
namespace {

Reject RejectionOf(const DatagramReader::Datagram& datagram) {
  Reject reject{"malformed packet", "its IP or UDP lengths, or its fragments, do not agree",
                std::string(datagram.payload), static_cast<uint32_t>(datagram.place.number - 1)};
  if (datagram.fault == PacketFault::kTruncated) {
    reject.reason = "truncated packet";
    reject.detail = "the capture holds only its start";
  } else if (datagram.fault == PacketFault::kIncomplete) {
    reject.reason = "incomplete datagram";
    reject.detail = "a fragment is missing, as when a capture is filtered by port";
  }
  return reject;
}

class CaptureSource final : public Source {
 public:
  CaptureSource(std::string pattern, std::optional<uint16_t> port, std::shared_ptr<const Framing> framing)
      : pattern_(std::move(pattern)), port_(port), framing_(std::move(framing)) {}

  void Start(Inlet& inlet) override {
    thread_ = std::jthread([this, &inlet, paths = ListFiles(pattern_)](const std::stop_token& stop) {
      try {
        // One framer for all the files, since the NetFlow templates of a rotated capture may be in an earlier one.
        const auto framer = framing_->MakeFramer(std::make_shared<Origin>(Origin{"pcap:" + pattern_}), inlet);
        for (size_t i = 0; i < paths.size() && !stop.stop_requested(); ++i) Read(paths[i], *framer, inlet, stop);
        framer->End(true);
        LogSkipped();
        inlet.Finish();
      } catch (const std::exception& error) {
        inlet.Fail(error.what());
      }
    });
  }

  void Stop() override { thread_.request_stop(); }

 private:
  void Read(const std::string& path, Framer& framer, Inlet& inlet, const std::stop_token& stop) {
    StoredFile file(path);
    DatagramReader reader(file, port_);
    const auto origin = std::make_shared<Origin>(Origin{path + ", packet"});
    for (bool more = true; more && !stop.stop_requested();) {
      Block refused{.origin = origin};
      more = ReadBlock(reader, framer, refused.rejects);
      bool room = framer.Flush();
      if (!refused.rejects.empty()) room = inlet.Push(std::move(refused));
      inlet.Report("datagrams", datagrams_);
      if (not_udp_ > 0) inlet.Report("packets not UDP", not_udp_);
      if (other_ports_ > 0) inlet.Report("datagrams to other ports", other_ports_);
      if (!room) inlet.WaitForRoom();
    }
  }

  /// Reads about a block's worth of packets. False at the end of the file.
  bool ReadBlock(DatagramReader& reader, Framer& framer, std::vector<Reject>& rejects) {
    for (size_t bytes = 0; bytes < kBlockSize;) {
      const std::optional<DatagramReader::Datagram> datagram = reader.Next();
      if (!datagram) return false;
      bytes += kUdpHeaderSize + datagram->payload.size();
      if (!datagram->wanted()) {
        ++(datagram->other_port ? other_ports_ : not_udp_);
      } else if (datagram->fault != PacketFault::kNone) {
        rejects.push_back(RejectionOf(*datagram));
      } else {
        ++datagrams_;
        framer.AppendMessage(datagram->payload, datagram->sender);
      }
    }
    return true;
  }

  /// The summary leaves out a static input that had no rejects, yet a capture of the wrong traffic must not pass for an
  /// empty one.
  void LogSkipped() const {
    if (not_udp_ + other_ports_ == 0) return;
    LogInfo(fmt::format("pcap:{}: read {} datagrams; skipped {} packets that are not UDP{}", pattern_, datagrams_,
                        not_udp_, port_ ? fmt::format(" and {} datagrams to other ports", other_ports_) : ""));
  }

  std::string pattern_;
  std::optional<uint16_t> port_;
  std::shared_ptr<const Framing> framing_;
  uint64_t datagrams_ = 0;
  uint64_t not_udp_ = 0;
  uint64_t other_ports_ = 0;
  std::jthread thread_;
};

InputPlan BindCapture(const InputRequest& request) {
  const Location& location = request.location;
  if (location.path.empty() || !location.host.empty()) {
    throw BindError("a 'pcap:' location needs the path of a capture", "write it like 'pcap:flows.pcap'");
  }
  const std::optional<uint16_t> port = request.options.Integer("port", 1, UINT16_MAX);
  return {.at_rest = true, .make_source = [path = location.path, port, framing = request.framing] {
            return std::make_unique<CaptureSource>(path, port, framing);
          }};
}

}  // namespace

Transport CaptureInput() { return {.scheme = "pcap", .bind_input = BindCapture}; }

}  // namespace trough
