#pragma once

#include "core/util/immovable.hpp"

namespace cudafilters {

/// One operation on one device. Each folder of `core/` derives its interface from this.
///
/// An operator keeps scratch memory between calls and serves one thread at a time. The calls to all
/// operators of a backend run in order, but may return before their pixels are written. Sources and
/// targets never overlap.
class Operator : Immovable {
 public:
  virtual ~Operator() = default;
};

}  // namespace cudafilters
