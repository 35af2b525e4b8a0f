#include "gst/elements/gauss/privacy_blur.hpp"

#include "core/privacy/operator.hpp"
#include "core/separable/operator.hpp"
#include "core/util/error.hpp"
#include "gst/memory/paired_alpha.hpp"

namespace cudafilters {
namespace {

/// Without boxes yet.
RoiBlurParams box_params(const GaussSettings& now, const VideoFormat& format) {
  const GaussParams least = now.params();
  if (least != GaussParams{.x = {.sigma = least.x.sigma},
                           .y = {.sigma = least.y.sigma},
                           .gain = now.gain,
                           .alpha = now.alpha}) {
    throw Error(
        Error::Kind::Settings,
        "Regions can only be blurred with the Gaussian. Set region=frame for kernel=deriche, "
        "order-x, order-y, sharpen, channels and attach-plane.");
  }
  ColorSpace space = format.color_space();
  space.alpha = now.alpha;
  return {.boxes = {},
          .areas = {},
          .least_sigma_x = least.x.sigma,
          .least_sigma_y = least.y.sigma,
          .relative_sigma = now.sigma_relative,
          .margin = now.margin,
          .feather = now.feather,
          .shape = now.shape,
          .invert = now.region_invert,
          .style = now.style,
          .fill = now.style == Style::Fill
                      ? encode_color(now.fill_color,
                                     PairedAlpha::format_for(format.format(), now.alpha), space)
                      : Color{},
          .alpha = now.alpha};
}

}  // namespace

RoiBlurParams PrivacyBlur::choose(const Frame& frame, Orientation shown,
                                  const GaussSettings& settings, GstElement* element) {
  RoiBlurParams params = box_params(settings, frame.format);
  chooser_.choose(frame.buffer.get(), shown, settings, element, params);
  return params;
}

void PrivacyBlur::draw(Job& job, const Picture& source, const Picture& target,
                       std::span<const Field> fields, const RoiBlurParams& params) {
  for (const Field field : fields) {
    const PairedAlpha paired(job, field_of(target, field), params.alpha);
    const Picture from = paired.read(field_of(source, field));
    const Picture& to = paired.target();
    const Format& format = *from.format;
    const RoiBlurPlan& plan = box_plans_[field](format, source.size(), field, params);
    if (plan.frame_blur) {
      job.get<SeparableOperator>().filter(
          from, to, frame_plans_[field](format, source.size(), field, *plan.frame_blur), {});
    } else if (plan.frame_box) {
      job.get<RoiBlurOperator>().blur(
          from, to, frame_box_plans_[field](format, source.size(), field, *plan.frame_box));
    }
    job.get<RoiBlurOperator>().blur(from, to, plan);
    paired.finish();
  }
}

}  // namespace cudafilters
