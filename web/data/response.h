#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "connectors/transports/http/message.h"
#include "web/data/data_table.h"

namespace trough {

/// The form in which a request wants its answer, from `tqx` and the header X-DataSource-Auth.
class DataResponse {
 public:
  explicit DataResponse(const HttpRequest& request);

  bool jsonp() const { return out_ == Out::kJsonp; }

  /// A reply with the content type and headers, and no body yet.
  HttpReply Head() const;

  /// Throws QueryError.
  std::string Body(const DataTable& table, const Query& query) const;
  std::string Body(const QueryError& error) const;

 private:
  enum class Out : uint8_t { kJson, kJsonp, kHtml, kCsv, kTsvExcel };

  /// The protocol's object with these members, wrapped in a call for JSONP.
  std::string Envelope(std::string_view members) const;

  Out out_;
  std::optional<std::string> request_id_;
  std::string signature_;
  std::string handler_;
  std::string file_name_;
};

}  // namespace trough
