// Each output row is filtered down and then across while it is in the cache.
#include "cpu/separable.hpp"

#include <algorithm>
#include <vector>

#include "cpu/rows.hpp"
#include "cpu/smooth.hpp"

namespace cudafilters::cpu {
namespace {

/// Filters rows across. Its input has margins that hold the border, so no tap tests for it.
class RowFilter {
 public:
  RowFilter(const Taps& taps, int channels)
      : taps_(taps.table()),
        is_identity_(taps.is_identity()),
        channels_(channels),
        before_(std::max(-taps_.first_input(0), 0)),
        after_(std::max(
            taps_.first_input(taps.shape.out_size - 1) + taps.shape.count - taps.shape.in_size, 0)),
        padded_((before_ + taps.shape.in_size + after_) * channels_),
        output_(taps.shape.out_size * channels_) {
    if (!taps.shape.is_fir()) return;
    for (int k = 0; k < taps.shape.count; ++k) {
      shifted_rows_.push_back(reinterpret_cast<const std::byte*>(pixel(taps.first[0] + k)));
    }
  }

  float* input() { return pixel(0); }

  const float* run() {
    if (is_identity_) return input();
    const auto extend = [&](int x) {
      std::copy_n(pixel(taps_.shape.source_index(x)), channels_, pixel(x));
    };
    for (int i = 0; i < before_; ++i) extend(-1 - i);
    for (int i = 0; i < after_; ++i) extend(taps_.shape.in_size + i);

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
    const TapShape shape = taps_.shape;
    for (int phase = 0; phase < shape.period; ++phase) {
      const float* weights = taps_.weights_of(phase);
      const float* window = pixel(taps_.first[phase]);
      for (std::ptrdiff_t x = phase; x < shape.out_size; x += shape.period) {
        std::array<float, Channels> sums{};
        const float* input = window;
        for (int k = 0; k < shape.count; ++k) {
          for (float& sum : sums) sum += weights[k] * *input++;
        }
        std::ranges::copy(sums, &output_[x * Channels]);
        window += std::ptrdiff_t{shape.advance} * Channels;
      }
    }
  }

  TapTable taps_;
  bool is_identity_;
  std::ptrdiff_t channels_;
  int before_;
  int after_;
  std::vector<float> padded_;
  std::vector<float> output_;
  std::vector<const std::byte*> shifted_rows_;  ///< A FIR across is a sum of shifted rows.
};

/// `Sink::put` for whole rows.
class RowWriter {
 public:
  explicit RowWriter(const Sink& sink)
      : sink_(sink),
        blend_(sink.blend()),
        samples_(sink.target.row_samples()),
        blended_(sink.is_plain() ? 0 : round_up(samples_, kMaxChannels)),
        input_(blended_.size()) {}

  void write(int y, const float* values) {
    if (sink_.unrounded.data != nullptr) {
      for (int i = 0; i < samples_; ++i) sink_.put(i, y, values[i]);
      return;
    }
    if (!blended_.empty()) values = blend(y, values);
    store_row(values, sink_.target.row<std::byte>(y), sink_.target.sample, samples_);
  }

 private:
  const float* blend(int y, const float* values) {
    if (sink_.input.data != nullptr) {
      const std::byte* row = sink_.input.row<std::byte>(y);
      const float whole = 1;
      sum_rows({&row, &whole, 1, sink_.input.sample}, input_.data(), samples_);
    }
    std::copy_n(values, samples_, blended_.begin());
    const auto [scale, input_scale, offset] = blend_;
    for (std::size_t i = 0; i < blended_.size(); i += kMaxChannels) {
      for (int k = 0; k < kMaxChannels; ++k) {
        blended_[i + k] = scale[k] * blended_[i + k] + input_scale[k] * input_[i + k] + offset[k];
      }
    }
    return blended_.data();
  }

  const Sink& sink_;
  Blend blend_;
  int samples_;
  std::vector<float> blended_;
  std::vector<float> input_;
};

void filter_rows(const Stage& stage, const Plane& source, const Sink& sink) {
  const TapTable down = stage.y->table();
  const int cost = std::max(source.row_samples(), sink.target.row_samples());
  for_bands(sink.target.height, cost, [&](int begin, int end) {
    RowFilter across(*stage.x, source.channels);
    RowWriter writer(sink);
    std::vector<const std::byte*> rows(down.shape.count);
    for (int y = begin; y < end; ++y) {
      const int first = down.first_input(y);
      for (int k = 0; k < down.shape.count; ++k) {
        rows[k] = source.row<std::byte>(down.shape.source_index(first + k));
      }
      sum_rows({rows.data(), down.weights_of(y), down.shape.count, source.sample}, across.input(),
               source.row_samples());
      writer.write(y, across.run());
    }
  });
}

}  // namespace

void Separable::run(const std::vector<Round>& rounds) {
  for (const Round& round : rounds) {
    for (const Pass& pass : round) run(pass);
  }
}

void Separable::run(const Pass& pass) {
  const Plane& source = pass.source;
  const Plane& target = pass.sink.target;
  if (is_smoothing(pass)) {
    smooth(pass);
  } else if (target.height <= source.height) {
    filter_rows(pass.stage, source, pass.sink);
  } else {
    // Going across is the slower pass, so it runs on the fewer rows.
    Sink between;
    between.target = wide_plane(between_passes_, {target.width, source.height}, target.channels);
    filter_rows({pass.stage.x, identity_taps(source.height)}, source, between);
    filter_rows({identity_taps(target.width), pass.stage.y}, between.target, pass.sink);
  }
}

}  // namespace cudafilters::cpu
