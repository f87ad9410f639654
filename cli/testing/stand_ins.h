#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "connectors/framer.h"
#include "engine/io/sink.h"

namespace trough {

// What takes the place of a script's sources and sinks in a test. All of it runs on the job's thread.

/// The input of one LOAD, pushed by hand through its loader's own framing. It must outlive its source.
class Feed {
 public:
  Feed(std::string name, std::shared_ptr<const Framing> framing)
      : name_(std::move(name)), framing_(std::move(framing)) {}

  /// Either of these makes the input whole: it is pushed and ended as soon as the job asks for it.
  void AddWhole(const std::string& text) { whole_ = whole_.value_or("") + text; }
  void AddFiles(const std::string& pattern) { patterns_.push_back(pattern); }
  bool whole() const { return whole_ || !patterns_.empty(); }

  std::unique_ptr<Source> MakeSource();

  // Once the job has started its streams.
  void Push(std::string_view text);
  void MarkBatchEnd();
  void End();

 private:
  class FedSource;

  void Start(Inlet& inlet);
  void PushFile(const std::string& path);

  std::string name_;
  std::shared_ptr<const Framing> framing_;
  std::optional<std::string> whole_;
  std::vector<std::string> patterns_;
  Inlet* inlet_ = nullptr;  // While the input is open.
  std::unique_ptr<Framer> framer_;
};

struct SeenTick {
  uint64_t number = 0;
  std::string rows;  // As DUMP writes them.
};

/// Adds each tick to `seen`, which must outlive it.
std::unique_ptr<Sink> MakeRecordingSink(const Type& schema, std::vector<SeenTick>& seen);

}  // namespace trough
