#include "core/packing/steps.hpp"

#include <bit>
#include <map>

namespace cudafilters {

PackedGroups PackedGroups::of(const Picture& packed, const Picture& planar) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `value` checks it.
  const Packing& packing = packed.format->packing.value();
  // Not that of `planar`, which `bit-depth` may have lowered.
  const auto top = static_cast<std::uint32_t>(packed.format->unpacked().sample.max_level());
  const int word_bits = 8 * packing.word.bytes();

  PackedGroups groups{packed.planes[0], packing.byte_order != std::endian::native, 0, {}};
  std::map<Component, int> seen;
  int position = 0;
  for (const auto [component, bits] : packing.fields) {
    if (component != Component::Unused) {
      const std::uint32_t mask = (1U << bits) - 1;
      groups.samples.at(groups.count++) = {.plane = channel_of(planar, component).plane,
                                           .per_group = packing.count(component),
                                           .index = seen[component]++,
                                           .word = position / word_bits,
                                           .shift = position % word_bits,
                                           .mask = mask,
                                           .scale = top / mask};
    }
    position += bits;
  }
  return groups;
}

}  // namespace cudafilters
