#pragma once

#include <cstddef>
#include <span>

#include "core/exec/operator.hpp"
#include "core/label/overlay.hpp"
#include "core/label/regions.hpp"
#include "core/label/task.hpp"

namespace cudafilters {

class LabelOperator : public Operator {
 public:
  /// Finds, numbers and measures the regions of pictures of any sizes, all at once, up to
  /// `label_capacity`. The results are on the host, and last until the next call.
  virtual std::span<const Labelling> label(std::span<const LabelTask> tasks) = 0;

  /// Writes the labels of one task of the last `label` call, with 0 for the background.
  /// `target` has one channel of 32 or 16 bits. With 8 bits it becomes a mask of 0 and 255.
  virtual void paint_labels(std::size_t task, const Plane& target) = 0;

  /// Shows the regions of such a task on `source`.
  virtual void overlay(std::size_t task, const Picture& source, const Picture& target,
                       const OverlayStyle& style, std::span<const Rect> boxes) = 0;
};

}  // namespace cudafilters
