#pragma once

#include <memory>

namespace cudafilters::cpu {

/// Each operation's folder specialises this for its interface.
template <class Interface>
std::unique_ptr<Interface> create_operator();

}  // namespace cudafilters::cpu
