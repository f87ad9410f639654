#include "cli/streamgen/pump.h"

namespace trough {

void Pump(Generator& generator, Pacer& pacer, Target& target, const std::stop_token& stop) {
  const SystemClock clock;
  Messages messages;
  // The turn that finds the time up still sends what fell due before the end.
  for (bool last = false; !last && !pacer.CountReached() && !stop.stop_requested();) {
    last = pacer.TimeIsUp();
    const size_t count = target.Ready() ? pacer.Next() : 0;
    if (count == 0) continue;
    messages.Clear();
    generator.Generate(count, clock.Now(), messages);
    if (!target.Send(messages)) return;
  }
}

}  // namespace trough
