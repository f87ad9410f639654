#pragma once

#include <memory>

#include "connectors/encoder.h"

namespace trough {

struct CsvStyle {
  char delimiter = ',';
  bool header = true;
  bool crlf = false;
  bool escapes_formulas = true;  // Puts an apostrophe before text that a spreadsheet would compute.
};

std::shared_ptr<const Encoder> MakeCsvEncoder(const Type& schema, CsvStyle style);

}  // namespace trough
