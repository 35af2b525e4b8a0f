#pragma once

#include "core/image/alpha.hpp"
#include "core/packing/operator.hpp"
#include "gst/memory/job.hpp"

namespace cudafilters {

/// For operators that weigh a plane only by an alpha within it. Pictures that need no pairing are
/// given as they are.
class PairedAlpha {
 public:
  static const Format& format_for(const Format& format, AlphaMode mode) {
    const bool pairs = mode == AlphaMode::Straight && format.plane_count == kMaxPlanes;
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): formats are static.
    return pairs ? with_paired_alpha(format) : format;
  }

  PairedAlpha(Job& job, const Picture& target, AlphaMode mode)
      : job_(job),
        pairs_(&format_for(*target.format, mode) != target.format),
        planar_(target),
        target_(room_for(target)) {}

  [[nodiscard]] Picture read(const Picture& source) const {
    const Picture paired = room_for(source);
    if (pairs_) job_.get<PackingOperator>().pair_alpha(source, paired);
    return paired;
  }

  [[nodiscard]] const Picture& target() const { return target_; }

  /// Brings what was drawn to the real target.
  void finish() const {
    if (pairs_) job_.get<PackingOperator>().unpair_alpha(target_, planar_);
  }

 private:
  [[nodiscard]] Picture room_for(Picture picture) const {
    if (!pairs_) return picture;
    picture.format = &with_paired_alpha(*picture.format);
    for (Plane& plane : picture.planes) {
      plane.channels = picture.format->planes[0].channels;
      plane.sample = picture.format->sample;
    }
    picture.planes.back() = {};
    return job_.borrow(picture);
  }

  Job& job_;
  bool pairs_;
  Picture planar_;
  Picture target_;
};

}  // namespace cudafilters
