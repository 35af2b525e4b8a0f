#pragma once

#include <functional>
#include <memory>

#include "core/exec/backend.hpp"

namespace cudafilters::test {

/// A queue whose kernels are functions of the host.
class HostQueue {
 public:
  virtual ~HostQueue() = default;

  virtual void add(std::function<void()> work) = 0;

  /// Runs all that has been added.
  virtual void drain() = 0;
};

/// The CPU backend with a GPU's timing: a call only adds to `queue`, unless the host needs its
/// result.
std::unique_ptr<Backend> create_deferred_backend(HostQueue& queue);

}  // namespace cudafilters::test
