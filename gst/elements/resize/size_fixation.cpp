#include "gst/elements/resize/size_fixation.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "core/util/error.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters {
namespace {

constexpr const char* kPixelAspect = "pixel-aspect-ratio";

struct Ratio {
  int numerator = 1;
  int denominator = 1;

  [[nodiscard]] Ratio inverse() const { return {denominator, numerator}; }

  Ratio operator*(Ratio other) const {
    Ratio product;
    if (gst_util_fraction_multiply(numerator, denominator, other.numerator, other.denominator,
                                   &product.numerator, &product.denominator) == FALSE) {
      throw Error(Error::Kind::Input,
                  "The pixel aspect ratio is too fine a fraction to scale. Set a simpler one.");
    }
    return product;
  }

  [[nodiscard]] int of(int length) const {
    return static_cast<int>(std::min<guint64>(
        gst_util_uint64_scale_int_round(length, numerator, denominator), G_MAXINT));
  }

  bool operator==(const Ratio&) const = default;
};

Ratio pixel_aspect_of(const GstStructure* structure) {
  Ratio ratio;
  gst_structure_get_fraction(structure, kPixelAspect, &ratio.numerator, &ratio.denominator);
  return ratio.numerator > 0 ? ratio : Ratio{};
}

/// What a structure allows, asked without narrowing it.
class Allowed {
 public:
  explicit Allowed(const GstStructure* structure) : structure_(structure) {}

  [[nodiscard]] bool fixed(const char* field) const {
    return gst_value_is_fixed(gst_structure_get_value(structure_, field)) != FALSE;
  }

  [[nodiscard]] int nearest(const char* field, int wanted) const {
    const StructurePtr trial(gst_structure_copy(structure_));
    gst_structure_fixate_field_nearest_int(trial.get(), field, wanted);
    gst_structure_get_int(trial.get(), field, &wanted);
    return wanted;
  }

  [[nodiscard]] Ratio nearest_pixel_aspect(Ratio wanted) const {
    const StructurePtr trial(gst_structure_copy(structure_));
    gst_structure_fixate_field_nearest_fraction(trial.get(), kPixelAspect, wanted.numerator,
                                                wanted.denominator);
    return pixel_aspect_of(trial.get());
  }

 private:
  const GstStructure* structure_;
};

/// Changes one side of `kept` so that its width over its height comes nearest to `shape`.
Size reshape(Size kept, Ratio shape, const Allowed& allowed) {
  const Size ideal{shape.of(kept.height), shape.inverse().of(kept.width)};
  const Size new_width{allowed.nearest("width", ideal.width), kept.height};
  const Size new_height{kept.width, allowed.nearest("height", ideal.height)};
  if (allowed.fixed("height")) return new_width;
  if (allowed.fixed("width")) return new_height;

  const std::int64_t width_miss = std::abs(new_width.width - ideal.width);
  const std::int64_t height_miss = std::abs(new_height.height - ideal.height);
  if (width_miss == 0) return new_width;
  if (height_miss == 0) return new_height;
  if (!allowed.fixed(kPixelAspect)) return kept;
  return height_miss * kept.width < width_miss * kept.height ? new_height : new_width;
}

}  // namespace

void fixate_size(Size source, Size source_pixel, GstStructure* to) {
  const Ratio display =
      Ratio{source.width, source.height} * Ratio{source_pixel.width, source_pixel.height};

  const Allowed allowed(to);
  Size size{allowed.nearest("width", source.width), allowed.nearest("height", source.height)};
  const Ratio wanted = display * Ratio{size.height, size.width};
  const Ratio pixel = allowed.nearest_pixel_aspect(wanted);
  if (pixel != wanted) size = reshape(size, display * pixel.inverse(), allowed);

  gst_structure_set(to, "width", G_TYPE_INT, size.width, "height", G_TYPE_INT, size.height,
                    kPixelAspect, GST_TYPE_FRACTION, pixel.numerator, pixel.denominator, nullptr);
}

}  // namespace cudafilters
