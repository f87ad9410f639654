#pragma once

#include <memory>

#include "connectors/formats/csv/format.h"
#include "connectors/framer.h"

namespace trough {

/// Takes the head off each stream, and cuts the rest into frames that each end with an LF. A block's notes are its
/// CsvLayout.
std::shared_ptr<const Framing> CsvFraming(std::shared_ptr<const CsvFormat> format);

}  // namespace trough
