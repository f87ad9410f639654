#pragma once

#include <string_view>

#include "connectors/transports/binding.h"
#include "connectors/transports/net/stream.h"

namespace trough {

/// A listening TCP socket. All but the constructor is for its I/O thread.
class Listener {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;

    /// How many it holds. At the limit, further clients wait in the kernel's queue.
    virtual size_t connections() const = 0;

    virtual void Accept(Socket socket, const asio::ip::tcp::endpoint& peer) = 0;

    /// A peer outside the allow list has been turned away.
    virtual void Refused() {}
  };

  /// Throws RunError if it cannot bind. `scheme` is for that message.
  Listener(Network& network, IoThread& thread, Binding binding, std::string_view scheme);

  /// With the port that it got.
  const Binding& binding() const { return binding_; }

  /// Hands over each connection. Ends after Close.
  Task<> Run(Owner& owner);

  /// Run still hands over the connections that the kernel has completed.
  void Close();

 private:
  error_code Bind();

  /// False if some had to be left waiting, for want of room or of descriptors.
  bool AcceptWaiting(Owner& owner);

  Binding binding_;
  asio::ip::tcp::acceptor acceptor_;
  Signal pause_;
  bool closing_ = false;
};

}  // namespace trough
