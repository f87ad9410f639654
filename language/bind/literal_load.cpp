#include "language/bind/literal_load.h"

namespace trough {
namespace {

class LiteralSource final : public Source {
 public:
  explicit LiteralSource(std::string text) : text_(std::move(text)) {}

  void Start(Inlet& inlet) override {
    inlet.Push({.origin = std::make_shared<Origin>(), .bytes = text_});
    inlet.Finish();
  }
  void Stop() override {}

 private:
  std::string text_;
};

class WholeBlock final : public Decoder {
 public:
  Decoded Decode(const Block& /*block*/, std::string_view bytes, Scratch& scratch) override {
    Arena& arena = scratch.arena;
    return {{1, arena.Filled(1, MakeColumn(arena.Filled(1, bytes)))}, arena.Filled(1, Record{bytes})};
  }
};

}  // namespace

NodePtr LoadLiteral(const std::string& text) {
  const LoadPlan plan{.schema = Type::Tuple({{"", Kind::kChararray}}),
                      .make_source = [text] { return std::make_unique<LiteralSource>(text); },
                      .make_decoder = [](const Demand&) { return std::make_unique<WholeBlock>(); }};
  return std::make_shared<Node>(Node{step::Load{text, "", plan}, {}, plan.schema});
}

}  // namespace trough
