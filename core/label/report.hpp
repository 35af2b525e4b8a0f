#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/label/regions.hpp"
#include "core/label/table.hpp"

namespace cudafilters {

/// The files of regions and of counts. Columns are only ever added at the end.
class RegionReport {
 public:
  /// An empty path means no such file.
  RegionReport(const std::string& regions_path, const std::string& summary_path);

  /// `rows` are the first of `count` regions.
  void add_frame(std::optional<std::uint64_t> time, std::span<const Region> rows,
                 std::uint64_t count);
  void flush();

 private:
  std::optional<TableFile> regions_;
  std::optional<TableFile> summary_;
  std::uint64_t frame_ = 0;
};

}  // namespace cudafilters
