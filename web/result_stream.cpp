#include "web/result_stream.h"

#include <algorithm>
#include <optional>

#include "engine/text/number.h"

namespace trough {
namespace {

class TickFeed final : public HttpFeed {
 public:
  TickFeed(std::shared_ptr<Channel> channel, View view, bool once)
      : channel_(std::move(channel)), view_(view), once_(once) {}

  void Start(const std::function<void()>& wake) override { subscription_.emplace(channel_, wake); }

  Part Next() override {
    const std::shared_ptr<Snapshot> snapshot = subscription_->Next();
    if (!snapshot) return {};
    return {.bytes = snapshot->Bytes(view_), .last = once_};
  }

 private:
  const std::shared_ptr<Channel> channel_;
  const View view_;
  const bool once_;
  std::optional<Channel::Subscription> subscription_;
};

}  // namespace

HttpReply ServeResults(const std::shared_ptr<Channel>& channel, const HttpRequest& request) {
  HttpReply reply;
  View view;
  const std::string_view format = request.Parameter("format").value_or("text");
  if (format == "json") {
    view.format = View::Format::kJson;
  } else if (format != "text") {
    return HttpReply::Message(400, "format must be text or json");
  }
  if (const auto limit = request.Parameter("limit")) {
    const auto number = std::ranges::all_of(*limit, IsDigit) ? ParseNumber<int64_t>(*limit) : std::nullopt;
    if (!number) return HttpReply::Message(400, "limit must be a number of rows");
    view.limit = static_cast<size_t>(*number);
  }
  const std::string_view once_text = request.Parameter("once").value_or("0");
  const bool once = once_text == "1" || once_text == "true" || once_text.empty();
  if (!once && once_text != "0" && once_text != "false") return HttpReply::Message(400, "once must be 1 or 0");

  if (format == "json") reply.content_type = once ? "application/json" : "application/x-ndjson";
  if (const std::shared_ptr<Snapshot> latest = once ? channel->Latest() : nullptr) {
    reply.body = latest->Bytes(view);
  } else {
    reply.feed = std::make_unique<TickFeed>(channel, view, once);
  }
  return reply;
}

}  // namespace trough
