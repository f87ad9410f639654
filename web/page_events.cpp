#include "web/page_events.h"

#include <algorithm>
#include <deque>
#include <utility>

#include <fmt/format.h>

#include "web/reports.h"
#include "web/result_stream.h"

namespace trough {
namespace {

constexpr View kPageView{.format = View::Format::kCells, .limit = 5000};
constexpr std::chrono::seconds kStatusPeriod{1};

HttpFeed::Part Event(std::string_view name, std::string_view json) {
  return {.bytes = std::make_shared<const std::string>(fmt::format("event: {}\ndata: {}\n\n", name, json))};
}

/// The page's place in the ticks of one output.
class Follower {
 public:
  Follower(const ServedOutput& output, const std::function<void()>& wake)
      : subscription_(output.channel, wake), owes_history_(output.chart.history != 0) {
    AppendJsonString(output.path, opening_);
    opening_ += ',';
  }

  HttpFeed::Part Next() {
    const std::shared_ptr<Snapshot> snapshot = subscription_.Next();
    if (!snapshot) return {};
    if (!std::exchange(owes_history_, false)) return Event("tick", TickObject(*snapshot));
    std::vector<std::string> ticks;
    for (const auto& kept : subscription_.CatchUp()) ticks.push_back(TickObject(*kept));
    return Event("history", fmt::format(R"({}"ticks":[{}]}})", opening_, fmt::join(ticks, ",")));
  }

 private:
  std::string TickObject(Snapshot& snapshot) const { return opening_ + *snapshot.Bytes(kPageView); }

  Channel::Subscription subscription_;
  bool owes_history_;
  std::string opening_ = R"({"path":)";
};

class PageFeed final : public HttpFeed {
 public:
  PageFeed(std::shared_ptr<const ServedJob> job, std::span<const ServedOutput> outputs)
      : job_(std::move(job)), outputs_(outputs) {}

  void Start(const std::function<void()>& wake) override {
    for (const ServedOutput& output : outputs_) followers_.emplace_back(output, wake);
  }

  Part Next() override {
    if (!std::exchange(introduced_, true)) return Event("job", DescribeJob(*job_, outputs_));
    const auto now = std::chrono::steady_clock::now();
    if (now >= next_status_) {
      next_status_ = now + kStatusPeriod;
      return Event("status", DescribeStatus(*job_));
    }
    // In turns, so that a busy output does not starve the others.
    for (size_t tried = 0; tried < followers_.size(); ++tried) {
      if (Part part = followers_[turn_++ % followers_.size()].Next(); part.bytes) return part;
    }
    return {.ask_again = std::chrono::ceil<std::chrono::milliseconds>(next_status_ - now)};
  }

 private:
  const std::shared_ptr<const ServedJob> job_;
  const std::span<const ServedOutput> outputs_;  // Some of the job's.
  std::deque<Follower> followers_;
  size_t turn_ = 0;
  bool introduced_ = false;
  std::chrono::steady_clock::time_point next_status_;
};

}  // namespace

HttpReply ServePageEvents(const std::shared_ptr<const ServedJob>& job, const HttpRequest& request) {
  std::span<const ServedOutput> outputs = job->outputs;
  if (const auto path = request.Parameter("path")) {
    const auto output = std::ranges::find(outputs, *path, &ServedOutput::path);
    if (output == outputs.end()) return HttpReply::Message(404, "no STORE has this path");
    outputs = {output, 1};
  }
  return {.content_type = kEventStream, .feed = std::make_unique<PageFeed>(job, outputs)};
}

}  // namespace trough
