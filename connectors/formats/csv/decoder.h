#pragma once

#include <functional>
#include <memory>

#include "connectors/formats/csv/format.h"
#include "engine/data/demand.h"
#include "engine/io/decoder.h"

namespace trough {

/// Makes the decoders of one LOAD, for the blocks of CsvFraming. Between them they give each warning once.
std::function<std::unique_ptr<Decoder>(const Demand&)> CsvDecoders(std::shared_ptr<const CsvFormat> format);

}  // namespace trough
