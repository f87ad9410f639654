#include "connectors/transports/http/guard.h"

#include <algorithm>

#include <openssl/crypto.h>

#include "connectors/transports/binding.h"
#include "engine/text/ascii.h"

namespace trough {
namespace {

/// Any other name may be one that a hostile site has pointed at this machine (DNS rebinding).
bool IsOwnHost(std::string_view authority) {
  const std::string_view host = authority.starts_with('[') ? authority.substr(1, authority.find(']') - 1)
                                                           : authority.substr(0, authority.find(':'));
  return EqualsIgnoringCase(host, "localhost") || IsLiteralAddress(host);
}

bool IsCrossSite(const HttpRequest& request) {
  if (const auto origin = request.Header("origin")) {
    if (!EqualsIgnoringCase(*origin, std::string("http://").append(request.Header("host").value_or("")))) return true;
  }
  const std::string_view site = request.Header("sec-fetch-site").value_or("none");
  // A link that the user follows shows the reply to the user alone.
  const bool followed_link = request.method == "GET" && request.Header("sec-fetch-mode") == "navigate" &&
                             request.Header("sec-fetch-dest") == "document";
  return site != "none" && site != "same-origin" && !followed_link;
}

bool HasToken(const HttpRequest& request, std::string_view token) {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string_view header = request.Header("authorization").value_or("");
  const std::string_view given = EqualsIgnoringCase(header.substr(0, kScheme.size()), kScheme)
                                     ? Trim(header.substr(kScheme.size()))
                                     : request.Parameter("token").value_or("");
  return given.size() == token.size() && CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
}

}  // namespace

std::optional<std::string> Guard::AllowedOrigin(const HttpRequest& request) const {
  const std::string_view origin = request.Header("origin").value_or("");
  for (const std::string& allowed : allowed_origins) {
    if (EqualsIgnoringCase(allowed, origin)) return std::string(origin);
  }
  return std::nullopt;
}

std::optional<HttpReply> Guard::Refusal(const HttpRequest& request) const {
  if (IsCrossSite(request) && !AllowedOrigin(request)) {
    return HttpReply::Message(403, "requests from another site's pages are refused");
  }
  if (token.empty()) {
    const std::string_view host = request.Header("host").value_or("localhost");
    const auto names_host = [&](std::string_view origin) {
      return EqualsIgnoringCase(origin.substr(origin.rfind('/') + 1), host);
    };
    if (IsOwnHost(host) || std::ranges::any_of(allowed_origins, names_host)) return std::nullopt;
    return HttpReply::Message(403, "this server answers to localhost and to its address, and to no other name");
  }
  if (HasToken(request, token)) return std::nullopt;
  HttpReply reply = HttpReply::Message(401, "send the token as 'Authorization: Bearer TOKEN' or as '?token=TOKEN'");
  reply.headers.emplace("WWW-Authenticate", "Bearer");
  return reply;
}

}  // namespace trough
