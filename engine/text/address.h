#pragma once

#include <optional>
#include <string_view>

#include "engine/data/column.h"
#include "engine/data/scratch.h"

namespace trough {

// An IP address is held as its 4 or 16 bytes in network order.

/// The usual text of an address: dotted decimal, or the short form of RFC 5952.
std::string_view FormatAddress(std::string_view address, Arena& arena);

std::optional<std::string_view> ParseAddress(std::string_view text, Arena& arena);

/// An address column from a chararray column.
Column ParseAddresses(const Column& text, Scratch& scratch);

}  // namespace trough
