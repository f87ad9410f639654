#include "connectors/transports/udp_output.h"

#include <algorithm>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/udp.hpp>
#include <fmt/core.h>

#include "connectors/transports/binding.h"
#include "connectors/transports/encoding_sink.h"
#include "engine/base/error.h"
#include "engine/base/log.h"

namespace trough {
namespace {

using boost::asio::ip::udp;

constexpr int64_t kSafeSize = 1232;  // What is left of IPv6's least MTU, so that no path has to fragment it.
constexpr int64_t kLargestSize = 65'507;

/// The whole lines at the start of `lines` that fit in `size`, or else the first alone.
std::string_view FirstDatagram(std::string_view lines, size_t size) {
  if (lines.size() <= size) return lines;
  size_t newline = lines.rfind('\n', size - 1);
  if (newline == std::string_view::npos) newline = std::min(lines.find('\n'), lines.size() - 1);
  return lines.substr(0, newline + 1);
}

class UdpSink final : public EncodingSink {
 public:
  UdpSink(std::shared_ptr<const Encoder> encoder, Location location, size_t size)
      : EncodingSink(std::move(encoder)), location_(std::move(location)), size_(size) {}

  void Open() override {
    try {
      const auto addresses = udp::resolver(context_).resolve(location_.host, std::to_string(RequirePort(location_)));
      // Nothing tells whether an address is listened on, and most receivers have IPv4.
      const auto version4 = std::find_if(addresses.begin(), addresses.end(),
                                         [](const auto& entry) { return entry.endpoint().address().is_v4(); });
      receiver_ = (version4 != addresses.end() ? version4 : addresses.begin())->endpoint();
      socket_.open(receiver_.protocol());
    } catch (const boost::system::system_error& error) {
      throw RunError(fmt::format("cannot send to {}: {}", location_.ToString(), error.code().message()));
    }
  }

  void Write(std::vector<Piece> pieces) override {
    std::string bytes;
    for (const Piece& piece : pieces) bytes += piece.bytes;
    for (std::string_view rest = bytes; !rest.empty();) {
      const std::string_view datagram = FirstDatagram(rest, size_);
      rest.remove_prefix(datagram.size());
      Send(datagram);
    }
  }

  void EndTick(const Tick& /*tick*/) override {}

  void Close() override {
    if (unsent_ != 0) LogWarning(fmt::format("{}: lines not sent: {}", location_.ToString(), unsent_));
  }

 private:
  void Send(std::string_view datagram) {
    boost::system::error_code error;
    socket_.send_to(boost::asio::buffer(datagram), receiver_, 0, error);
    if (!error) return;
    if (unsent_ == 0) {
      LogWarning(fmt::format("cannot send {} bytes to {}: {}", datagram.size(), location_.ToString(), error.message()));
    }
    unsent_ += std::ranges::count(datagram, '\n');
  }

  const Location location_;
  const size_t size_;
  boost::asio::io_context context_;
  udp::socket socket_{context_};
  udp::endpoint receiver_;
  int64_t unsent_ = 0;
};

}  // namespace

StorePlan BindUdpOutput(const OutputRequest& request, Network& /*network*/) {
  RequirePort(request.location);
  const auto size = static_cast<size_t>(request.options.Integer("datagramBytes", 1, kLargestSize).value_or(kSafeSize));
  return {.make_sink = [encoder = request.encoder, location = request.location, size] {
    return std::make_unique<UdpSink>(encoder, location, size);
  }};
}

}  // namespace trough
