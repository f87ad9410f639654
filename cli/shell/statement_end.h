#pragma once

#include <string_view>

namespace trough {

/// The size of the first statement of some whole lines, or 0 if more of it must follow. Text that holds no statement,
/// such as a comment, counts as one.
size_t FirstStatementSize(std::string_view lines);

}  // namespace trough
