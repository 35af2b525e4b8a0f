// Each output row is filtered down and then across while it is in the cache.
#include "cpu/separable.hpp"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <vector>

#include "cpu/across.hpp"
#include "cpu/rows.hpp"
#include "cpu/smooth.hpp"

namespace cudafilters::cpu {
namespace {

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

  Sink sink_;
  Blend blend_;
  int samples_;
  std::vector<float> blended_;
  std::vector<float> input_;
};

/// One thread's share of a stage.
template <class Across>
class BandFilter {
 public:
  BandFilter(const Stage& stage, const Plane& source, const Sink& sink)
      : source_(source),
        down_(stage.y->table()),
        window_(down_.shape.count),
        across_(*stage.x, source.channels),
        writer_(sink) {}

  void run(int begin, int end) {
    for (int top = begin; top < end; top += Across::kRows) {
      const int rows = std::min(Across::kRows, end - top);
      for (int i = 0; i < rows; ++i) filter_down(top + i, across_.input(i));
      across_.run();
      for (int i = 0; i < rows; ++i) writer_.write(top + i, across_.output(i));
    }
  }

 private:
  void filter_down(int y, float* row) {
    const int first = down_.first_input(y);
    for (int k = 0; k < down_.shape.count; ++k) {
      window_[k] = source_.row<std::byte>(down_.shape.source_index(first + k));
    }
    sum_rows({window_.data(), down_.weights_of(y), down_.shape.count, source_.sample}, row,
             source_.row_samples());
  }

  Plane source_;
  TapTable down_;
  std::vector<const std::byte*> window_;
  Across across_;
  RowWriter writer_;
};

template <class Across>
void filter_rows_with(const Stage& stage, const Plane& source, const Sink& sink) {
  tbb::enumerable_thread_specific<BandFilter<Across>> filters(stage, source, sink);
  for_bands(sink.target.height, std::max(source.row_samples(), sink.target.row_samples()),
            [&](int begin, int end) { filters.local().run(begin, end); });
}

void filter_rows(const Stage& stage, const Plane& source, const Sink& sink) {
  if (stage.x->shape.is_fir()) {
    filter_rows_with<FirAcross>(stage, source, sink);
  } else {
    filter_rows_with<ResampleAcross>(stage, source, sink);
  }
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
