// Each output row is filtered down and then across while it is in the cache.
#include "cpu/separable.hpp"

#include <algorithm>
#include <vector>

#include "cpu/rows.hpp"

namespace cudafilters::cpu {
namespace {

/// Filters rows across. Its input has margins that repeat the edges, so no tap tests for them.
class RowFilter {
 public:
  RowFilter(const TapTable& taps, int channels)
      : taps_(taps),
        channels_(channels),
        before_(std::max(-taps.first_input(0), 0)),
        after_(std::max(
            taps.first_input(taps.shape.out_size - 1) + taps.shape.count - taps.shape.in_size, 0)),
        padded_((before_ + taps.shape.in_size + after_) * channels_),
        output_(taps.shape.out_size * channels_) {
    if (!taps.shape.is_fir()) return;
    for (int k = 0; k < taps.shape.count; ++k) {
      shifted_rows_.push_back(reinterpret_cast<const std::byte*>(pixel(taps.first[0] + k)));
    }
  }

  float* input() { return pixel(0); }

  const float* run() {
    const int last = taps_.shape.in_size - 1;
    for (int i = 1; i <= before_; ++i) std::copy_n(pixel(0), channels_, pixel(-i));
    for (int i = 1; i <= after_; ++i) std::copy_n(pixel(last), channels_, pixel(last + i));

    if (taps_.shape.is_fir()) {
      sum_rows({shifted_rows_.data(), taps_.weights, taps_.shape.count, kWideSample},
               output_.data(), static_cast<int>(output_.size()));
    } else {
      with_channel_count(static_cast<int>(channels_), [this](auto count) { resample<count>(); });
    }
    return output_.data();
  }

 private:
  float* pixel(int x) { return padded_.data() + (before_ + x) * channels_; }

  template <int Channels>
  void resample() {
    float* output = output_.data();
    for (int x = 0; x < taps_.shape.out_size; ++x) {
      const float* input = pixel(taps_.first_input(x));
      const float* weights = taps_.weights_of(x);
      std::array<float, Channels> sums{};
      for (int k = 0; k < taps_.shape.count; ++k) {
        for (float& sum : sums) sum += weights[k] * *input++;
      }
      output = std::ranges::copy(sums, output).out;
    }
  }

  TapTable taps_;
  std::ptrdiff_t channels_;
  int before_;
  int after_;
  std::vector<float> padded_;
  std::vector<float> output_;
  std::vector<const std::byte*> shifted_rows_;  ///< A FIR across is a sum of shifted rows.
};

void filter_rows(const TapTable& x, const TapTable& y, const Plane& source, const Plane& target) {
  for_bands(
      target.height, std::max(source.row_samples(), target.row_samples()), [&](int begin, int end) {
        RowFilter across(x, source.channels);
        std::vector<const std::byte*> rows(y.shape.count);
        for (int row = begin; row < end; ++row) {
          const int first = y.first_input(row);
          for (int k = 0; k < y.shape.count; ++k) {
            rows[k] = source.row<std::byte>(y.shape.source_index(first + k));
          }
          sum_rows({rows.data(), y.weights_of(row), y.shape.count, source.sample}, across.input(),
                   source.row_samples());
          store_row(across.run(), target.row<std::byte>(row), target.sample, target.row_samples());
        }
      });
}

}  // namespace

void Separable::run(const PlanePlan& plan, const Plane& source, const Plane& target) {
  run_stages(plan, source, target, between_stages_,
             [this](const Stage& stage, const Plane& from, const Plane& to) {
               if (to.height <= from.height) {
                 filter_rows(stage.x->table(), stage.y->table(), from, to);
                 return;
               }
               // Going across is the slower pass, so it runs on the fewer rows.
               const Plane wide = wide_plane(between_passes_, {to.width, from.height}, to.channels);
               filter_rows(stage.x->table(), identity_taps(from.height)->table(), from, wide);
               filter_rows(identity_taps(to.width)->table(), stage.y->table(), wide, to);
             });
}

}  // namespace cudafilters::cpu
