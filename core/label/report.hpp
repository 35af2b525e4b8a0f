#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/label/regions.hpp"
#include "core/table/table.hpp"

namespace cudafilters {

/// The files of regions and of counts. Columns are only ever added at the end.
class RegionReport {
 public:
  /// An empty path means no such file.
  RegionReport(const std::string& regions_path, const std::string& summary_path, bool with_shapes);

  /// Replaces the previous tables, unless the first frame has done so.
  void begin();

  /// The rows are the first of `count` regions. They are in the file when this returns, and get
  /// there before the frame's summary does.
  void add_frame(std::optional<std::uint64_t> time, const RegionTable& table, std::uint64_t count);

 private:
  std::optional<TableFile> regions_;
  std::optional<TableFile> summary_;
  bool begun_ = false;
  std::uint64_t frame_ = 0;
};

}  // namespace cudafilters
