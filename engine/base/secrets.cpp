#include "engine/base/secrets.h"

#include <algorithm>

#include "engine/text/regex.h"

namespace trough {
namespace {

/// The secret is the pattern's last group.
void AddMatches(const Regex& pattern, std::string_view text, std::vector<std::string_view>& secrets) {
  RegexMatch match(pattern);
  for (size_t from = 0; match.Find(text, from); from = match.end()) {
    const std::string_view secret = match.Group(pattern.groups()).value_or("");
    if (!secret.empty()) secrets.push_back(secret);
  }
}

std::vector<std::string_view> JoinOverlaps(std::vector<std::string_view> parts) {
  std::ranges::sort(parts, {}, &std::string_view::data);
  std::vector<std::string_view> joined;
  for (const std::string_view part : parts) {
    if (joined.empty() || joined.back().end() < part.begin()) {
      joined.push_back(part);
    } else {
      joined.back() = {joined.back().begin(), std::max(joined.back().end(), part.end())};
    }
  }
  return joined;
}

}  // namespace

std::vector<std::string_view> FindSecrets(std::string_view text) {
  // Each branch captures its secret as the same group. A password runs to the last '@' of its location, since people
  // paste passwords without escaping '@' and '/'; but "host:8080/a@b" is a port and a path.
  static const Regex kSecret(R"re((?xi)
    (?(DEFINE) (?<name> [\w.-]{0,40}? (?:pass(?:word|wd|phrase)?|pwd|token|secret|bearer|authorization|cookie|api[_-]?key) ))
    (?| :// [^\s'"/:@\[]* : (?!\d{1,5}/) ((?:(?!://)(?:\\.|[^'\n]))*) @
      | :// ([^\s'"/:@]+) @
      | [?&;] (?:(?&name)|key|sig|signature|auth) = ([^\s&'"]+)
      | (?<![\w.-]) (?&name) \\?["']? \s* : \s* \\?" ((?:\\.|[^"\\\n])*)
      | " (?&name) : \s* ((?:\\.|[^"\\\n])*)
      | %(?:declare|default) \s+ (?&name) \s+ ([^\n]+) )
  )re");
  // Whoever knows the path of a webhook can post to it.
  static const Regex kWebhookPath(R"re((?i)\+post://[^\s'"/]*/([^\s'"]+))re");
  std::vector<std::string_view> secrets;
  if (text.find_first_of(":=%") == std::string_view::npos) return secrets;
  AddMatches(kSecret, text, secrets);
  AddMatches(kWebhookPath, text, secrets);
  return JoinOverlaps(std::move(secrets));
}

std::string MaskSecrets(std::string_view text) {
  std::string masked;
  const char* copied = text.data();
  for (const std::string_view secret : FindSecrets(text)) {
    masked.append(copied, secret.begin()).append("***");
    copied = secret.data() + secret.size();
  }
  return masked.append(copied, text.data() + text.size());
}

}  // namespace trough
