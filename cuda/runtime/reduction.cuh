#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstdint>
#include <cub/device/device_reduce.cuh>

#include "core/image/image.hpp"
#include "cuda/runtime/cub.hpp"

namespace cudafilters::cuda {

template <class Term>
struct TermByIndex {
  Term term;
  int width;

  CF_PORTABLE std::uint64_t operator()(int index) const {
    return term(index % width, index / width);
  }
};

class Reduction {
 public:
  explicit Reduction(cudaStream_t stream) : stream_(stream) {}

  /// The total of `term(x, y)` over all cells. Waits for the GPU.
  template <class Term>
  std::uint64_t sum(Size size, const Term& term) {
    const auto terms = thrust::make_transform_iterator(thrust::make_counting_iterator(0),
                                                       TermByIndex<Term>{term, size.width});
    std::uint64_t* const total = total_.reserve(1);
    run_cub(storage_, "measure a frame", [&](void* storage, std::size_t& bytes) {
      return cub::DeviceReduce::Sum(storage, bytes, terms, total, static_cast<int>(size.area()),
                                    stream_);
    });
    return host_total_.download({total, 1}, stream_).front();
  }

 private:
  cudaStream_t stream_;
  Scratch<std::byte> storage_;
  Scratch<std::uint64_t> total_;
  Scratch<std::uint64_t, Side::Host> host_total_;
};

}  // namespace cudafilters::cuda
