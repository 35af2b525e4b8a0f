#include "core/label/report.hpp"

#include <filesystem>
#include <vector>

#include "core/error.hpp"

namespace cudafilters {
namespace {

using Columns = std::vector<std::string_view>;

bool same_file(const std::string& first, const std::string& second) {
  namespace files = std::filesystem;
  std::error_code unresolved;
  const files::path path = files::weakly_canonical(files::absolute(first), unresolved);
  return !unresolved && !files::is_character_file(path, unresolved) &&
         path == files::weakly_canonical(files::absolute(second), unresolved);
}

}  // namespace

RegionReport::RegionReport(const std::string& regions_path, const std::string& summary_path) {
  if (!regions_path.empty() && !summary_path.empty() && same_file(regions_path, summary_path)) {
    throw Error(Error::Kind::Settings, "location and summary-location are both \"", regions_path,
                "\". Give each its own file.");
  }
  if (!regions_path.empty()) {
    regions_.emplace(regions_path, Columns{"frame", "pts_ns", "label", "x", "y", "width", "height",
                                           "area", "cx", "cy", "mean", "touches_border"});
  }
  if (!summary_path.empty()) {
    summary_.emplace(summary_path, Columns{"frame", "pts_ns", "count", "truncated"});
  }
}

void RegionReport::add_frame(std::optional<std::uint64_t> time, std::span<const Region> rows,
                             std::uint64_t count) {
  const TableFile::Cell pts = time ? TableFile::Cell(*time) : TableFile::Cell();
  if (regions_) {
    for (const Region& row : rows) {
      regions_->append({frame_, pts, row.label, row.x, row.y, row.width, row.height, row.area,
                        row.cx, row.cy, row.mean, row.touches_border});
    }
  }
  if (summary_) summary_->append({frame_, pts, count, rows.size() < count ? 1U : 0U});
  ++frame_;
}

void RegionReport::flush() {
  if (regions_) regions_->flush();
  if (summary_) summary_->flush();
}

}  // namespace cudafilters
