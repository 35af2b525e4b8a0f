#pragma once

#include <gst/video/video.h>

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "gst/meta/analytics.hpp"

namespace cudafilters {

/// All that is known about the boxes of a frame: read from a buffer, mapped, and written to one.
///
/// It refers to the metas that it was read from, whose other fields go along with each box. So
/// their buffer has to outlast it, and keep them.
class Findings {
 public:
  static void register_metas();

  /// Whether `meta` is one of those that findings are read from and written as.
  static bool holds(const GstMeta* meta);

  explicit Findings(GstBuffer* buffer);

  /// Those of a frame that was made from two.
  static Findings between(Findings earlier, const Findings& later);

  /// Of ROI metas and of analytics entries. A ROI's confidence is that of its parameters, or
  /// else 1.
  [[nodiscard]] std::vector<Detection> boxes() const;

  /// Whether a meta says what a detector found, even if that is nothing.
  [[nodiscard]] bool examined() const { return examined_; }
  [[nodiscard]] bool has_lost_boxes() const { return lost_; }

  /// Calls `change` in the order of `boxes`. A box for which it returns nothing is dropped.
  void change_boxes(const std::function<std::optional<Detection>(const Detection&)>& change);

  /// Follows the picture into a new frame, once.
  void move(const Geometry& geometry);

  /// For findings that have come back to the frame of `original`, whose own went along `trip`.
  void rejoin(Findings original, const Placement& trip);

  /// Puts boxes of our own, in both forms, in the place of those of their type. It comes last.
  void replace(const char* type, std::span<const Rect> boxes, std::span<const int> ids);

  /// In place of the buffer's own, even if they were read from it.
  void write_to(GstBuffer* buffer) const;

 private:
  struct Roi {
    std::optional<Detection> box;
    const GstVideoRegionOfInterestMeta* origin = nullptr;  ///< Null for one of our own.
    int id = 0;
  };

  void append(const Findings& other);

  std::vector<Roi> rois_;
  std::vector<AnalyticsSource> analytics_;
  std::optional<std::vector<Detection>> added_;
  bool examined_ = false;
  bool lost_ = false;
};

}  // namespace cudafilters
