#include <gst/gst.h>

#include "gst/base/errors.hpp"
#include "gst/elements/elements.hpp"
#include "gst/geometry/direction.hpp"
#include "gst/meta/findings.hpp"
#include "gst/meta/results.hpp"
#include "gst/meta/source.hpp"

namespace cudafilters {
namespace {

gboolean init_plugin(GstPlugin* plugin) {
  GST_DEBUG_CATEGORY_INIT(debug_category, "cudafilters", 0, "CUDA video filters");
  register_result_metas();
  register_source_meta();
  Findings::register_metas();
  register_kept_orientation_tag();
  return static_cast<gboolean>(register_gauss(plugin) && register_convolve(plugin) &&
                               register_resize(plugin) && register_dct(plugin) &&
                               register_label(plugin) && register_interp(plugin) &&
                               register_compare(plugin) && register_integral(plugin));
}

}  // namespace
}  // namespace cudafilters

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudafilters,
                  "Video filters on CUDA, with a CPU backend", cudafilters::init_plugin, VERSION,
                  "MIT/X11", PACKAGE, "Unknown package origin")
