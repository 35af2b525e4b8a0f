// Which neighbours have to be joined, for a word of pixels at once.
//
// Each bit describes the window in which its pixel is d:   a b
//                                                          c d
#pragma once

#include "core/util/portable.hpp"

namespace cudafilters {

/// Which pairs of the window are both in a region, and alike.
template <class Word>
struct Matches {
  Word d_c;
  Word d_b;
  Word d_a;
  Word c_b;
  Word c_a;
};

/// The matches between the two rows, less those that others imply.
template <class Word>
struct Contacts {
  Word d_b;
  Word d_a;
  Word c_b;
};

/// Neighbours in a row are joined anyway. Then only the left end of a shared edge needs a join,
/// and a diagonal only if no way leads round its corner.
template <class Word>
CF_PORTABLE Contacts<Word> contacts_of(const Matches<Word>& same, bool diagonal) {
  const Word corners = diagonal ? ~same.d_c : 0;
  return {same.d_b & ~(same.d_c & same.d_a), corners & same.d_a & ~same.d_b,
          corners & same.c_b & ~same.c_a};
}

}  // namespace cudafilters
