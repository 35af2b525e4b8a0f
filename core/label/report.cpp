#include "core/label/report.hpp"

#include <utility>
#include <vector>

namespace cudafilters {

RegionReport::RegionReport(const std::string& regions_path, const std::string& summary_path) {
  using Columns = std::vector<std::string_view>;
  if (!regions_path.empty()) {
    regions_.emplace(regions_path, Columns{"frame", "pts_ns", "label", "x", "y", "width", "height",
                                           "area", "cx", "cy", "mean", "touches_border"});
  }
  if (!summary_path.empty()) {
    summary_.emplace(summary_path, Columns{"frame", "pts_ns", "count", "truncated"});
  }
}

void RegionReport::begin() {
  if (std::exchange(begun_, true)) return;
  if (regions_) regions_->begin();
  if (summary_) summary_->begin();
}

void RegionReport::add_frame(std::optional<std::uint64_t> time, std::span<const Region> rows,
                             std::uint64_t count) {
  begin();
  const TableFile::Cell pts = time ? TableFile::Cell(*time) : TableFile::Cell();
  if (regions_) {
    for (const Region& row : rows) {
      regions_->append({frame_, pts, row.label, row.x, row.y, row.width, row.height, row.area,
                        row.cx, row.cy, row.mean, row.touches_border});
    }
    regions_->flush();
  }
  if (summary_) {
    summary_->append({frame_, pts, count, rows.size() < count ? 1U : 0U});
    summary_->flush();
  }
  ++frame_;
}

}  // namespace cudafilters
