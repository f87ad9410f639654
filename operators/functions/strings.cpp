#include <unicase.h>

#include <cstdlib>

#include "engine/text/ascii.h"
#include "operators/functions/function.h"

namespace trough {
namespace {

template <bool kUpper>
std::string_view ChangeCase(std::string_view text, Arena& arena) {
  if (IsAscii(text)) {
    const std::span<char> changed = arena.Allocate<char>(text.size());
    std::ranges::transform(text, changed.begin(), [](char c) { return kUpper ? ToUpper(c) : ToLower(c); });
    return {changed.data(), changed.size()};
  }
  constexpr size_t kMostGrowth = 3;  // Unicode's bound for a case mapping; a stray byte becomes U+FFFD, also 3.
  const std::span<uint8_t> changed = arena.Allocate<uint8_t>(text.size() * kMostGrowth);
  size_t size = changed.size();
  (kUpper ? u8_toupper : u8_tolower)(reinterpret_cast<const uint8_t*>(text.data()), text.size(), nullptr, nullptr,
                                     changed.data(), &size);
  return {reinterpret_cast<const char*>(changed.data()), size};
}

}  // namespace

void RegisterStringFunctions(FunctionRegistry& registry) {
  registry.BeginFamily("Text");
  registry.Add(
      {"LOWER", "text", "The text in lower case.", "LOWER('École')", "école"},
      {Scalar([](Scratch& scratch, std::string_view text) { return ChangeCase<false>(text, scratch.arena); })});
  registry.Add({"UPPER", "text", "The text in upper case.", "UPPER('Straße')", "STRASSE"},
               {Scalar([](Scratch& scratch, std::string_view text) { return ChangeCase<true>(text, scratch.arena); })});
}

}  // namespace trough
