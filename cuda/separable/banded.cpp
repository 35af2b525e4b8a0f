#include "cuda/separable/banded.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/exec/kernel_log.hpp"

namespace cudafilters::cuda {
namespace {

/// The most that rounding to a half takes off a value of up to `bound`.
double rounding_error(double bound) {
  return bound > 0 ? std::ldexp(1, std::ilogb(bound) - 11) : 0;
}

/// The most rows of blocks that a patch of `height` tiles reads.
int blocks_for(const std::vector<Window>& windows, int height) {
  int most = 0;
  for (std::size_t top = 0; top < windows.size(); top += height) {
    const Window& last = windows[std::min(top + height, windows.size()) - 1];
    most = std::max(most, (last.end() - windows[top].first) / kTileSide);
  }
  return most;
}

/// A window that wraps round spans the whole axis, and the kernel's offsets have 32 bits.
bool is_out_of_reach(const Pass& pass) {
  return pass.stage.x->shape.border == Border::Wrap || pass.stage.y->shape.border == Border::Wrap ||
         !std::in_range<std::uint32_t>(pass.source.bytes());
}

Stores widest_stores(const Sink& sink) {
  if (sink.unrounded.data != nullptr || !sink.target.aligned_to(4) || !sink.input.aligned_to(4)) {
    return Stores::Single;
  }
  if (!sink.target.aligned_to(16)) return Stores::Words;
  const bool alike = sink.epilogue.plain_channel == kNoChannel ||
                     (sink.epilogue.gain == 1 && sink.epilogue.offset == 0);
  return sink.input.data == nullptr && alike ? Stores::Uniform : Stores::Wide;
}

}  // namespace

void BandedFilter::run(Round& round) {
  if (round.empty() || std::ranges::any_of(round, is_out_of_reach)) return;
  BandedLaunch work{};
  work.ten_bits = std::ranges::all_of(round, has_ten_bits, &Pass::source);
  work.split = std::ranges::any_of(
      round, [&](const Pass& pass) { return needs_split(pass, work.ten_bits); });
  std::int64_t samples = 0;
  for (const Pass& pass : round) {
    samples += std::int64_t{pass.sink.target.row_samples()} * pass.sink.target.height;
  }

  std::size_t taken = 0;
  std::erase_if(round, [&](const Pass& pass) {
    PlaneJob job = describe(pass, work.ten_bits);
    const std::size_t bytes = cut_into_patches(pass, work.split, samples, job);
    if (bytes > kernel_.most_shared_bytes()) return false;
    work.planes[taken++] = job;
    work.shared_bytes = std::max(work.shared_bytes, bytes);
    return true;
  });
  if (taken == 0) return;
  log_kernel(work.split ? "banded filter on tensor cores, in pairs of halves"
                        : "banded filter on tensor cores, in halves");
  kernel_.launch(work);
}

const Band& BandedFilter::horizontal(const Pass& pass) {
  const int run = pixels_per_load(pass.source.sample.bytes(), pass.source.channels);
  return bands_.find(pass.stage.x, {.run = run, .grid = run, .aligned = true});
}

// Whole blocks apart, so that the tiles of a patch can share them.
const Band& BandedFilter::vertical(const Pass& pass) {
  return bands_.find(pass.stage.y, {.run = kLaneInputs, .grid = kTileSide, .aligned = false});
}

bool BandedFilter::needs_split(const Pass& pass, bool ten_bits) {
  if (pass.source.sample.bytes() == 2 && !ten_bits) return true;
  const Band& x = horizontal(pass);
  const Band& y = vertical(pass);
  const bool has_levels = pass.source.sample != kFloatSample;
  const Range input{has_levels ? 0 : -pass.bound, pass.bound};
  const Range between = x.weights().sums_over(input);
  if (ten_bits) return rounding_error(between.magnitude()) * y.gain() > pass.allowed_error;
  const double of_input = has_levels ? 0 : rounding_error(pass.bound);
  const double of_between = of_input * x.gain() + x.residues().sums_over(input).magnitude() +
                            rounding_error(between.magnitude());
  return of_between * y.gain() + y.residues().sums_over(between).magnitude() > pass.allowed_error;
}

PlaneJob BandedFilter::describe(const Pass& pass, bool ten_bits) {
  const Band& x = horizontal(pass);
  const Band& y = vertical(pass);
  PlaneJob job{};
  job.source = pass.source;
  job.sink = pass.sink;
  job.horizontal = x.view();
  job.vertical = y.view();

  const double input_scale = pass.source.sample.bytes() == 1 || ten_bits
                                 ? kByteScale
                                 : std::ldexp(1, -std::ilogb(std::max(pass.bound, 1e-20)) - 1);
  job.input_scale = static_cast<float>(input_scale);
  job.output_scale = static_cast<float>(1 / (input_scale * x.scale() * y.scale()));
  job.weight_channel = pass.weight_channel;
  if (pass.sink.weight_channel != kNoChannel) {
    // The input has to be premultiplied too, so the division takes over that part of the epilogue.
    Epilogue& epilogue = job.sink.epilogue;
    job.division = {.input = std::exchange(job.sink.input, {}),
                    .weight = std::exchange(epilogue.weight, 1),
                    .input_weight = std::exchange(epilogue.input_weight, 0) / job.output_scale,
                    .opaque = kUint8Sample.max_level() / job.output_scale};
  }
  job.blend = job.sink.blend();
  for (float& scale : job.blend.scale) scale *= job.output_scale;
  for (float& offset : job.blend.offset) {
    offset += pass.sink.target.sample == kFloatSample ? 0 : 0.5F;
  }
  job.stores = widest_stores(job.sink);
  return job;
}

// A tall patch shares its blocks between more tiles, and a wide one its inputs between more
// windows. Both cost shared memory, and a small plane needs small patches to fill the GPU.
std::size_t BandedFilter::cut_into_patches(const Pass& pass, bool split, std::int64_t samples,
                                           PlaneJob& job) {
  constexpr int kMostTiles = 15;
  const Tuning tuning = kernel_.tuning();
  const auto blocks_with_room = [&](int columns) {
    return tuning.patch_shared_bytes / static_cast<int>(shared_bytes_per_block(columns, split));
  };
  const std::vector<Window>& windows = vertical(pass).windows();
  const int overlap = blocks_for(windows, 1) - 1;
  const int wanted_blocks =
      std::max(std::min(split ? 8 : 12, blocks_with_room(kWarpColumns)), 3 * overlap);

  const int tile_columns =
      kTileSide * static_cast<int>(std::bit_ceil<unsigned>(pass.source.channels));
  const bool wide = wanted_blocks <= blocks_with_room(2 * kWarpColumns);
  job.columns = wide ? 2 * kWarpColumns : kWarpColumns;
  job.patch_width = job.columns / tile_columns;
  job.patches_per_row = ceil_div(job.horizontal.tiles, job.patch_width);

  const std::size_t block_bytes = shared_bytes_per_block(job.columns, split);
  const int most_blocks =
      std::min(wanted_blocks, static_cast<int>(kernel_.most_shared_bytes() / block_bytes));
  // The stages of a pyramid lose more to overlap than they gain from a second patch for each SM.
  const bool in_pyramid =
      pass.source.sample == kFloatSample || pass.sink.target.sample == kFloatSample;
  const int least_patches = (in_pyramid ? 1 : 2) * kernel_.multiprocessors();
  // So do the lowest patches of a small plane, if the planes together fill the GPU.
  const std::int64_t in_one_wave = std::int64_t{tuning.resident_lean_patches} *
                                   kernel_.multiprocessors() * kTileSide * job.columns;
  const auto least_tiles =
      static_cast<int>(std::min<std::int64_t>(ceil_div(samples, in_one_wave), in_pyramid ? 1 : 4));
  job.patch_height =
      std::clamp(job.patches_per_row * job.vertical.tiles / least_patches, least_tiles, kMostTiles);
  while (job.patch_height > 1 && blocks_for(windows, job.patch_height) > most_blocks) {
    --job.patch_height;
  }
  job.patches = job.patches_per_row * ceil_div(job.vertical.tiles, job.patch_height);
  return blocks_for(windows, job.patch_height) * block_bytes;
}

}  // namespace cudafilters::cuda
