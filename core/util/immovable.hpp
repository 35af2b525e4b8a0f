#pragma once

namespace cudafilters {

/// Base of interfaces and scope guards, whose identity is their address.
class Immovable {
 public:
  Immovable(const Immovable&) = delete;
  Immovable(Immovable&&) = delete;
  Immovable& operator=(const Immovable&) = delete;
  Immovable& operator=(Immovable&&) = delete;

 protected:
  Immovable() = default;
  ~Immovable() = default;
};

}  // namespace cudafilters
