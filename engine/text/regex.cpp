#include "engine/text/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8

#include <array>
#include <string>

#include <fmt/core.h>
#include <pcre2.h>

#include "engine/base/error.h"
#include "engine/text/utf8.h"

namespace trough {
namespace {

constexpr uint32_t kMatchLimit = 2'000'000;
constexpr size_t kFirstStack = size_t{32} << 10;
constexpr size_t kLargestStack = size_t{8} << 20;

PCRE2_SPTR Units(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

/// The limits on a search, with the calling thread's stack for compiled patterns.
pcre2_match_context* ThreadLimits() {
  thread_local std::shared_ptr<pcre2_jit_stack> stack(pcre2_jit_stack_create(kFirstStack, kLargestStack, nullptr),
                                                      pcre2_jit_stack_free);
  thread_local std::shared_ptr<pcre2_match_context> limits = [] {
    pcre2_match_context* context = pcre2_match_context_create(nullptr);
    pcre2_set_match_limit(context, kMatchLimit);
    pcre2_jit_stack_assign(context, nullptr, stack.get());
    return std::shared_ptr<pcre2_match_context>(context, pcre2_match_context_free);
  }();
  return limits.get();
}

}  // namespace

Regex::Regex(std::string_view pattern, Extent extent) {
  const std::shared_ptr<pcre2_compile_context> context(pcre2_compile_context_create(nullptr),
                                                       pcre2_compile_context_free);
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANYCRLF);
  // ALT_BSUX reads Java's \uXXXX.
  uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_ALT_BSUX;
  if (extent == Extent::kWholeText) options |= PCRE2_ANCHORED | PCRE2_ENDANCHORED;
  int error = 0;
  PCRE2_SIZE offset = 0;
  code_.reset(pcre2_compile(Units(pattern), pattern.size(), options, &error, &offset, context.get()), pcre2_code_free);
  if (!code_) {
    std::array<PCRE2_UCHAR, 256> cause{};
    pcre2_get_error_message(error, cause.data(), cause.size());
    throw BindError(fmt::format("the pattern '{}' is wrong at character {}: {}", pattern, offset,
                                reinterpret_cast<const char*>(cause.data())));
  }
  jit_ = pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE) == 0;
}

size_t Regex::groups() const {
  uint32_t count = 0;
  pcre2_pattern_info(code_.get(), PCRE2_INFO_CAPTURECOUNT, &count);
  return count;
}

std::optional<size_t> Regex::GroupNamed(std::string_view name) const {
  const std::string terminated(name);
  const int group = pcre2_substring_number_from_name(code_.get(), Units(terminated));
  return group < 0 ? std::nullopt : std::optional<size_t>(group);
}

RegexMatch::RegexMatch(const Regex& regex)
    : regex_(regex),
      data_(pcre2_match_data_create_from_pattern(regex.code_.get(), nullptr), pcre2_match_data_free),
      offsets_(pcre2_get_ovector_pointer(data_.get())) {}

bool RegexMatch::Find(std::string_view text, size_t from) {
  gave_up_ = false;
  if (from > text.size()) return false;
  text_ = text;
  const auto match = regex_.jit_ ? pcre2_jit_match : pcre2_match;
  const int result = match(regex_.code_.get(), Units(text), text.size(), from, 0, data_.get(), ThreadLimits());
  gave_up_ = result < PCRE2_ERROR_NOMATCH;
  groups_set_ = result > 0 ? static_cast<size_t>(result) : 0;
  return result > 0;
}

size_t RegexMatch::Resume() const {
  if (begin() != end()) return end();
  size_t next = end() + 1;
  while (next < text_.size() && IsContinuation(text_[next])) ++next;
  return next;
}

}  // namespace trough
