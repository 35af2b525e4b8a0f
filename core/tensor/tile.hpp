// One tile of one item of a tensor, from the frame's planes to the final values.
//
// Each plane is filtered vertically first, which reads whole runs of a row and leaves few rows for
// the horizontal pass. The taps are computed here. Columns come in chunks, so the same memory
// serves any ratio.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>

#include "core/tensor/task.hpp"

namespace cudafilters {

inline constexpr int kTensorTileWidth = 64;
inline constexpr int kTensorTileHeight = 16;

/// The threads that work on a tile together: a thread block, or one thread of the CPU.
template <class Team>
concept TileTeam = requires(const Team team, const std::uint8_t* samples,
                            std::array<float, Team::kRunSamples> sums) {
  // Their number is a power of two.
  Team::kThreads;
  { team.index() } -> std::same_as<unsigned>;
  team.sync();

  // Adds the shifted and weighted samples of a run, which may have to be aligned to its size.
  Team::add_run(samples, 0, 1.0F, sums);
  Team::kNeedsAlignment;
  Team::kTapsAtOnce;

  // It reads a level as this, which the two gains make up for.
  { Team::value_of(1) } -> std::same_as<float>;
  Team::kVerticalGain;
  Team::kHorizontalGain;

  // A cell of the horizontal pass has so many rows, whose values may have to lie side by side.
  Team::kRowsPerCell;
  Team::kInterleavesRows;

  // An axis with more taps computes each as it needs it.
  Team::kStoredTaps;
};

/// What a team shares.
template <class Team>
struct TileMemory {
  static constexpr int kChunkSamples = 384;

  template <class T, int Rows, int Columns>
  using Table = std::array<std::array<T, Columns>, Rows>;

  /// Of one column or row of the tile.
  struct alignas(16) Taps {
    TapWindow window;
    float scale;  ///< Of the rule's weights. Those that are stored have it already.
  };

  struct Grid {
    std::array<Taps, kTensorTileWidth> x;
    std::array<Taps, kTensorTileHeight> y;
    Table<float, Team::kStoredTaps, kTensorTileWidth> x_weights;
    alignas(16) Table<float, kTensorTileHeight, Team::kStoredTaps> y_weights;
  };

  /// Filtered vertically, in the order that the team chooses.
  alignas(64) std::array<float, std::size_t{kTensorTileHeight} * kChunkSamples> rows;
  std::array<Grid, kSampleGrids> grids;
};

template <TileTeam Team>
class TensorTile {
 public:
  using Memory = TileMemory<Team>;

  /// Every thread of the team makes one. `column` and `row` count tiles.
  CF_PORTABLE TensorTile(const Team& team, Memory& memory, const TensorTask& task,
                         const TensorItem& item, int column, int row)
      : team_(team),
        memory_(memory),
        task_(task),
        item_(item),
        area_(item.area),
        left_(column * kWidth),
        top_(row * kHeight) {}

  /// It comes first, and touches neither the frame nor the tensor.
  CF_PORTABLE void weigh() const {
    if (!meets_area()) return;
    const unsigned grids = task_.grids[task_.source_count - 1] + 1;
    for (unsigned i = team_.index(); i < grids * (kWidth + kHeight); i += Team::kThreads) {
      const bool is_column = i < grids * kWidth;
      const unsigned grid = is_column ? i / kWidth : (i - grids * kWidth) / kHeight;
      typename Memory::Grid& own = memory_.grids[grid];
      // Outputs beyond the area repeat its edge, so that no later step has a partial tile.
      if (is_column) {
        const int column = i % kWidth;
        own.x[column] = taps_of(item_.x[grid], clamp(left_ + column - area_.x, 0, area_.width - 1),
                                Team::kHorizontalGain,
                                [&](int k) -> float& { return own.x_weights[k][column]; });
      } else {
        const int row = i % kHeight;
        own.y[row] =
            taps_of(item_.y[grid], clamp(top_ + row - area_.y, 0, area_.height - 1),
                    Team::kVerticalGain, [&](int k) -> float& { return own.y_weights[row][k]; });
      }
    }
  }

  /// Writes the tile as part of item number `index`.
  CF_PORTABLE void fill(int index) const {
    Cells cells{};
    if (meets_area()) {
      team_.sync();
      for (int source = 0; source < task_.source_count; ++source) resample(source, cells);
    }
    for_own_cells(cells, [&](int column, int row, const Cell& mixed) {
      const int x = left_ + column;
      const int y = top_ + row;
      if (x >= task_.shape.size.width) return;
      Cell shares = task_.shares_of(mixed);
      if (!is_in_area(x, y) || !is_in_area(x, y + kRows - 1)) pad(x, y, shares);
      task_.store(index, x, y, shares);
    });
  }

 private:
  static constexpr int kWidth = kTensorTileWidth;
  static constexpr int kHeight = kTensorTileHeight;
  static constexpr int kRun = Team::kRunSamples;
  static constexpr int kRows = Team::kRowsPerCell;

  using Taps = Memory::Taps;
  using Run = std::array<float, kRun>;

  /// Some rows of one column. A thread keeps its own from the first source to the store.
  using Cell = TensorTask::Column<kRows>;
  using Cells = std::array<Cell, kWidth * kHeight / kRows / Team::kThreads>;

  /// The inputs from `begin` to `end` of one source, and where their samples lie in `rows`.
  struct Chunk {
    int source;
    int grid;
    int begin;
    int end;
    int first_sample;  ///< Of the plane's row, at the start of a run.
    int runs;
    int origin;  ///< Where input 0 would be.
  };

  [[nodiscard]] CF_PORTABLE bool meets_area() const {
    return left_ < area_.x + area_.width && area_.x < left_ + kWidth &&
           top_ < area_.y + area_.height && area_.y < top_ + kHeight;
  }

  [[nodiscard]] CF_PORTABLE bool is_in_area(int x, int y) const {
    return x >= area_.x && x < area_.x + area_.width && y >= area_.y && y < area_.y + area_.height;
  }

  CF_PORTABLE void pad(int x, int top, Cell& shares) const {
    CF_UNROLL
    for (int i = 0; i < kRows; ++i) {
      if (is_in_area(x, top + i)) continue;
      CF_UNROLL
      for (int k = 0; k < 3; ++k) shares[k][i] = task_.normalization.pad[k];
    }
  }

  [[nodiscard]] CF_PORTABLE float& filtered(int row, int sample) const {
    return memory_.rows[Team::kInterleavesRows ? sample * kHeight + row
                                               : row * Memory::kChunkSamples + sample];
  }

  template <class Visit>
  CF_PORTABLE void for_own_cells(Cells& cells, const Visit& visit) const {
    for (unsigned i = 0; i < cells.size(); ++i) {
      const unsigned cell = team_.index() + i * Team::kThreads;
      visit(cell % kWidth, cell / kWidth * kRows, cells[i]);
    }
  }

  CF_PORTABLE static bool is_stored(const TapRule& rule) {
    return rule.most_taps <= Team::kStoredTaps;
  }

  /// Zeros follow the stored weights, up to a whole number of the taps that are read at once.
  template <class Stored>
  CF_PORTABLE static Taps taps_of(TapRule rule, int output, float gain, const Stored& stored) {
    const TapWindow window = rule.window(output);
    const int count = window.end - window.begin;
    const bool stores = is_stored(rule);
    float total = 0;
    rule.for_each_weight(window, [&](int k, float weight) {
      total += weight;
      if (stores) stored(k) = weight;
    });
    const float scale = gain * rough_reciprocal(total);
    CF_KEEP_LOOP
    for (int tap = 0; stores && tap < count; tap += Team::kTapsAtOnce) {
      CF_UNROLL
      for (int k = tap; k < tap + Team::kTapsAtOnce; ++k) {
        stored(k) = k < count ? stored(k) * scale : 0;
      }
    }
    return {window, scale};
  }

  CF_PORTABLE void resample(int source, Cells& cells) const {
    const int grid = task_.grids[source];
    const Plane& plane = task_.sources[source];
    const int origin = item_.x[grid].first * plane.channels;
    const int first = memory_.grids[grid].x.front().window.begin;
    const int last = memory_.grids[grid].x.back().window.end;
    // Three channels count as four, which spares a division.
    const int most_inputs = (Memory::kChunkSamples - kRun) >> std::min(plane.channels - 1, 2);
    for (int begin = first; begin < last; begin += most_inputs) {
      const int end = std::min(begin + most_inputs, last);
      const int start = (origin + begin * plane.channels) & -kRun;
      const int runs = ceil_div<unsigned>(origin + end * plane.channels - start, kRun);
      const Chunk chunk{source, grid, begin, end, start, runs, origin - start};
      if (source > 0 || begin > first) team_.sync();
      if (plane.sample.bytes() == 1) {
        sum_rows<std::uint8_t>(chunk);
      } else {
        sum_rows<std::uint16_t>(chunk);
      }
      team_.sync();
      if (plane.channels == 1) sum_columns<1>(chunk, cells);
      if (plane.channels == 2) sum_columns<2>(chunk, cells);
      if (plane.channels == 3) sum_columns<3>(chunk, cells);
      if (plane.channels == 4) sum_columns<4>(chunk, cells);
    }
  }

  template <class Sample>
  CF_PORTABLE void sum_rows(const Chunk& chunk) const {
    constexpr int kThreadsPerRow = ceil_div(Team::kThreads, kHeight);
    const Plane plane = task_.sources[chunk.source];
    const TapRule& rule = item_.y[chunk.grid];
    const bool is_aligned = !Team::kNeedsAlignment || plane.aligned_to(kRun * sizeof(Sample));
    const int whole_runs =
        is_aligned && is_stored(rule)
            ? static_cast<unsigned>(plane.row_samples() - chunk.first_sample) / kRun
            : 0;
    for (int row = team_.index() / kThreadsPerRow; row < kHeight; row += Team::kThreads) {
      const TapWindow window = memory_.grids[chunk.grid].y[row].window;
      const int top = rule.first + window.begin;
      const int taps = round_up<unsigned>(window.end - window.begin, Team::kTapsAtOnce);
      const int quick_runs = top + taps <= plane.height ? whole_runs : 0;
      const float* const weights = memory_.grids[chunk.grid].y_weights[row].data();
      CF_KEEP_LOOP
      for (int run = team_.index() % kThreadsPerRow; run < chunk.runs; run += kThreadsPerRow) {
        const int x = chunk.first_sample + run * kRun;
        const Run sums = run < quick_runs
                             ? sum_whole_run(plane, plane.row<const Sample>(top) + x, weights, taps)
                             : sum_any_run<Sample>(plane, chunk.grid, row, x);
        CF_UNROLL
        for (int i = 0; i < kRun; ++i) filtered(row, run * kRun + i) = sums[i];
      }
    }
  }

  template <class Sample>
  CF_PORTABLE static int shift_of(const Plane& plane) {
    return sizeof(Sample) > 1 ? plane.sample.shift : 0;
  }

  template <class Sample>
  CF_PORTABLE static Run sum_whole_run(const Plane& plane, const Sample* from, const float* weights,
                                       int taps) {
    const auto* bytes = reinterpret_cast<const std::byte*>(from);
    Run sums{};
    CF_KEEP_LOOP
    for (int tap = 0; tap < taps; tap += Team::kTapsAtOnce) {
      CF_UNROLL
      for (int k = 0; k < Team::kTapsAtOnce; ++k, bytes += plane.stride) {
        Team::add_run(reinterpret_cast<const Sample*>(bytes), shift_of<Sample>(plane),
                      weights[tap + k], sums);
      }
    }
    return sums;
  }

  template <class Sample>
  [[nodiscard]] CF_PORTABLE Run sum_any_run(const Plane& plane, int grid, int row, int x) const {
    const TapRule rule = item_.y[grid];
    const auto [window, scale] = memory_.grids[grid].y[row];
    const int samples = plane.row_samples() - x;
    const bool is_whole =
        samples >= kRun && (!Team::kNeedsAlignment || plane.aligned_to(kRun * sizeof(Sample)));
    Run sums{};
    CF_KEEP_LOOP
    for (int y = window.begin; y < window.end; ++y) {
      const float weight = is_stored(rule) ? memory_.grids[grid].y_weights[row][y - window.begin]
                                           : rule.weight(window, y) * scale;
      const Sample* const from = plane.row<const Sample>(rule.first + y) + x;
      if (is_whole) {
        Team::add_run(from, shift_of<Sample>(plane), weight, sums);
        continue;
      }
      CF_UNROLL
      for (int i = 0; i < kRun; ++i) {
        const int level = from[std::min(i, samples - 1)] >> shift_of<Sample>(plane);
        sums[i] = rough_multiply_add(Team::value_of(level), weight, sums[i]);
      }
    }
    return sums;
  }

  template <int Channels>
  CF_PORTABLE void sum_columns(const Chunk& chunk, Cells& cells) const {
    const typename Memory::Grid& grid = memory_.grids[chunk.grid];
    for_own_cells(cells, [&](int column, int top, Cell& mixed) {
      const Taps taps = grid.x[column];
      const int begin = std::max(taps.window.begin, chunk.begin);
      const int end = std::min(taps.window.end, chunk.end);
      std::array<std::array<float, kRows>, Channels> sums{};
      const auto add = [&](int x, float weight) {
        CF_UNROLL
        for (int channel = 0; channel < Channels; ++channel) {
          const int sample = chunk.origin + x * Channels + channel;
          CF_VECTORIZE
          for (int i = 0; i < kRows; ++i) {
            sums[channel][i] =
                rough_multiply_add(filtered(top + i, sample), weight, sums[channel][i]);
          }
        }
      };
      if (is_stored(item_.x[chunk.grid])) {
        CF_KEEP_LOOP
        for (int x = begin; x < end; ++x) add(x, grid.x_weights[x - taps.window.begin][column]);
      } else {
        const TapRule rule = item_.x[chunk.grid];
        CF_KEEP_LOOP
        for (int x = begin; x < end; ++x) add(x, rule.weight(taps.window, x) * taps.scale);
      }
      mix_in(sums, chunk.source, mixed);
    });
  }

  /// The conversion's first map is linear, so it can take the inputs one by one.
  template <std::size_t Channels>
  CF_PORTABLE void mix_in(const std::array<std::array<float, kRows>, Channels>& inputs, int first,
                          Cell& mixed) const {
    CF_UNROLL
    for (int k = 0; k < 3 * int{Channels}; ++k) {
      const float weight = task_.map.weights[k % 3][first + k / 3];
      CF_VECTORIZE
      for (int i = 0; i < kRows; ++i) {
        mixed[k % 3][i] = rough_multiply_add(inputs[k / 3][i], weight, mixed[k % 3][i]);
      }
    }
  }

  const Team& team_;
  Memory& memory_;
  const TensorTask& task_;
  const TensorItem& item_;
  Rect area_;
  int left_;
  int top_;
};

}  // namespace cudafilters
