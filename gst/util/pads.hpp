// Steps through the pipeline round an element, into bins and out of them.
#pragma once

#include <gst/gst.h>

#include <functional>

namespace cudafilters {

/// The pads on the other side of `pad`'s element, or of its bin's wall.
inline void for_each_pad_across(GstPad* pad, std::function<void(GstPad*)> visit) {
  gst_pad_forward(
      pad,
      [](GstPad* other, gpointer data) -> gboolean {
        (*static_cast<std::function<void(GstPad*)>*>(data))(other);
        return FALSE;
      },
      &visit);
}

}  // namespace cudafilters
