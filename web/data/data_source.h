#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

#include "connectors/transports/http/message.h"
#include "web/channel.h"

namespace trough {

/// The path of the data source of the relation at `route`.
inline std::string DataRouteOf(const std::string& route) { return route + (route.ends_with('/') ? "data" : "/data"); }

/// Answers requests of the Google data source protocol. Queries run one at a time on a thread of its own, so that the
/// server's other readers never wait for one. It must outlive the server that sends its replies.
class DataSource {
 public:
  /// For the serving thread. The query reads the latest tick, and is given up if the reply is destroyed first.
  HttpReply Answer(const std::shared_ptr<Channel>& channel, const Type& schema, const HttpRequest& request);

 private:
  struct Inquiry;
  class Feed;

  void Submit(std::shared_ptr<Inquiry> inquiry);
  void Serve(const std::stop_token& stop);
  SharedBytes Compute(const Inquiry& inquiry);

  std::atomic<size_t> unsent_bytes_ = 0;
  std::mutex mutex_;
  std::condition_variable_any filled_;
  std::deque<std::shared_ptr<Inquiry>> waiting_;
  std::jthread thread_;  // Started by the first query.
};

}  // namespace trough
