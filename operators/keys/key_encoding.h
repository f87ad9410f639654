#pragma once

#include <span>

#include "engine/data/column.h"
#include "engine/data/scratch.h"

namespace trough {

/// The key columns of each row as one string of bytes, equal exactly when the keys are, with null equal to null. This
/// lets one hash table serve every type. A single text or integer key is its own encoding, so it is not copied.
Column EncodeKeys(const Chunk& keys, Arena& arena);

/// The columns, of these types, that `encoded` was made from.
Chunk DecodeKeys(const Column& encoded, std::span<const Type> types, Scratch& scratch);

}  // namespace trough
