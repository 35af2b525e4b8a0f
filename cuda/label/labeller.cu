#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "core/label/operator.hpp"
#include "cuda/label/measure.hpp"
#include "cuda/label/number.cuh"
#include "cuda/label/paint.cuh"
#include "cuda/label/pieces.cuh"
#include "cuda/label/report.cuh"
#include "cuda/label/seams.cuh"
#include "cuda/label/sort.hpp"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/runtime/launch_graph.hpp"
#include "cuda/runtime/luma_packer.hpp"

namespace cudafilters::cuda {
namespace {

/// The tasks of a batch share room for this many regions before anything is known of them.
constexpr std::uint32_t kUsualRoom = 1 << 16;

/// Counts change with every frame; the room for them must not.
std::size_t room_for(std::size_t count) {
  return std::bit_ceil(std::max<std::size_t>(count, kUsualRoom));
}

/// How the regions of one picture are reported.
struct Shares {
  explicit Shares(const PlacedTask& task)
      : listed(std::min(task.found.count, task.rule.max_regions)),
        unlisted(task.found.count - listed),
        chosen(std::min(unlisted, task.rule.max_boxes)) {}

  [[nodiscard]] std::uint32_t measured() const { return listed + chosen; }

  std::uint32_t listed;
  std::uint32_t unlisted;
  std::uint32_t chosen;
};

Labelling labelling_in(const SumTables& tables, std::uint32_t first, const PlacedTask& task) {
  const std::uint32_t measured = Shares(task).measured();
  Labelling found{task.found.count, {tables.sums + first, measured}, {}};
  if (task.rule.measures_shape) found.shapes = {tables.shapes + first, measured};
  return found;
}

struct Batch final : LabelState {
  /// Until the next batch.
  template <class T>
  T* keep(const Lease<T>& lease) {
    leases.push_back(lease);
    return lease.get();
  }

  /// A block for each tile.
  [[nodiscard]] Launch over_tiles(int threads = kTileWords) const {
    return {dim3(most_tiles.width, most_tiles.height, tasks.size()), dim3(threads),
            Start::Dependent};
  }

  /// For `count` regions.
  SumTables lease_sums(BlockPool& memory, std::size_t count) {
    return {keep(memory.lease<RegionSums>(room_for(count))),
            measures_shapes ? keep(memory.lease<ShapeSums>(room_for(count))) : nullptr};
  }

  std::vector<PlacedTask> tasks;

  // Whether any task is, or does.
  bool by_level = false;
  bool measures_shapes = false;

  Size most_tiles;  ///< Covers every picture.
  Forest forest;
  SumTables reported;  ///< The host's copy of the usual room.
  std::vector<Lease<const void>> leases;
};

/// Connected regions, numbered in raster order. `find` goes on to measure those that fit the usual
/// room, so that the host waits only once. `measure` then has only the others left to do.
class Labeller final : public LabelOperator {
 public:
  explicit Labeller(Workspace& workspace) : workspace_(workspace) {}

  std::unique_ptr<LabelState> create_state() override { return std::make_unique<Batch>(); }
  Future<std::vector<RegionCount>> find(std::span<const LabelTask> tasks,
                                        LabelState& state) override;
  Future<std::vector<Labelling>> measure(std::span<const RegionCount> counts,
                                         LabelState& state) override;
  void paint_labels(const LabelState& state, std::size_t task, const Plane& target) override;

  void overlay(const LabelState& state, std::size_t task, const Picture& source,
               const Picture& target, const OverlayStyle& style,
               std::span<const Rect> boxes) override {
    draw_overlay(Executor(workspace_), source, target, style, boxes,
                 [&](const Plane& labels) { paint_labels(state, task, labels); });
  }

 private:
  void lay_out(std::span<const LabelTask> tasks, Batch& batch);

  /// For the tasks that had no room. Returns their sums, one task after the other.
  SumTables measure_crowded(Batch& batch);
  void choose_largest(const Forest& forest, const PlacedTask& task, Unlisted own, Unlisted spare);

  Workspace& workspace_;

  /// By whether a batch is by level, and whether it measures shapes.
  std::map<std::pair<bool, bool>, LaunchGraph> graphs_;
};

Future<std::vector<RegionCount>> Labeller::find(std::span<const LabelTask> tasks,
                                                LabelState& state) {
  auto& batch = dynamic_cast<Batch&>(state);
  lay_out(tasks, batch);
  const std::size_t count = tasks.size();
  batch.reported = batch.lease_sums(workspace_.pinned_memory(), count);
  const Lease<RegionCount> counts = workspace_.pinned_memory().lease<RegionCount>(count);
  LaunchGraph& graph =
      graphs_.try_emplace({batch.by_level, batch.measures_shapes}, workspace_).first->second;
  graph.launch([&] {
    graph.add(batch.by_level ? find_pieces<true> : find_pieces<false>, batch.over_tiles(),
              batch.forest);
    graph.add(join_seams, batch.over_tiles(kSeamThreads), batch.forest);
    for (const ForestKernel kernel :
         {gather_extents, count_kept, number_roots, measuring_kernel(batch.by_level)}) {
      graph.add(kernel, batch.over_tiles(), batch.forest);
    }
    if (batch.measures_shapes) graph.add(shape_kernel(), batch.over_tiles(), batch.forest);
    graph.add(report_regions, {dim3(kReportBlocks, count), kReportThreads, Start::Dependent},
              batch.forest, counts.get(), batch.reported);
  });
  return {workspace_.fence(),
          [counts, count] { return std::vector(counts.get(), counts.get() + count); }};
}

Future<std::vector<Labelling>> Labeller::measure(std::span<const RegionCount> counts,
                                                 LabelState& state) {
  auto& batch = dynamic_cast<Batch&>(state);
  for (std::size_t i = 0; i < counts.size(); ++i) batch.tasks[i].found = counts[i];
  const bool is_done = std::ranges::all_of(batch.tasks, &PlacedTask::has_room);
  std::optional<SumTables> crowded;
  if (!is_done) crowded = measure_crowded(batch);

  std::vector<Labelling> results;
  std::uint32_t next_crowded = 0;
  for (const PlacedTask& task : batch.tasks) {
    const std::uint32_t measured = Shares(task).measured();
    if (task.has_room()) {
      results.push_back(labelling_in(batch.reported, task.first_sum, task));
    } else if (crowded) {
      results.push_back(
          labelling_in(*crowded, std::exchange(next_crowded, next_crowded + measured), task));
    }
  }
  if (is_done) return Future(std::move(results));
  return {workspace_.fence(), [results = std::move(results)] { return results; }};
}

void Labeller::paint_labels(const LabelState& state, std::size_t task, const Plane& target) {
  const auto& batch = dynamic_cast<const Batch&>(state);
  const Size tiles = batch.tasks[task].tiles;
  with_label_type(target.sample, [&]<class Label>(Label) {
    workspace_.launch(batch.by_level ? paint_tiles<Label, true> : paint_tiles<Label, false>,
                      {dim3(tiles.width, tiles.height), kTileWords, Start::Dependent}, batch.forest,
                      static_cast<int>(task), target);
  });
}

void Labeller::lay_out(std::span<const LabelTask> tasks, Batch& batch) {
  batch.leases.clear();
  batch.tasks.clear();
  batch.most_tiles = {};
  batch.by_level = std::ranges::any_of(tasks, &LabelRule::by_level, &LabelTask::rule);
  batch.measures_shapes = std::ranges::any_of(tasks, &LabelRule::measures_shape, &LabelTask::rule);

  std::vector<Luma> sources;
  for (const LabelTask& task : tasks) sources.insert(sources.end(), {task.levels, task.picture});
  const auto [planes, copies] = pack_luma(workspace_, sources);
  batch.keep(copies);

  BlockPool& memory = workspace_.memory();
  const auto share = static_cast<std::uint32_t>(room_for(tasks.size()) / tasks.size());
  std::size_t all_tiles = 0;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Plane& levels = planes[2 * i];
    const Size tiles{ceil_div(levels.width, kTileWidth), ceil_div(levels.height, kTileRows)};
    batch.tasks.push_back({.levels = levels,
                           .picture = planes[2 * i + 1],
                           .rule = tasks[i].rule,
                           .first_tile = static_cast<std::uint32_t>(all_tiles),
                           .tiles = tiles,
                           .room = std::min(share, tasks[i].rule.max_regions),
                           .first_sum = static_cast<std::uint32_t>(i * share)});
    all_tiles += tiles.area();
    batch.most_tiles = {std::max(batch.most_tiles.width, tiles.width),
                        std::max(batch.most_tiles.height, tiles.height)};
  }
  batch.forest = {
      .tasks = batch.keep(workspace_.upload<PlacedTask>(batch.tasks)),
      .words = batch.keep(memory.lease<Runs>(all_tiles * kTileWords)),
      .pieces_of_runs = batch.keep(memory.lease<std::uint16_t>(all_tiles * kTilePixels)),
      .pieces = batch.keep(memory.lease<std::uint32_t>(all_tiles * kTileRows)),
      .kept = batch.keep(memory.lease<std::uint32_t>(all_tiles * kTileRows)),
      .kept_in_band = batch.keep(memory.lease<std::uint32_t>(all_tiles)),
      .parents = batch.keep(memory.lease<Piece>(all_tiles * kTilePixels)),
      .values = batch.keep(memory.lease<std::uint32_t>(all_tiles * kTilePixels)),
      .measured = batch.lease_sums(memory, tasks.size())};
}

SumTables Labeller::measure_crowded(Batch& batch) {
  std::vector<PlacedTask> tasks = batch.tasks;
  std::uint32_t measured = 0;
  std::uint32_t unlisted = 0;
  for (PlacedTask& task : tasks) {
    // Those that are done are left alone if they have no room now.
    task.room = task.has_room() ? 0 : std::numeric_limits<std::uint32_t>::max();
    if (task.room == 0) continue;
    task.first_sum = std::exchange(measured, measured + Shares(task).measured());
    task.first_unlisted = std::exchange(unlisted, unlisted + Shares(task).unlisted);
  }
  const std::size_t room = room_for(unlisted);
  const Lease<std::uint32_t> lists = workspace_.memory().lease<std::uint32_t>(4 * room);
  batch.forest.measured = batch.lease_sums(workspace_.memory(), measured);
  batch.forest.unlisted = {lists.get(), lists.get() + room};

  workspace_.upload_to(batch.forest.tasks, std::as_bytes(std::span(tasks)));
  workspace_.launch(number_roots, batch.over_tiles(), batch.forest);
  for (const PlacedTask& task : tasks) {
    if (Shares(task).chosen == 0) continue;
    std::uint32_t* const own = lists.get() + task.first_unlisted;
    choose_largest(batch.forest, task, {own, own + room}, {own + 2 * room, own + 3 * room});
  }
  workspace_.launch(measuring_kernel(batch.by_level), batch.over_tiles(), batch.forest);
  if (batch.measures_shapes) workspace_.launch(shape_kernel(), batch.over_tiles(), batch.forest);

  const auto [sums, shapes] = batch.forest.measured;
  const SumTables copy = batch.lease_sums(workspace_.pinned_memory(), measured);
  workspace_.download_to(copy.sums, std::as_bytes(std::span(sums, measured)));
  if (batch.measures_shapes) {
    workspace_.download_to(copy.shapes, std::as_bytes(std::span(shapes, measured)));
  }
  return copy;
}

void Labeller::choose_largest(const Forest& forest, const PlacedTask& task, Unlisted own,
                              Unlisted spare) {
  const Shares shares(task);
  const Unlisted by_area =
      sort_by_area(workspace_, own, spare, shares.unlisted, task.found.largest_area);
  Executor(workspace_)
      .for_each({static_cast<int>(shares.chosen), 1},
                ChooseLargest{forest, by_area, task.first_sum + shares.listed});
}

}  // namespace

template <>
std::unique_ptr<LabelOperator> create_operator(Workspace& workspace) {
  return std::make_unique<Labeller>(workspace);
}

}  // namespace cudafilters::cuda
