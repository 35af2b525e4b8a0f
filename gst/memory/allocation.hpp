// Both sides of the allocation query.
#pragma once

#include <optional>

#include "gst/memory/engine.hpp"

namespace cudafilters {

/// Answers upstream with a pool that the engine reads in place.
void offer_allocation(GstQuery* query, Engine& engine, guint held_frames);

/// What downstream answered, and the pool of output frames that follows from it.
class Downstream {
 public:
  Downstream() = default;

  /// Also leaves the pool in `query`, where GstBaseTransform takes over deactivating it.
  Downstream(GstQuery* query, Engine& engine);

  [[nodiscard]] bool reads_video_meta() const { return reads_video_meta_; }

  /// Whether frames go on to one of our elements on a GPU, and so need no download.
  [[nodiscard]] bool is_ours() const { return is_ours_; }

  [[nodiscard]] guint held_frames() const { return held_frames_; }

  [[nodiscard]] BufferPtr acquire() const;

 private:
  PoolPtr pool_;

  /// Set where the CPU writes wide samples into another element's pool, which may misalign them.
  std::optional<VideoFormat> format_to_align_;

  guint held_frames_ = 0;
  bool reads_video_meta_ = false;
  bool is_ours_ = false;
};

}  // namespace cudafilters
