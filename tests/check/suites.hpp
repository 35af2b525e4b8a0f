#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "core/image/image.hpp"
#include "core/memory/queue.hpp"
#include "tests/support/expect.hpp"

namespace cudafilters::test {

void add_agreement_tests(TCase* tests);
void add_analytics_tests(TCase* tests);
void add_bad_input_tests(TCase* tests);
void add_compare_tests(TCase* tests);
void add_conformance_tests(TCase* tests);
void add_dct_tests(TCase* tests);
void add_decoder_soak_tests(TCase* tests);
void add_denoise_tests(TCase* tests);
void add_device_map_tests(TCase* tests);
void add_disturbance_tests(TCase* tests);
void add_fixation_tests(TCase* tests);
void add_geometry_tests(TCase* tests);
void add_growth_tests(TCase* tests);
void add_integral_tests(TCase* tests);
void add_interop_tests(TCase* tests);
void add_interp_cadence_tests(TCase* tests);
void add_interp_motion_tests(TCase* tests);
void add_interp_playback_tests(TCase* tests);
void add_interp_random_time_tests(TCase* tests);
void add_interp_time_tests(TCase* tests);
void add_interp_videorate_tests(TCase* tests);
void add_kernel_tests(TCase* tests);
void add_label_batch_tests(TCase* tests);
void add_label_tests(TCase* tests);
void add_memory_tests(TCase* tests);
void add_meta_tests(TCase* tests);
void add_mirror_tests(TCase* tests);
void add_operator_tests(TCase* tests);
void add_plane_tests(TCase* tests);
void add_privacy_chain_tests(TCase* tests);
void add_privacy_tests(TCase* tests);
void add_property_tests(TCase* tests);
void add_race_tests(TCase* tests);
void add_real_batch_tests(TCase* tests);
void add_round_trip_tests(TCase* tests);
void add_soak_tests(TCase* tests);
void add_tensor_tests(TCase* tests);
void add_track_tests(TCase* tests);

bool built_with_analytics();

/// As a detector attaches them. Without the analytics feature these do nothing.
void add_empty_analytics(GstBuffer* buffer);
void add_analytics_face(GstBuffer* buffer, Rect box);

#ifdef __SANITIZE_ADDRESS__
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

/// The value of the `backend` property that this run tests.
const std::string& tested_backend();

/// `element`, which may have properties, on that backend.
inline std::string on_backend(const std::string& element) {
  return element + " backend=" + tested_backend();
}

inline const char* h264_decoder() {
  return tested_backend() == "cuda" ? "nvh264dec" : "avdec_h264";
}

/// What the plugin has asked of the GPU, counted below it: at the runtime, or in the simulation.
struct Traffic {
  /// Anything smaller is a list of regions, of boxes, or of the patches that reveal a cut.
  static constexpr std::size_t kLeastFrameBytes = 1 << 16;

  void count_copy(bool from_device, bool to_device, std::size_t bytes) {
    if (from_device == to_device) return;
    ++crossings;
    if (bytes >= kLeastFrameBytes) ++(to_device ? uploads : downloads);
  }
  void count_table(std::size_t bytes) { tables += bytes >= kLeastFrameBytes ? 1 : 0; }
  void count_allocation(std::size_t bytes) {
    ++allocations;
    ++live_blocks;
    allocated_bytes += bytes;
  }
  void count_free() { --live_blocks; }
  void reset() {
    allocated_bytes = crossings = uploads = downloads = tables = allocations = fences = new_events =
        stream_waits = 0;
  }

  std::atomic<int> crossings = 0;  ///< Of any size, but for the tables that operators upload.
  std::atomic<int> uploads = 0;
  std::atomic<int> downloads = 0;
  std::atomic<int> tables = 0;
  std::atomic<int> allocations = 0;
  std::atomic<std::size_t> allocated_bytes = 0;
  std::atomic<int> fences = 0;
  std::atomic<int> new_events = 0;
  std::atomic<int> stream_waits = 0;

  /// On the device or pinned. It outlasts `reset`.
  std::atomic<int> live_blocks = 0;
};

Traffic& traffic();

/// Holds the queue's later work back for as long as the result lives, or for ten seconds.
std::shared_ptr<void> stall(Queue& queue);

/// False on the CPU, and where that plays a GPU.
bool on_real_gpu();

/// The peak of the heap during `work`, above what it held before. Not under a sanitizer.
std::size_t most_heap_added_by(const std::function<void()>& work);

/// By every process on the GPU.
std::size_t device_bytes_in_use();

/// The mangled names, one to a line, of our kernels that this process has not launched.
std::string kernels_never_launched();

}  // namespace cudafilters::test
