#pragma once

#include <span>

#include "core/compare/comparison.hpp"
#include "core/dct/denoise.hpp"
#include "core/dct/quantizer.hpp"
#include "core/image.hpp"
#include "core/immovable.hpp"
#include "core/integral/statistics.hpp"
#include "core/integral/tables.hpp"
#include "core/interp/interpolator.hpp"
#include "core/label/overlay.hpp"
#include "core/label/regions.hpp"
#include "core/label/task.hpp"
#include "core/privacy/plan.hpp"
#include "core/resize/plan.hpp"
#include "core/separable/plan.hpp"

namespace cudafilters {

/// The operations, as the CPU and CUDA backends implement them.
///
/// An instance keeps scratch memory between calls and serves one thread at a time. Calls run in
/// order but may return before their pixels are written. Sources and targets never overlap.
class Backend : Immovable {
 public:
  virtual ~Backend() = default;

  virtual void copy(const Picture& source, const Picture& target) = 0;

  /// Blurs or convolves, as the plan says. `unrounded` may be empty; see `Finish`.
  virtual void filter(const Picture& source, const Picture& target, const SeparablePlan& plan,
                      const Plane& unrounded) = 0;

  /// If the plan hides the frame, `target` holds that already.
  virtual void blur_boxes(const Picture& source, const Picture& target,
                          const BoxBlurPlan& plan) = 0;

  /// Takes whole frames, and writes all of the field that the plan was made for.
  virtual void resize(const Picture& source, const Picture& target, const ResizePlan& plan) = 0;

  virtual void quantize(const Picture& source, const Picture& target, const QuantizePlan& plan) = 0;

  /// `shifts` is 4, 16 or 64.
  virtual void denoise(const Picture& source, const Picture& target, const DenoisePlan& plan,
                       int shifts) = 0;

  /// `coefficients` has whole blocks; see core/dct/coefficients.hpp.
  virtual void encode_luma(const Luma& source, const Quantizer& quantizer,
                           const Plane& coefficients) = 0;

  /// As a grey picture with the alpha of `source`.
  virtual void show_coefficients(const Plane& coefficients, const Picture& source,
                                 const Picture& target, const Colorimetry& colorimetry) = 0;

  /// Totals over all pixels, for which the host waits.
  virtual std::uint64_t count_zeros(const Plane& coefficients) = 0;
  virtual std::uint64_t squared_error(const Luma& first, const Luma& second) = 0;

  /// How many pixels have each level. The result is on the host, and lasts until the next call.
  virtual std::span<const std::uint32_t> histogram(const Luma& source) = 0;

  /// Writes 255 where the comparison holds and 0 elsewhere. Returns how often it held, if it
  /// counts.
  virtual std::uint32_t compare(const Luma& source, Comparison comparison, const Plane& mask) = 0;

  /// `tables` are laid out by `tables_for`.
  virtual void integrate(const Luma& source, const Tables& tables) = 0;

  virtual void measure_windows(const WindowTask& task) = 0;

  /// Finds, numbers and measures the regions of pictures of any sizes, all at once, up to
  /// `label_capacity`. The results are on the host, and last until the next call.
  virtual std::span<const Labelling> label(std::span<const LabelTask> tasks) = 0;

  /// Writes the labels of one task of the last `label` call, with 0 for the background.
  /// `target` has one channel of 32 or 16 bits. With 8 bits it becomes a mask of 0 and 255.
  virtual void paint_labels(std::size_t task, const Plane& target) = 0;

  /// Shows the regions of such a task on `source`.
  virtual void overlay(std::size_t task, const Picture& source, const Picture& target,
                       const OverlayStyle& style, std::span<const Rect> boxes) = 0;

  virtual Interpolator& interpolator() = 0;
};

}  // namespace cudafilters
