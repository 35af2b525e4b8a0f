// How GStreamer's calls reach a Filter.
#pragma once

#include "gst/base/filter_type.hpp"

namespace cudafilters {

struct FilterInstance {
  GstBaseTransform parent;
  Filter* filter;
};

struct FilterClass {
  GstBaseTransformClass parent;
  const FilterDefinition* definition;
};

/// For the abstract classes of all elements. The second derives from the first.
void init_base_class(gpointer klass, gpointer data);
void init_video_class(gpointer klass, gpointer data);

void init_sink_pad(GstPad* pad);

}  // namespace cudafilters
