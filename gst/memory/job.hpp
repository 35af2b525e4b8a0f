#pragma once

#include <utility>
#include <vector>

#include "gst/memory/engine.hpp"
#include "gst/meta/results.hpp"

namespace cudafilters {

/// Calls to operators, and the buffers that they use. Its views are valid until `finish`, and
/// show packed frames unpacked.
class Job : Immovable {
 public:
  Job(Engine& engine, GstElement* element) : engine_(engine) {
    engine_.begin(GST_ELEMENT_NAME(element));
  }
  ~Job() { engine_.end(); }

  template <class Interface>
  Interface& get() {
    return engine_.backend().get<Interface>();
  }

  /// For work that needs several operators.
  Backend& backend() { return engine_.backend(); }

  /// For state that lasts from job to job; see `Filter::drop_leases`.
  BlockPool& memory() { return engine_.backend().memory(); }

  /// Stages the frame, once, if the backend cannot read it where it is.
  Picture read(Frame& frame);

  /// `buffer` is from the output pool.
  Picture write(GstBuffer* buffer, const VideoFormat& format);

  /// Gives `layout` scratch memory for the rest of the job.
  Picture borrow(const Picture& layout);

  /// `picture` with its memory, if that is borrowed, so that later jobs can read it.
  [[nodiscard]] Leased<Picture> keep(const Picture& picture) const;

  /// Makes `buffer`, whose values stay with the backend until they are mapped.
  std::byte* write_new(BufferPtr& buffer, std::size_t bytes) {
    return engine_.write_new(buffer, bytes);
  }

  /// Gives `layout` such memory.
  OwnedPlane write_plane(const Plane& layout) {
    OwnedPlane result{.values = nullptr, .view = layout};
    result.view.data = write_new(result.values, layout.bytes());
    return result;
  }

  /// Rows are padded as GStreamer does.
  OwnedPlane write_plane(Size size, SampleType sample, int channels = 1) {
    Plane layout{
        .width = size.width, .height = size.height, .channels = channels, .sample = sample};
    layout.stride = round_up(layout.row_bytes(), 4);
    return write_plane(layout);
  }

  /// Hands the buffers back, so that whoever uses them next waits for this work.
  void finish();

 private:
  Engine& engine_;
  std::vector<Leased<Picture>> borrowed_;
  std::vector<std::pair<Picture, Picture>> unpacked_outputs_;  ///< Each with its buffer's picture.
};

}  // namespace cudafilters
