#pragma once

namespace trough {

/// Tells the user of the std::exception that is being handled, and gives the exit status that goes with it.
int PrintCurrentError();

}  // namespace trough
