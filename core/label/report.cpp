#include "core/label/report.hpp"

#include <utility>
#include <vector>

namespace cudafilters {

RegionReport::RegionReport(const std::string& regions_path, const std::string& summary_path,
                           bool with_shapes) {
  using Columns = std::vector<std::string_view>;
  if (!regions_path.empty()) {
    Columns columns{"frame",  "pts_ns", "label", "x",  "y",    "width",
                    "height", "area",   "cx",    "cy", "mean", "touches_border"};
    if (with_shapes) {
      columns.insert(columns.end(), {"perimeter", "orientation", "major", "minor", "eccentricity",
                                     "circularity", "min", "max"});
    }
    regions_.emplace(regions_path, std::move(columns));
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

void RegionReport::add_frame(std::optional<std::uint64_t> time, const RegionTable& table,
                             std::uint64_t count) {
  begin();
  const TableFile::Cell pts = time ? TableFile::Cell(*time) : TableFile::Cell();
  if (regions_) {
    std::vector<TableFile::Cell> cells;
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      const Region& row = table.rows[i];
      cells = {frame_,     pts,      row.label, row.x,  row.y,    row.width,
               row.height, row.area, row.cx,    row.cy, row.mean, row.touches_border};
      if (table.shapes) {
        const RegionShape& shape = (*table.shapes)[i];
        cells.insert(cells.end(), {shape.perimeter, shape.orientation, shape.major, shape.minor,
                                   shape.eccentricity, shape.circularity, shape.min, shape.max});
      }
      regions_->append(cells);
    }
    regions_->flush();
  }
  if (summary_) {
    summary_->append({frame_, pts, count, table.rows.size() < count ? 1U : 0U});
    summary_->flush();
  }
  ++frame_;
}

}  // namespace cudafilters
