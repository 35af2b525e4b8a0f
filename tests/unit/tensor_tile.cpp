// The tile that both backends run, by a team of the GPU's proportions.
#include <atomic>
#include <cstring>
#include <random>
#include <thread>
#include <vector>

#include "core/tensor/tile.hpp"
#include "core/util/error.hpp"
#include "tests/unit/suites.hpp"

namespace cudafilters::test {
namespace {

/// Only one thread runs at a time, from one barrier to the next. So where a barrier is missing, a
/// thread always reads too early or overwrites too soon.
template <int Threads, int StoredTaps>
struct TakingTurns {
  static constexpr int kThreads = Threads;
  static constexpr int kRunSamples = 8;
  static constexpr int kTapsAtOnce = 4;
  static constexpr int kStoredTaps = StoredTaps;
  static constexpr int kRowsPerCell = 4;
  static constexpr bool kNeedsAlignment = true;
  static constexpr bool kInterleavesRows = false;
  static constexpr float kVerticalGain = 8;
  static constexpr float kHorizontalGain = 2;

  static float value_of(int level) { return static_cast<float>(level) / 16; }
  [[nodiscard]] unsigned index() const { return share; }

  void sync() const {
    pass_turn();
    await_turn();
  }

  void await_turn() const {
    for (int now = *turn; now % Threads != place; now = *turn) turn->wait(now);
  }

  void pass_turn() const {
    ++*turn;
    turn->notify_all();
  }

  // A misaligned load would stop a GPU; here it spoils the result.
  template <class Sample>
  static void add_run(const Sample* from, int shift, float weight,
                      std::array<float, kRunSamples>& sums) {
    if (reinterpret_cast<std::uintptr_t>(from) % (kRunSamples * sizeof(Sample)) != 0) return;
    for (int i = 0; i < kRunSamples; ++i) sums[i] += value_of(from[i] >> shift) * weight;
  }

  std::atomic<int>* turn;
  int place;
  int share;
};

struct Case {
  const char* format;
  Size frame;
  Rect box;
};

constexpr Size kTile{kTensorTileWidth, kTensorTileHeight};

/// With `padding` samples after each row.
template <int Threads, int StoredTaps = 32>
std::vector<float> tile_of(const Case& given, int padding, bool backwards = false) {
  using Team = TakingTurns<Threads, StoredTaps>;
  Picture picture = picture_of(format_named(given.format), given.frame);
  std::array<std::vector<std::byte>, kMaxPlanes> bytes;
  for (int i = 0; i < picture.plane_count(); ++i) {
    Plane& plane = picture.planes[i];
    plane.stride = round_up(plane.row_bytes(), 16) + padding * plane.sample.bytes();
    bytes[i].resize(plane.bytes() - plane.stride + plane.row_bytes());
    plane.data = bytes[i].data();
    std::minstd_rand random(i + 1);
    for (int y = 0; y < plane.height; ++y) {
      std::generate_n(plane.row<std::uint8_t>(y), plane.row_bytes(), std::ref(random));
    }
  }
  const TensorPlan plan = plan_tensor({.from = {picture.format, given.frame, {}},
                                       .shape = {kTile},
                                       .resampling = {},
                                       .mean = {},
                                       .deviation = {}});
  const TensorItem item = plan_item(plan, {given.box, {}, whole(kTile)});
  std::vector<float> values(plan.shape.values());
  const TensorTask task(picture, reinterpret_cast<std::byte*>(values.data()), plan, nullptr);

  TileMemory<Team> memory;
  std::memset(&memory, 0xFF, sizeof memory);
  std::atomic<int> turn = 0;
  std::atomic<int> finished = 0;
  std::vector<std::jthread> team;
  team.reserve(Threads);
  for (int place = 0; place < Threads; ++place) {
    team.emplace_back([&, place] {
      const Team member{&turn, place, backwards ? Threads - 1 - place : place};
      member.await_turn();
      const TensorTile tile(member, memory, task, item, 0, 0);
      tile.weigh();
      tile.fill(0);
      // A thread that has gone astray may have more barriers before it.
      ++finished;
      while (finished.load() < Threads) member.sync();
      member.pass_turn();
    });
  }
  team.clear();
  return values;
}

TEST(a_tile_depends_on_neither_the_order_of_threads_nor_the_alignment) {
  // The last two need several chunks of columns, and have more taps than are stored.
  for (const Case& given : {Case{"NV12", {101, 51}, {3, 1, 98, 50}},
                            {"I420", {21, 9}, {0, 0, 21, 9}},
                            {"P010_10LE", {603, 200}, {1, 0, 602, 199}},
                            {"RGB", {555, 170}, {0, 0, 555, 170}}}) {
    const std::vector<float> alone = tile_of<1>(given, 0);
    expect(std::ranges::max(alone) > std::ranges::min(alone), given.format);
    expect(tile_of<1>(given, 1) == alone, concat(given.format, " misaligned"));
    expect(tile_of<1, 64>(given, 0) == alone, concat(given.format, " with all taps stored"));
    for (const bool backwards : {false, true}) {
      expect(tile_of<32>(given, 0, backwards) == alone, concat(given.format, " in a team"));
    }
  }
}

}  // namespace

void add_tensor_tile_tests(TCase* tests) {
  tcase_add_test(tests, a_tile_depends_on_neither_the_order_of_threads_nor_the_alignment);
}

}  // namespace cudafilters::test
