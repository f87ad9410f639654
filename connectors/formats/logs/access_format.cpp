#include "connectors/formats/logs/access_format.h"

#include <array>

#include <fmt/core.h>

#include "engine/base/error.h"
#include "engine/text/ascii.h"

namespace trough {
namespace {

using Syntax = AccessFormat::Syntax;
using enum AccessFormat::Syntax;

constexpr std::string_view kCombined = R"(%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-Agent}i")";

/// What a directive stands for. An nginx variable that is not listed is text, and keeps its name.
struct Meaning {
  char letter;                // Apache's.
  std::string_view variable;  // nginx's.
  std::string_view field;
  Syntax syntax = kText;
};

constexpr auto kMeanings = std::to_array<Meaning>({
    {'h', "", "host"},
    {'a', "remote_addr", "host"},
    {'l', "", "ident"},
    {'u', "remote_user", "user", kUserName},
    {'t', "time_local", "time", kAccessTime},
    {0, "time_iso8601", "time", kIsoTime},
    {0, "msec", "time", kEpochTime},
    {'r', "request", "request"},
    {'m', "request_method", "method"},
    {'U', "request_uri", "uri"},
    {0, "uri", "uri"},
    {'H', "server_protocol", "protocol"},
    {'s', "status", "status", kInteger},
    {'b', "body_bytes_sent", "bytes", kInteger},
    {'B', "", "bytes", kInteger},
    {'O', "bytes_sent", "bytes_sent", kInteger},
    {0, "http_referer", "referer"},
    {0, "http_user_agent", "agent"},
    {0, "host", "vhost"},
    {'V', "", "vhost"},
    {'v', "server_name", "server_name"},
    {'A', "server_addr", "server_addr"},
    {'p', "server_port", "server_port", kInteger},
    {0, "remote_port", "remote_port", kInteger},
    {'P', "pid", "pid", kInteger},
    {'q', "query_string", "query_string"},
    {'f', "request_filename", "request_filename"},
    {'I', "request_length", "request_length", kInteger},
    {'T', "request_time", "request_time", kDecimal},
    {'D', "", "request_time_us", kInteger},
    {'S', "", "bytes_transferred", kInteger},
    {'k', "", "keepalives", kInteger},
    {0, "connection", "connection", kInteger},
    {0, "connection_requests", "connection_requests", kInteger},
    {'L', "", "log_id"},
    {'R', "", "handler"},
    {'X', "", "connection_status"},
    {0, "http_x_forwarded_for", "http_x_forwarded_for", kList},
    {0, "proxy_add_x_forwarded_for", "proxy_add_x_forwarded_for", kList},
});

/// What Apache's %{NAME}LETTER puts before the name. Those of headers and cookies make it nginx's variable.
constexpr auto kPrefixes = std::to_array<std::pair<char, std::string_view>>({{'i', "http_"},
                                                                             {'o', "sent_http_"},
                                                                             {'C', "cookie_"},
                                                                             {'e', "env_"},
                                                                             {'n', "note_"},
                                                                             {'x', "var_"},
                                                                             {'c', "var_"}});

BindError WrongFormat(const std::string& problem, std::string hint) {
  return BindError("the log format " + problem, std::move(hint));
}

std::string AsName(std::string_view text) {
  std::string name;
  for (const char c : text) name += IsWordCharacter(c) ? ToLower(c) : '_';
  return name;
}

bool IsNginxFormat(std::string_view text) {
  const auto starts_variable = [](char c, char next) { return c == '$' && (IsLetter(next) || next == '{'); };
  return std::ranges::adjacent_find(text, starts_variable) != text.end();
}

class FormatReader {
 public:
  explicit FormatReader(std::string_view text) : rest_(text) {
    for (const char* name :
         {"host", "ident", "user", "time", "method", "uri", "protocol", "status", "bytes", "referer", "agent"}) {
      format_.fields.push_back({name, Kind::kChararray});
    }
    format_.fields[AccessFormat::kTime].type = Kind::kDateTime;
    format_.fields[AccessFormat::kStatus].type = Kind::kInt;
    format_.fields[AccessFormat::kBytes].type = Kind::kLong;
  }

  AccessFormat Read() && {
    const bool nginx = IsNginxFormat(rest_);
    while (!rest_.empty()) {
      start_ = rest_.begin();
      const char c = Take();
      if (nginx && c == '$') {
        ReadVariable();
      } else if (!nginx && c == '%' && !Skip('%')) {
        ReadDirective();
      } else {
        literal() += c == '\\' && Skip('"') ? '"' : c == '\\' && Skip('t') ? '\t' : c;
      }
    }
    if (format_.parts.empty()) {
      throw WrongFormat("has no directive", R"(write Apache's %h or nginx's \$remote_addr, with the backslash)");
    }
    for (AccessFormat::Part& part : format_.parts) {
      const bool text = part.syntax == kText || part.syntax == kList || part.syntax == kUserName;
      if (text && part.after.starts_with('"')) part.syntax = kQuoted;
      if (part.syntax == kList && !part.after.starts_with(' ')) part.syntax = kText;
    }
    CountSentBytesAsBytes();
    format_.required = format_.parts.size();
    return std::move(format_);
  }

 private:
  char Take() {
    if (rest_.empty()) throw WrongFormat("ends in the middle of a directive", "a percent sign is written %%");
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  bool Skip(char c) { return rest_.starts_with(c) && Take() == c; }

  std::string TakeBraced() {
    std::string text;
    while (!Skip('}')) text += Take();
    return text;
  }

  std::string directive() const { return {start_, rest_.begin()}; }
  std::string& literal() { return format_.parts.empty() ? format_.before : format_.parts.back().after; }

  bool IsWritten(size_t field) const { return format_.PartOf(field).has_value(); }

  size_t Find(std::string_view name) const {
    return static_cast<size_t>(std::ranges::find(format_.fields, name, &Field::name) - format_.fields.begin());
  }

  void ReadVariable() {
    std::string name;
    if (Skip('{')) {
      name = TakeBraced();
    } else {
      while (!rest_.empty() && IsWordCharacter(rest_.front())) name += Take();
    }
    if (name.empty()) throw WrongFormat("has a $ without a name", "");
    AddVariable(AsName(name));
  }

  void AddVariable(const std::string& name) {
    const auto* known = std::ranges::find(kMeanings, name, &Meaning::variable);
    if (known != kMeanings.end()) return Add(known->field, known->syntax);
    Add(name, name.starts_with("upstream_") ? kList : kText);
  }

  void ReadDirective() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of("<>!,0123456789"), rest_.size()));
    const std::string argument = Skip('{') ? TakeBraced() : "";
    rest_.remove_prefix(std::min(rest_.find_first_not_of("<>"), rest_.size()));
    const char letter = Take();
    const auto* prefix = std::ranges::find(kPrefixes, letter, &std::pair<char, std::string_view>::first);
    if (prefix != kPrefixes.end() && !argument.empty()) {
      return AddVariable(std::string(prefix->second) + AsName(argument));
    }
    if (letter == 't') return AddApacheTime(argument);
    if (letter == 'T' && (argument == "ms" || argument == "us")) return Add("request_time_" + argument, kInteger);
    if (letter == 'p' && argument == "remote") return AddVariable("remote_port");
    if (letter == 'P' && argument.ends_with("tid")) return Add(argument, kText);
    if (letter == 'U' && rest_.starts_with("%q")) rest_.remove_prefix(2);
    const auto* known = std::ranges::find(kMeanings, letter, &Meaning::letter);
    if (known == kMeanings.end()) {
      throw WrongFormat(fmt::format("has the unknown directive {}", directive()),
                        "%{NAME}e reads any text as env_NAME");
    }
    Add(known->field, known->syntax);
  }

  void AddApacheTime(std::string_view pattern) {
    if (pattern.starts_with("begin:") || pattern.starts_with("end:")) pattern.remove_prefix(pattern.find(':') + 1);
    if (pattern.empty() || pattern == "begin" || pattern == "end") {
      literal() += '[';
      Add("time", kAccessTime);
      literal() += ']';
    } else if (pattern.ends_with("_frac")) {
      Add(pattern, kInteger);
    } else if (pattern == "sec" || pattern == "msec" || pattern == "usec") {
      if (!IsWritten(AccessFormat::kTime))
        format_.ticks_a_second = pattern == "sec" ? 1 : pattern == "msec" ? 1000 : 1'000'000;
      Add("time", kEpochTime);
    } else if (!IsWritten(AccessFormat::kTime)) {
      format_.time_pattern = pattern;
      Add("time", kPatternTime);
    } else {
      throw WrongFormat(fmt::format("has a second time pattern, {}", directive()),
                        "write the whole time as one, as in %{%F %T %z}t");
    }
  }

  void Add(std::string_view name, Syntax syntax) {
    if (!format_.parts.empty() && literal().empty()) {
      throw WrongFormat(fmt::format("has nothing between {} and {}", format_.parts.back().directive, directive()),
                        "leave one out, and the other takes the text of both");
    }
    AccessFormat::Part part{.directive = directive(), .syntax = syntax, .request = name == "request"};
    part.field = part.request ? size_t{AccessFormat::kUri} : Find(name);
    if (part.field >= format_.fields.size() || (!part.request && IsWritten(part.field))) {
      // A further time is kept as it is written, but for the number of nginx's $msec.
      if (syntax == kIsoTime) part.syntax = kText;
      if (syntax == kEpochTime) part.syntax = kDecimal;
      const Kind kind = part.syntax == kInteger   ? Kind::kLong
                        : part.syntax == kDecimal ? Kind::kDouble
                                                  : Kind::kChararray;
      std::string unique(name);
      for (int copy = 2; Find(unique) < format_.fields.size(); ++copy) unique = fmt::format("{}_{}", name, copy);
      part.field = format_.fields.size();
      format_.fields.push_back({unique, kind});
    }
    format_.parts.push_back(std::move(part));
  }

  /// Debian's "combined", for one, has %O where others have %b.
  void CountSentBytesAsBytes() {
    const size_t sent = Find("bytes_sent");
    if (sent == format_.fields.size() || IsWritten(AccessFormat::kBytes)) return;
    format_.fields.erase(format_.fields.begin() + static_cast<ptrdiff_t>(sent));
    for (AccessFormat::Part& part : format_.parts) {
      if (part.field >= sent) part.field = part.field == sent ? size_t{AccessFormat::kBytes} : part.field - 1;
    }
  }

  std::string_view rest_;
  const char* start_ = nullptr;  // Of the directive that is being read.
  AccessFormat format_;
};

}  // namespace

std::optional<size_t> AccessFormat::PartOf(size_t field) const {
  const bool of_request = field >= kMethod && field <= kProtocol;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].request ? of_request : parts[i].field == field) return i;
  }
  return std::nullopt;
}

AccessFormat ParseAccessFormat(std::string_view text) {
  if (text != "common" && text != "combined") return FormatReader(text).Read();
  AccessFormat format = FormatReader(kCombined).Read();
  format.required -= 2;
  return format;
}

}  // namespace trough
