#pragma once

#include <string>
#include <string_view>

#include "connectors/location.h"
#include "connectors/options.h"

namespace trough {

/// What an HTTP client asks for, and who it says it is.
class HttpTarget {
 public:
  /// Reads the URL's user and password, and the options `token` and `headers`. Throws BindError.
  HttpTarget(const Location& location, Options& options);

  const std::string& host() const { return location_.host; }
  uint16_t port() const;
  bool tls() const { return location_.scheme == "https"; }
  std::string_view path() const;  // Without the query.
  bool has_credentials() const { return !own_headers_.empty(); }

  /// The bytes of a GET request.
  std::string Request() const;

  /// Where a Location header points. Another origin gets none of the script's headers. Throws RunError.
  HttpTarget Redirected(std::string_view reference) const;

 private:
  std::string Authority() const;
  void AddHeader(std::string_view name, std::string_view value, const std::string& option);

  Location location_;
  std::string own_headers_;  // Lines, each with its CRLF.
  bool own_user_agent_ = false;
};

}  // namespace trough
