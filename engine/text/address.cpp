#include "engine/text/address.h"

#include <arpa/inet.h>

#include <array>
#include <charconv>

namespace trough {

std::string_view FormatAddress(std::string_view address, Arena& arena) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (address.size() == sizeof(in6_addr)) {
    return arena.Copy(inet_ntop(AF_INET6, address.begin(), text.data(), text.size()));
  }
  char* end = text.data();  // inet_ntop would go through sprintf, at ten times the cost.
  for (const char byte : address) {
    end = std::to_chars(end, end + 3, static_cast<unsigned char>(byte)).ptr;
    *end++ = '.';
  }
  return arena.Copy({text.data(), end - 1});
}

std::optional<std::string_view> ParseAddress(std::string_view text, Arena& arena) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size()) return std::nullopt;
  std::ranges::copy(text, terminated.begin());
  const bool v6 = text.find(':') != std::string_view::npos;
  const std::span<char> address = arena.Allocate<char>(v6 ? sizeof(in6_addr) : sizeof(in_addr));
  if (inet_pton(v6 ? AF_INET6 : AF_INET, terminated.data(), address.data()) != 1) return std::nullopt;
  return std::string_view(address.data(), address.size());
}

Column ParseAddresses(const Column& text, Scratch& scratch) {
  ColumnWriter<std::string_view> writer(text.size, scratch.arena);
  for (Row row = 0; row < text.size; ++row) {
    const auto address = ParseAddress(text.cells<std::string_view>()[row], scratch.arena);
    if (!address && !text.IsNull(row)) scratch.Warn(Warning::kBadCast);
    writer.Set(row, address);
  }
  Column addresses = writer.Finish();
  addresses.kind = Kind::kAddress;
  return addresses;
}

}  // namespace trough
