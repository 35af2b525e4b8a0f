// The real images, which are not in the repository.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/image/image.hpp"

namespace cudafilters::test {

struct GrayImage {
  Size size;
  std::vector<std::uint8_t> levels;  ///< Without padding.
};

/// From CUDAFILTERS_TEST_DATA.
std::optional<std::string> data_folder();

/// A grey PNG, by its path in that folder.
GrayImage read_data_image(const std::string& path);

}  // namespace cudafilters::test
