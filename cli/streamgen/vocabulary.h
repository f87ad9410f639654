#pragma once

#include <span>
#include <string_view>

namespace trough {

/// What the posts of one language are made of. Each list is separated by spaces, with the most frequent item first, and
/// holds nothing that JSON would have to escape. An item has at most 15 bytes.
struct Vocabulary {
  std::string_view language;
  std::string_view countries;
  std::string_view words;
};

/// The most used language comes first.
std::span<const Vocabulary> Vocabularies();

/// The subjects that take turns to trend, in any language; a list as above.
std::string_view Topics();

}  // namespace trough
