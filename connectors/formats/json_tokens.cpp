#include "connectors/formats/json_tokens.h"

#include <new>

#include <simdjson.h>

namespace trough {

JsonTokenizer::JsonTokenizer() : parser_(std::make_unique<simdjson::dom::parser>()) {}
JsonTokenizer::~JsonTokenizer() = default;

// On-Demand is built on these same offsets, but does not check what it skips, and so would make the fate of a broken
// line depend on which fields a script reads. This is the one place that reaches below simdjson's front ends.
const uint32_t* JsonTokenizer::Tokenize(std::string_view text) {
  if (text.size() >= parser_->capacity() && parser_->allocate(2 * text.size() + 1) != simdjson::SUCCESS) {
    throw std::bad_alloc();
  }
  auto& stages = *parser_->implementation;
  switch (stages.stage1(reinterpret_cast<const uint8_t*>(text.data()), text.size(), simdjson::stage1_mode::regular)) {
    case simdjson::SUCCESS:
      stages.structural_indexes[stages.n_structural_indexes] = static_cast<uint32_t>(text.size());
      return stages.structural_indexes.get();
    case simdjson::UNCLOSED_STRING:
      failure_ = "a string is not closed";
      return nullptr;
    case simdjson::UNESCAPED_CHARS:
      failure_ = "a string holds a control character that is not escaped";
      return nullptr;
    case simdjson::UTF8_ERROR:
      failure_ = "the text is not UTF-8";
      return nullptr;
    default:
      failure_ = "there is no value";
      return nullptr;
  }
}

}  // namespace trough
