#pragma once

#include <string>

#include "connectors/encoder.h"

namespace trough {

/// An encoder whose folder of part files also holds a file that describes them.
class DescribedEncoder : public Encoder {
 public:
  struct Description {
    std::string file_name;
    std::string text;
  };

  virtual Description Describe() const = 0;
};

}  // namespace trough
