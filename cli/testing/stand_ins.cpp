#include "cli/testing/stand_ins.h"

#include <fcntl.h>

#include <utility>

#include "connectors/formats/text_encoder.h"
#include "connectors/transports/encoding_sink.h"
#include "connectors/transports/file_list.h"
#include "connectors/transports/file_reader.h"

namespace trough {
namespace {

class RecordingSink final : public EncodingSink {
 public:
  RecordingSink(const Type& schema, std::vector<SeenTick>& seen)
      : EncodingSink(MakeDumpEncoder(schema, false)), seen_(seen) {}

  void Write(std::vector<Piece> pieces) override {
    for (const Piece& piece : pieces) rows_ += piece.bytes;
  }
  void EndTick(const Tick& tick) override { seen_.push_back({tick.number, std::exchange(rows_, {})}); }

 private:
  std::vector<SeenTick>& seen_;
  std::string rows_;
};

}  // namespace

class Feed::FedSource final : public Source {
 public:
  explicit FedSource(Feed& feed) : feed_(feed) {}
  ~FedSource() override { feed_.inlet_ = nullptr; }
  void Start(Inlet& inlet) override { feed_.Start(inlet); }
  void Stop() override { feed_.End(); }

 private:
  Feed& feed_;
};

std::unique_ptr<Source> Feed::MakeSource() { return std::make_unique<FedSource>(*this); }

void Feed::Start(Inlet& inlet) {
  inlet_ = &inlet;
  framer_ = framing_->MakeFramer(std::make_shared<Origin>(Origin{name_}), inlet);
  if (whole_) Push(*whole_);
  for (const std::string& pattern : patterns_) {
    for (const std::string& path : ListFiles(pattern)) PushFile(path);
  }
  if (whole()) End();
}

void Feed::PushFile(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  const std::unique_ptr<Framer> framer = framing_->MakeFramer(std::make_shared<Origin>(Origin{path}), *inlet_);
  FileReader reader(file);
  for (auto bytes = reader.Next(); !bytes || !bytes->empty(); bytes = reader.Next()) framer->Append(bytes.value_or(""));
  framer->End(true);
}

void Feed::Push(std::string_view text) {
  framer_->Append(text);
  framer_->Flush();
}

void Feed::MarkBatchEnd() {
  if (inlet_ != nullptr) inlet_->Push({.origin = std::make_shared<Origin>(Origin{name_}), .ends_batch = true});
}

void Feed::End() {
  if (inlet_ == nullptr) return;
  std::exchange(framer_, nullptr)->End(true);
  std::exchange(inlet_, nullptr)->Finish();
}

std::unique_ptr<Sink> MakeRecordingSink(const Type& schema, std::vector<SeenTick>& seen) {
  return std::make_unique<RecordingSink>(schema, seen);
}

}  // namespace trough
