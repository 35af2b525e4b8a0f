#include "gst/elements/compare/background.hpp"

#include <algorithm>
#include <utility>

#include "core/color/coding.hpp"
#include "core/util/error.hpp"

namespace cudafilters {
namespace {

GstClockTime usual_interval(const GstVideoInfo& info) {
  return info.fps_n > 0 ? gst_util_uint64_scale_int(GST_SECOND, info.fps_d, info.fps_n)
                        : GST_SECOND / 25;
}

}  // namespace

void Background::see(const Frame& frame) {
  const GstClockTime time = GST_BUFFER_PTS(frame.buffer.get());
  const GstClockTime before = std::exchange(last_time_, time);
  const bool is_timed = GST_CLOCK_TIME_IS_VALID(time) && GST_CLOCK_TIME_IS_VALID(before) &&
                        time != before && !GST_BUFFER_IS_DISCONT(frame.buffer.get());
  const GstClockTime interval = is_timed ? std::max(time, before) - std::min(time, before)
                                         : usual_interval(frame.format.info());
  elapsed_ = std::chrono::nanoseconds(std::min<GstClockTime>(interval, kLongestAbsorbTime.count()));

  const Coding coding(frame.format.format(), frame.format.color_space());
  const double levels =
      coding.encode({1, 1, 1, 1})[Component::Y] - coding.encode({0, 0, 0, 1})[Component::Y];
  luma_step_ = static_cast<float>(255 / levels);
}

void Background::subtract(Job& job, const CompareSettings& settings, const ColorReader& frame,
                          const Plane& mask) {
  if (settings.op != CompareOp::Differs) {
    throw Error(
        Error::Kind::Settings,
        "A background has colours and noise, so a pixel can only differ from it. Set op=differs.");
  }
  if (!model_.memory) model_ = job.memory().lease(BackgroundModel::layout(frame.size()));
  const BackgroundPace pace =
      clock_.advance(elapsed_, std::chrono::nanoseconds(settings.absorb_time));
  // Half a level more, since a difference of just the tolerance is ignored.
  const float tolerance = (static_cast<float>(settings.tolerance) + 0.5F) * luma_step_;
  job.get<BackgroundOperator>().subtract({frame, {model_.view}, pace, tolerance}, mask);
}

}  // namespace cudafilters
