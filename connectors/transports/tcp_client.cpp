#include "connectors/transports/tcp_client.h"

#include "connectors/transports/binding.h"
#include "connectors/transports/net/client.h"

namespace trough {
namespace {

class TcpProtocol final : public ClientProtocol {
 public:
  TcpProtocol(std::string host, uint16_t port, bool endless) : host_(std::move(host)), port_(port), endless_(endless) {}

  Task<> Attempt(ClientSession& session) override {
    co_await session.link().Connect(host_, port_, false);
    session.Established();
    while (const size_t size = co_await session.link().Read(buffer_)) {
      co_await session.Deliver(std::string_view(buffer_.data(), size));
    }
    // A server that dies closes just as one that has finished, so the last record of a feed cannot be trusted.
    if (endless_) throw TransientError("the server closed the connection");
  }

 private:
  const std::string host_;
  const uint16_t port_;
  const bool endless_;
  std::vector<char> buffer_ = std::vector<char>(kBlockSize);
};

}  // namespace

InputPlan BindTcpClientInput(const InputRequest& request, Network& network) {
  ClientSettings settings{.name = request.location.ToString(), .framing = request.framing, .reconnect = true};
  settings.ReadOptions(request.options);
  return {.live = true,
          .make_source = [&network, settings, host = request.location.host, port = RequirePort(request.location)] {
            return MakeClientSource(network, settings,
                                    std::make_unique<TcpProtocol>(host, port, settings.reconnect == true));
          }};
}

}  // namespace trough
