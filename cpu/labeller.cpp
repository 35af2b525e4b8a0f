#include "cpu/labeller.hpp"

#include <algorithm>

#include "core/luma.hpp"
#include "cpu/executor.hpp"

namespace cudafilters::cpu {

std::span<const RegionSums> Labeller::find(const Picture& source, const LabelRule& rule) {
  find_runs(source, rule);
  links_.clear();
  std::span<const Run> above;
  for (std::vector<Run>& row : rows_) {
    for (Run& run : row) {
      run.index = static_cast<std::uint32_t>(links_.size());
      links_.push_back(run.index);
    }
    join_rows(above, row, rule.diagonal ? 1 : 0);
    above = row;
  }
  number_and_measure();
  return regions_;
}

void Labeller::paint(const Plane& labels) const {
  for_bands(labels.height, labels.width, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      auto* row = labels.row<std::uint32_t>(y);
      std::fill_n(row, labels.width, 0);
      for (const Run& run : rows_[y]) std::fill(row + run.begin, row + run.end, links_[run.index]);
    }
  });
}

void Labeller::find_runs(const Picture& source, const LabelRule& rule) {
  const Size size = source.size();
  rows_.resize(size.height);
  for_bands(size.height, size.width, [&](int begin, int end) {
    const Luma luma(source);
    for (int y = begin; y < end; ++y) {
      std::vector<Run>& row = rows_[y];
      row.clear();
      for (int x = 0; x < size.width; ++x) {
        Run run{.begin = x, .end = x, .luma_sum = 0, .index = 0};
        for (; x < size.width && rule.selects(luma(x, y)); ++x) run.luma_sum += luma(x, y);
        run.end = x;
        if (run.end > run.begin) row.push_back(run);
      }
    }
  });
}

void Labeller::join_rows(std::span<const Run> above, std::span<const Run> below, int reach) {
  auto upper = above.begin();
  auto lower = below.begin();
  while (upper != above.end() && lower != below.end()) {
    if (upper->begin < lower->end + reach && lower->begin < upper->end + reach) {
      const std::uint32_t a = root_of(upper->index);
      const std::uint32_t b = root_of(lower->index);
      links_[std::max(a, b)] = std::min(a, b);
    }
    ++(upper->end < lower->end ? upper : lower);
  }
}

std::uint32_t Labeller::root_of(std::uint32_t index) {
  while (links_[index] != index) index = links_[index] = links_[links_[index]];
  return index;
}

// A link points backward, so the run it names has its label by the time that it is followed.
void Labeller::number_and_measure() {
  regions_.clear();
  for (int y = 0; y < std::ssize(rows_); ++y) {
    for (const Run& run : rows_[y]) {
      std::uint32_t& link = links_[run.index];
      if (link == run.index) {
        regions_.emplace_back();
        link = static_cast<std::uint32_t>(regions_.size());
      } else {
        link = links_[link];
      }
      RegionSums& region = regions_[link - 1];
      region = region.merged(RegionSums::of_run(y, run.begin, run.end, run.luma_sum));
    }
  }
}

}  // namespace cudafilters::cpu
