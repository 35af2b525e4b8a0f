#include <gst/gst.h>

#include "core/exec/kernel_log.hpp"
#include "gst/elements/compare/compare.hpp"
#include "gst/elements/convolve/convolve.hpp"
#include "gst/elements/dct/dct.hpp"
#include "gst/elements/denoise/denoise.hpp"
#include "gst/elements/gauss/gauss.hpp"
#include "gst/elements/integral/integral.hpp"
#include "gst/elements/interp/interp.hpp"
#include "gst/elements/label/label.hpp"
#include "gst/elements/morph/morph.hpp"
#include "gst/elements/resize/resize.hpp"
#include "gst/elements/tensor/tensor.hpp"
#include "gst/elements/track/track.hpp"
#include "gst/meta/findings.hpp"
#include "gst/meta/results.hpp"
#include "gst/meta/source.hpp"
#include "gst/plugin/reader.hpp"
#include "gst/util/errors.hpp"

namespace cudafilters {
namespace {

gboolean init_plugin(GstPlugin* plugin) {
  GST_DEBUG_CATEGORY_INIT(debug_category, "cudafilters", 0, "CUDA video filters");
  kernel_logger = [](const char* choice) { GST_LOG("kernel: %s", choice); };
  register_result_metas();
  register_source_meta();
  Findings::register_metas();
  register_reader_type();
  return static_cast<gboolean>(
      register_gauss(plugin) && register_convolve(plugin) && register_resize(plugin) &&
      register_dct(plugin) && register_label(plugin) && register_interp(plugin) &&
      register_compare(plugin) && register_integral(plugin) && register_tensor(plugin) &&
      register_track(plugin) && register_morph(plugin) && register_denoise(plugin));
}

}  // namespace
}  // namespace cudafilters

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudafilters,
                  "Video filters on CUDA, with a CPU backend", cudafilters::init_plugin, VERSION,
                  "MIT/X11", PACKAGE, "Unknown package origin")
