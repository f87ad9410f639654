#include "engine/base/secrets.h"

#include "engine/text/regex.h"

namespace trough {

std::vector<std::string_view> FindSecrets(std::string_view text) {
  // Each branch captures its secret as group 1. A password runs to the last '@' of its location, since people paste
  // passwords without escaping '@' and '/'; but "host:8080/a@b" is a port and a path.
  static const Regex kSecret(R"re((?xi)
    (?(DEFINE) (?<name> [\w.-]{0,40}? (?:pass(?:word|wd|phrase)?|pwd|token|secret|bearer|authorization|cookie|api[_-]?key) ))
    (?| :// [^\s'"/:@\[]* : (?!\d{1,5}/) ((?:(?!://)(?:\\.|[^'\n]))*) @
      | :// ([^\s'"/:@]+) @
      | [?&;] (?:(?&name)|key|sig|signature|auth) = ([^\s&'"]+)
      | (?<![\w.-]) (?&name) \\?["']? \s* : \s* \\?" ((?:\\.|[^"\\\n])*)
      | " (?&name) : \s* ((?:\\.|[^"\\\n])*)
      | %(?:declare|default) \s+ (?&name) \s+ ([^\n]+) )
  )re");
  constexpr size_t kSecretGroup = 2;
  std::vector<std::string_view> secrets;
  if (text.find_first_of(":=%") == std::string_view::npos) return secrets;
  RegexMatch match(kSecret);
  for (size_t from = 0; match.Find(text, from); from = match.end()) {
    const std::string_view secret = match.Group(kSecretGroup).value_or("");
    if (!secret.empty()) secrets.push_back(secret);
  }
  return secrets;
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
