#pragma once

#include <concepts>
#include <cstddef>
#include <span>

#include "core/image/image.hpp"

namespace cudafilters {

/// A step does the work of one cell, and compiles for both backends.
///
/// If it also has `look_up(x, y)`, it gets that result as a third argument. A look-up reads only
/// shared values, and may run before earlier steps have ended.
struct AnyStep {
  CF_PORTABLE void operator()(int /*x*/, int /*y*/) const {}
};

/// Runs steps on one processor: each after the one before, but with no order among its cells.
template <class Executor>
concept StepExecutor = requires(const Executor executor, Size size, AnyStep step, Picture picture,
                                std::span<const int> values, Executor::template Buffer<int> buffer,
                                Executor::template HostBuffer<int> host_buffer) {
  executor.for_each(size, step);
  executor.copy(picture, picture);

  // These two may run at once.
  executor.for_each_and_copy(size, step, picture, picture);

  // Scratch memory, which loses its contents when it grows.
  { buffer.reserve(std::size_t{}) } -> std::same_as<int*>;

  // Host values as steps can read them, and their results as the host can. That waits.
  { executor.share(values, buffer) } -> std::same_as<std::span<const int>>;
  {
    executor.fetch(values.data(), values.size(), host_buffer)
  } -> std::same_as<std::span<const int>>;
};

}  // namespace cudafilters
