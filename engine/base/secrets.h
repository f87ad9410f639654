#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace trough {

/// The parts of `text` that are secret, in order: the password of a URL (or its user, if that stands alone, as a token
/// does), and the value of a query parameter, JSON option or script parameter whose name suggests a credential.
std::vector<std::string_view> FindSecrets(std::string_view text);

/// `text` with each secret replaced by "***".
std::string MaskSecrets(std::string_view text);

}  // namespace trough
