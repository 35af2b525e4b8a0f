// A plane of bytes that says which neighbours are of one region, where levels cannot tell that.
#pragma once

#include <cstdint>

#include "core/label/contacts.hpp"

namespace cudafilters {

/// The bit of each pair in the window in which the pixel is d.
inline constexpr Matches<int> kLinkBits{0, 1, 2, 3, 4};

/// Is added for a pixel that is in a region.
inline constexpr int kLinkedPixel = 128;

/// `bit(index)` gives that bit of some pixels.
template <class Word, class Bit>
CF_PORTABLE Matches<Word> matches_of_links(Bit bit) {
  return {bit(kLinkBits.d_c), bit(kLinkBits.d_b), bit(kLinkBits.d_a), bit(kLinkBits.c_b),
          bit(kLinkBits.c_a)};
}

}  // namespace cudafilters
