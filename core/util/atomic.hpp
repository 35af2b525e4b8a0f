// Relaxed atomics for steps that both backends compile.
//
// On the GPU these are the intrinsics, since `cuda::atomic_ref` hides from the compiler which
// addresses are shared memory.
#pragma once

#include <atomic>
#include <cstdint>

#include "core/util/portable.hpp"

namespace cudafilters {

/// Reads a value that other threads change.
CF_PORTABLE std::uint32_t latest(std::uint32_t& value) {
#ifdef __CUDA_ARCH__
  return static_cast<volatile std::uint32_t&>(value);
#else
  return std::atomic_ref(value).load(std::memory_order_relaxed);
#endif
}

/// Returns the value before.
template <class Integer>
CF_PORTABLE Integer atomic_min(Integer& least, Integer value) {
#ifdef __CUDA_ARCH__
  return atomicMin(&least, value);
#else
  const std::atomic_ref shared(least);
  Integer seen = shared.load(std::memory_order_relaxed);
  while (value < seen && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
  return seen;
#endif
}

CF_PORTABLE void atomic_add(std::uint32_t& total, std::uint32_t part) {
#ifdef __CUDA_ARCH__
  atomicAdd(&total, part);
#else
  std::atomic_ref(total).fetch_add(part, std::memory_order_relaxed);
#endif
}

}  // namespace cudafilters
