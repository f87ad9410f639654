#pragma once

#include <span>

#include "language/bind/site.h"

namespace trough {

// How streams meet each other and static relations, and what WINDOW does. All of it throws ScriptError.

/// The timing of an operator with these inputs. The streams among them must tick together.
Timing SharedTiming(std::span<const NodePtr> inputs, const Span& span);

/// The rows, repeated at every tick if they are static and `timing` is not.
NodePtr InTime(const NodePtr& rows, const Timing& timing);

/// The input as the site's operator sees it: through the site's window, if it has one and the input is a stream.
Relation Windowed(Relation input, const Site& site);

/// A length as a number of the stream's batches.
int64_t InBatches(const syntax::Length& length, const Timing& timing);

/// The bounds of the last so many batches at each tick. None unless the batches are cut by time alone.
std::optional<WindowBounds> BoundsOf(const Timing& timing, int64_t batches);

/// The bounds from the start of one batch to the end of another.
std::optional<WindowBounds> BoundsBetween(const Timing& timing, const Expr& first, const Expr& last);

}  // namespace trough
