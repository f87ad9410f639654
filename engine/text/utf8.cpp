#include "engine/text/utf8.h"

#include <unistr.h>

#include <array>

namespace trough {

void AppendUtf8(char32_t code, std::string& out) {
  std::array<uint8_t, 4> bytes{};
  const int size = u8_uctomb(bytes.data(), code, bytes.size());
  if (size < 0) return AppendUtf8(U'\uFFFD', out);
  out.append(bytes.begin(), bytes.begin() + size);
}

}  // namespace trough
