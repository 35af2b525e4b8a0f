#include "gst/base/shared_properties.hpp"

namespace cudafilters {

GType alpha_mode_type() {
  return enum_type<AlphaMode>(
      "GstCudaFiltersAlpha",
      {{AlphaMode::Straight, "straight", "Colours count by their alpha"},
       {AlphaMode::Premultiplied, "premultiplied", "Colours are multiplied by it already"},
       {AlphaMode::Independent, "independent", "Every channel is treated alike"}});
}

GType filtered_channels_type() {
  return enum_type<FilteredChannels>(
      "GstCudaFiltersChannels",
      {{FilteredChannels::All, "all", "All components"},
       {FilteredChannels::Luma, "luma", "Only luma; chroma and alpha stay"}});
}

Properties<DepthSettings> InputDepth::properties() {
  return {
      {&Settings::bit_depth,
       {"bit-depth", "Bit depth",
        "The low bits of 16-bit grey that the input uses (-1: the format's)", Changes::UpToReady},
       -1,
       kUint16Sample.depth}};
}

}  // namespace cudafilters
