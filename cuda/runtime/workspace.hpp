#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <span>
#include <type_traits>

#include "core/exec/future.hpp"
#include "core/memory/block_pool.hpp"
#include "core/memory/device.hpp"
#include "cuda/runtime/error.hpp"
#include "cuda/runtime/launch.hpp"
#include "cuda/runtime/tuning.hpp"

namespace cudafilters::cuda {

/// What the operators of one backend share: a stream, and the memory whose reuse it orders.
/// It needs a current context. Nothing here waits for the stream.
class Workspace : Immovable {
 public:
  Workspace(Device& device, const CurrentQueue& queue, int architecture);

  [[nodiscard]] cudaStream_t stream() const { return static_cast<cudaStream_t>(queue_->handle()); }

  /// See `probe_kernels`.
  [[nodiscard]] int architecture() const { return architecture_; }

  /// What the kernels that run here know as `kTuning`.
  [[nodiscard]] Tuning tuning() const { return tuning_for(architecture_); }

  [[nodiscard]] int multiprocessors() const { return multiprocessors_; }

  /// Code built for an older architecture does not wait for its predecessor.
  [[nodiscard]] bool overlaps(Start start) const {
    return start == Start::Dependent && architecture_ >= 90;
  }

  BlockPool& memory() { return memory_; }

  /// For results on their way to the host.
  BlockPool& pinned_memory() { return results_; }

  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), const Launch& shape,
              const Arguments&... arguments) const {
    cudaLaunchAttribute start{};
    if (shape.start == Start::Cooperative) {
      start.id = cudaLaunchAttributeCooperative;
      start.val.cooperative = 1;
    } else if (overlaps(shape.start)) {
      start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
      start.val.programmaticStreamSerializationAllowed = 1;
    }
    const cudaLaunchConfig_t config{.gridDim = shape.blocks,
                                    .blockDim = shape.threads,
                                    .dynamicSmemBytes = shape.shared_bytes,
                                    .stream = stream(),
                                    .attrs = &start,
                                    .numAttrs = start.id != cudaLaunchAttributeIgnore ? 1U : 0U};
    check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
  }

  template <class T>
  Lease<T> zeros(std::size_t count) {
    Lease<T> values = memory_.lease<T>(count);
    check(cudaMemsetAsync(values.get(), 0, count * sizeof(T), stream()), "clear counters");
    return values;
  }

  /// `values` may change as soon as these return.
  template <class T>
  Lease<T> upload(std::span<const T> values) {
    Lease<T> table = memory_.lease<T>(values.size());
    upload_to(table.get(), std::as_bytes(values));
    return table;
  }
  void upload_to(void* target, std::span<const std::byte> bytes);

  /// `target` is pinned. The host may read it after the next `fence`.
  void download_to(void* target, std::span<const std::byte> bytes) const;

  [[nodiscard]] Fence fence() const { return queue_->record(Waiting::Spins); }

  /// What `read` makes of `values` on the host.
  template <class T, class Read>
  auto fetch(std::span<const T> values, Read read) {
    const Lease<T> copy = results_.lease<T>(values.size());
    download_to(copy.get(), std::as_bytes(values));
    return Future<std::invoke_result_t<Read, std::span<const T>>>(
        fence(), [copy, count = values.size(), read] { return read({copy.get(), count}); });
  }

 private:
  struct Upload {
    Lease<std::byte> source;
    Fence done;
  };

  const CurrentQueue& queue_;
  int architecture_;
  int multiprocessors_ = 0;
  BlockPool memory_;
  BlockPool results_;

  /// Apart from `results_`: the host writes here, so no queued download may.
  BlockPool staging_;
  std::deque<Upload> uploads_;
};

}  // namespace cudafilters::cuda
