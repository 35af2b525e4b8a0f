#pragma once

#include <gst/gst.h>

#include <vector>

#include "core/util/immovable.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters {

/// While an element holds frames back, the other branches of a tee before it have to keep as many.
/// A default queue is full with three frames of 1080p, and the pipeline would stall without a word.
/// So those queues get that much more room for as long as this lives.
class BranchRoom : Immovable {
 public:
  /// For an element that delays what reaches `sink` by `delay`.
  BranchRoom(GstPad* sink, GstClockTime delay);
  ~BranchRoom();

 private:
  struct Widened {
    ObjectPtr<GstElement> queue;
    int frames;
  };

  void search_upstream(GstPad* sink, GstClockTime delay);
  void widen_first_queues(GstPad* source, int frames);

  std::vector<Widened> widened_;
};

}  // namespace cudafilters
