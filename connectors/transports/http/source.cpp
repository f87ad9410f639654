#include "connectors/transports/http/source.h"

#include "connectors/transports/http/fetch.h"

namespace trough {
namespace {

constexpr Duration kIdleTimeout{90'000};

class HttpProtocol final : public ClientProtocol {
 public:
  explicit HttpProtocol(HttpTarget target) : target_(std::move(target)) {}

  Task<> Attempt(ClientSession& session) override {
    HttpFetch fetch(session);
    co_await fetch.Open(target_);
    session.Established();
    while (true) {
      const std::string_view bytes = co_await fetch.Next();
      if (bytes.empty()) break;
      co_await session.Deliver(bytes);
    }
  }

 private:
  const HttpTarget target_;
};

}  // namespace

InputPlan BindHttpInput(const InputRequest& request, Network& network) {
  ClientSettings settings{.name = request.location.ToString(),
                          .framing = request.framing,
                          .live = request.follows_feeds,
                          .idle_timeout = kIdleTimeout,
                          .ca_file = request.options.Text("caFile").value_or("")};
  settings.ReadOptions(request.options);
  return {.live = settings.live,
          .make_source = [&network, settings, target = HttpTarget(request.location, request.options)] {
            return MakeClientSource(network, settings, std::make_unique<HttpProtocol>(target));
          }};
}

}  // namespace trough
