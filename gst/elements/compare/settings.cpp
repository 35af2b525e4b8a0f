#include "gst/elements/compare/settings.hpp"

#include <algorithm>
#include <cmath>

#include "core/background/pace.hpp"
#include "core/util/error.hpp"
#include "gst/base/mask_combiner.hpp"

namespace cudafilters {
namespace {

template <Reference Wanted>
Condition<CompareSettings> needs(const char* setting) {
  return {setting, [](const CompareSettings& now) { return now.reference == Wanted; }};
}

}  // namespace

Properties<CompareSettings> CompareSettings::properties() {
  using Settings = CompareSettings;
  const Condition<Settings> on_luma{"a reference other than hsv", [](const Settings& now) {
                                      return now.reference != Reference::Hsv;
                                    }};
  const Condition<Settings> differs{
      "op=differs", [](const Settings& now) { return now.op == CompareOp::Differs; }};
  const Condition<Settings> between{
      "op=between", [](const Settings& now) { return now.op == CompareOp::Between; }};
  return {
      {&Settings::op,
       {"op", "Operation", "The mask is 255 where \"luma op reference\" holds"},
       {on_luma},
       enum_type<CompareOp>("GstCudaFiltersCompareOp",
                            {{CompareOp::Less, "less", "Luma < reference"},
                             {CompareOp::LessEqual, "less-equal", "Luma <= reference"},
                             {CompareOp::Equal, "equal", "Luma = reference"},
                             {CompareOp::GreaterEqual, "greater-equal", "Luma >= reference"},
                             {CompareOp::Greater, "greater", "Luma > reference"},
                             {CompareOp::Differs, "differs", "|Luma - reference| > tolerance"},
                             {CompareOp::Between, "between", "value <= luma <= upper-value"}})},
      {&Settings::tolerance,
       {"tolerance", "Tolerance", "The largest difference that is ignored"},
       {differs},
       0,
       65535},
      {&Settings::reference,
       {"reference", "Reference", "What the frame is compared with"},
       enum_type<Reference>(
           "GstCudaFiltersCompareReference",
           {{Reference::Value, "value", "The property value"},
            {Reference::Otsu, "otsu", "The lowest level of each frame's upper Otsu class"},
            {Reference::Previous, "previous", "The frame before"},
            {Reference::First, "first", "The first frame"},
            {Reference::Average, "average", "A running average of the earlier frames"},
            {Reference::File, "file", "The image at reference-location"},
            {Reference::Sample, "sample", "The picture in reference-sample"},
            {Reference::Background, "background", "A model of the still scene, in colour"},
            {Reference::Hsv, "hsv", "The colours in hsv-range"}})},
      {&Settings::value,
       {"value", "Value", "The threshold (-1: half the range)"},
       {needs<Reference::Value>("reference=value")},
       -1,
       65535},
      {&Settings::upper_value,
       {"upper-value", "Upper value", "The highest luma that is set (-1: no limit)"},
       {between},
       -1,
       65535},
      {&Settings::min_contrast,
       {"min-contrast", "Least contrast",
        "The mask is empty where the means of the two classes are closer"},
       {needs<Reference::Otsu>("reference=otsu")},
       0,
       65535},
      {&Settings::learning_rate,
       {"learning-rate", "Learning rate", "Each frame's weight in the average"},
       {needs<Reference::Average>("reference=average")},
       0.0,
       1.0},
      {&Settings::absorb_time,
       {"absorb-time", "Absorb time",
        "Nanoseconds after which what stands still becomes background, up to an hour"},
       {needs<Reference::Background>("reference=background")},
       guint64{0},
       static_cast<guint64>(kLongestAbsorbTime.count())},
      {&Settings::hsv_range,
       {"hsv-range", "HSV range", "<h0,h1,s0,s1,v0,v1>, in degrees and shares of 1"},
       {needs<Reference::Hsv>("reference=hsv")}},
      {&Settings::reference_location,
       {"reference-location", "Reference location", "The image file to compare with",
        Changes::UpToReady},
       {needs<Reference::File>("reference=file")}},
      {&Settings::reference_sample,
       {"reference-sample", "Reference sample", "The raw picture to compare with"},
       {needs<Reference::Sample>("reference=sample")}},
      {&Settings::combine, kCombineInfo, combination_type()},
      {&Settings::output, kLumaOutputInfo, luma_output_type()},
      {&Settings::post_messages,
       {"post-messages", "Post messages", "Post each frame's count of set pixels on the bus"}},
  };
}

Comparison CompareSettings::comparison(const Format& format) const {
  if (op == CompareOp::Between && reference != Reference::Value) {
    throw Error(
        Error::Kind::Settings,
        "op=between compares with value and upper-value. Set reference=value, or another op.");
  }
  Comparison result{.test = {op, tolerance}, .min_contrast = min_contrast};
  if (reference == Reference::Otsu) result.threshold.reset();
  if (reference != Reference::Value) return result;
  const int lowest = luma_threshold("value", value, format);
  result.threshold = lowest;
  if (op != CompareOp::Between) return result;
  const int highest = upper_value < 0 ? format.sample.max_level() : upper_value;
  if (highest < lowest) {
    throw Error(Error::Kind::Settings, "No luma lies between a value of ", lowest,
                " and an upper-value of ", highest, ". Lower the first, or raise the second.");
  }
  result.test = {op, highest - lowest};
  return result;
}

HsvRange CompareSettings::colors() const {
  const auto is_within = [&](int first, double least, double most) {
    return std::all_of(&hsv_range[first], &hsv_range[first] + 2,
                       [&](double end) { return end >= least && end <= most; });
  };
  const auto are_shares = [&](int first) {
    return is_within(first, 0, 1) && hsv_range[first] <= hsv_range[first + 1];
  };
  if (hsv_range.size() != 6 || !is_within(0, -360, 720) || !are_shares(2) || !are_shares(4)) {
    throw Error(Error::Kind::Settings,
                "hsv-range takes the first and last hue in degrees, and then the least and most of "
                "saturation and of value, each from 0 to 1. Red is <340,20,0.5,1,0.2,1>.");
  }
  const auto on_circle = [](double degrees) { return degrees - 360 * std::floor(degrees / 360); };
  const double first = on_circle(hsv_range[0]);
  const double span = hsv_range[1] - hsv_range[0];
  const auto share = [&](int i) { return static_cast<float>(hsv_range[i]); };
  return {static_cast<float>(first),
          static_cast<float>(first + (span >= 360 ? 360 : on_circle(span))),
          share(2),
          share(3),
          share(4),
          share(5)};
}

std::optional<float> CompareSettings::averaging_rate() const {
  if (reference == Reference::First) return 0;
  if (reference == Reference::Previous) return 1;
  if (reference == Reference::Average) return static_cast<float>(learning_rate);
  return std::nullopt;
}

}  // namespace cudafilters
