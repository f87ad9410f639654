#pragma once

#include "connectors/format.h"

namespace trough {

/// RFC 4180, and the ways in which people's files stray from it. The header names the fields unless there is an AS.
Loader CsvLoader();
Storer CsvStorer();

// Piggybank's CSVLoader and CSVExcelStorage.
Loader PiggybankCsvLoader();
Loader CsvExcelLoader();
Storer CsvExcelStorer();

}  // namespace trough
