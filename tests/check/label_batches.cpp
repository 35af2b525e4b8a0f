// The labelling operation on pictures of different sizes in one call, against a flood fill.
#include <algorithm>
#include <cstring>
#include <memory>
#include <random>
#include <utility>

#include "core/label/operator.hpp"
#include "core/util/error.hpp"
#include "tests/check/bench.hpp"
#include "tests/check/suites.hpp"
#include "tests/support/data.hpp"

namespace cudafilters::test {
namespace {

struct Case {
  GrayImage image;
  LabelRule rule;

  /// Above 1 the picture has 16 bits, and its levels and the threshold are multiplied by this.
  int gain = 1;
};

struct Outcome {
  std::uint32_t count = 0;
  std::vector<RegionSums> measured;
  std::vector<std::uint32_t> labels;
  std::vector<ShapeSums> shapes;

  bool operator==(const Outcome&) const = default;
};

/// The pixels of the region that starts at `first`, which it marks as seen.
std::vector<int> flood(const Case& given, int first, std::vector<bool>& seen) {
  const auto& [size, levels] = given.image;
  const auto alike = [&](int pixel) {
    return given.rule.by_level ? levels[pixel] == levels[first]
                               : std::cmp_greater_equal(levels[pixel], given.rule.threshold);
  };
  std::vector<int> pixels{first};
  seen[first] = true;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    for (int neighbour = 0; neighbour < 9; ++neighbour) {
      const int x = pixels[i] % size.width + neighbour % 3 - 1;
      const int y = pixels[i] / size.width + neighbour / 3 - 1;
      const int pixel = y * size.width + x;
      if (x < 0 || y < 0 || x == size.width || y == size.height) continue;
      if ((neighbour % 2 == 0 && !given.rule.diagonal) || seen[pixel] || !alike(pixel)) continue;
      seen[pixel] = true;
      pixels.push_back(pixel);
    }
  }
  return pixels;
}

RegionSums sums_of(const GrayImage& image, const std::vector<int>& pixels) {
  RegionSums sums;
  for (const int pixel : pixels) {
    const int x = pixel % image.size.width;
    const int y = pixel / image.size.width;
    sums = {0,
            sums.area + 1,
            sums.x + x,
            sums.y + y,
            sums.luma + image.levels[pixel],
            std::min(sums.left, x),
            std::min(sums.top, y),
            std::max(sums.right, x),
            std::max(sums.bottom, y)};
  }
  return sums;
}

/// For each label, with 0 for the background.
std::vector<ShapeSums> shapes_of(const Case& given, const Outcome& found) {
  const auto [width, height] = given.image.size;
  std::vector<ShapeSums> shapes(found.count + 1);
  for (int pixel = 0; pixel < width * height; ++pixel) {
    const std::int64_t x = pixel % width;
    const std::int64_t y = pixel / width;
    const auto pairs = [&](int right, int up) {
      const bool exists = x + right >= 0 && x + right < width && y >= up;
      return exists && found.labels[pixel + right - up * width] == found.labels[pixel] ? 1U : 0U;
    };
    const int luma = given.image.levels[pixel] * given.gain;
    ShapeSums& sums = shapes[found.labels[pixel]];
    sums = {sums.xx + x * x,
            sums.xy + x * y,
            sums.yy + y * y,
            sums.straight_pairs + pairs(-1, 0) + pairs(0, 1),
            sums.diagonal_pairs + pairs(-1, 1) + pairs(1, 1),
            std::min(sums.least_luma, luma),
            std::max(sums.most_luma, luma)};
  }
  return shapes;
}

Outcome by_flood_fill(const Case& given) {
  const auto& [image, rule, gain] = given;
  Outcome result;
  result.labels.resize(image.levels.size());
  std::vector<bool> seen(image.levels.size());
  for (int first = 0; first < std::ssize(image.levels); ++first) {
    if (seen[first] || std::cmp_less(image.levels[first], rule.threshold)) continue;
    const std::vector<int> pixels = flood(given, first, seen);
    RegionSums sums = sums_of(image, pixels);
    const bool on_border = sums.left == 0 || sums.top == 0 || sums.right == image.size.width - 1 ||
                           sums.bottom == image.size.height - 1;
    if (sums.area < rule.min_area || sums.area > rule.max_area) continue;
    if (rule.exclude_border && on_border) continue;
    sums.luma *= gain;
    sums.label = ++result.count;
    result.measured.push_back(sums);
    for (const int pixel : pixels) result.labels[pixel] = sums.label;
  }
  if (result.count > rule.max_regions) {
    std::ranges::stable_sort(result.measured.begin() + rule.max_regions, result.measured.end(),
                             std::greater(), &RegionSums::area);
    result.measured.resize(std::min(result.count, rule.max_regions + rule.max_boxes));
  }
  if (rule.measures_shape) {
    const std::vector<ShapeSums> shapes = shapes_of(given, result);
    for (const RegionSums& region : result.measured) result.shapes.push_back(shapes[region.label]);
  }
  return result;
}

/// Labels batch after batch with one state.
class Labeller {
 public:
  std::vector<Outcome> label(const std::vector<Case>& cases) {
    std::vector<LabelTask> tasks;
    for (const auto& [image, rule, gain] : cases) {
      const Plane plane = bench_.new_plane(image.size, gain > 1 ? kUint16Sample : kUint8Sample);
      for (int i = 0; i < std::ssize(image.levels); ++i) {
        plane.set_level(i % plane.width, i / plane.width, 0, image.levels[i] * gain);
      }
      tasks.push_back({Luma(plane), Luma(plane), rule});
      tasks.back().rule.threshold *= gain;
    }
    auto& labeller = bench_.get<LabelOperator>();
    const std::vector<RegionCount> counts = labeller.find(tasks, *state_).get();
    std::vector<Outcome> outcomes;
    for (const auto& [count, measured, shapes] : labeller.measure(counts, *state_).get()) {
      // The CPU writes into downstream's RGBA frames, which may start at any byte.
      const Plane plane = bench_.new_plane(cases[outcomes.size()].image.size, kUint32Sample, 1,
                                           tested_backend() == "cpu" ? 1 : 0);
      labeller.paint_labels(*state_, outcomes.size(), plane);
      bench_.finish();
      std::vector<std::uint32_t> labels(plane.size().area());
      std::memcpy(labels.data(), plane.data, plane.bytes());
      outcomes.push_back({count,
                          {measured.begin(), measured.end()},
                          std::move(labels),
                          {shapes.begin(), shapes.end()}});
    }
    return outcomes;
  }

 private:
  Bench bench_;
  std::unique_ptr<LabelState> state_ = bench_.get<LabelOperator>().create_state();
};

/// Sizes lie round those of words and tiles. Some pixels repeat a neighbour, which makes blobs.
Case random_case(std::mt19937& random) {
  const auto pick = [&](std::initializer_list<std::uint32_t> choices) {
    return std::data(choices)[random() % choices.size()];
  };
  const Size size{static_cast<int>(pick({1, 2, 31, 32, 33, 63, 64, 65, 255, 256, 257, 600})),
                  static_cast<int>(pick({1, 2, 31, 32, 33, 65, 128, 129, 300}))};
  const std::uint32_t shades = pick({2, 3, 256});
  const std::uint32_t repeats = pick({0, 0, 60, 97});
  std::vector<std::uint8_t> levels(size.area());
  for (int i = 0; i < std::ssize(levels); ++i) {
    const int neighbour = i - (random() % 2 == 0 ? 1 : size.width);
    levels[i] = neighbour >= 0 && random() % 100 < repeats ? levels[neighbour]
                                                           : random() % shades * 255 / (shades - 1);
  }
  const bool by_level = pick({0, 1}) == 1;
  return {{size, levels},
          {.threshold = by_level ? 0 : static_cast<int>(pick({40, 100, 128, 200})),
           .by_level = by_level,
           .diagonal = pick({0, 1}) == 1,
           .min_area = pick({0, 0, 2, 30}),
           .max_area = pick({30, 1000, 1 << 30, 1 << 30}),
           .exclude_border = pick({0, 0, 1}) == 1,
           .max_regions = pick({0, 7, 1000, 1 << 30}),
           .max_boxes = pick({0, 1, 256}),
           .measures_shape = pick({0, 1}) == 1},
          static_cast<int>(pick({1, 1, 2, 256, 257}))};
}

TEST(mixed_batches_equal_a_flood_fill) {
  std::mt19937 random(instance);
  Labeller labeller;
  for (const int count : {1, 9, 3}) {
    std::vector<Case> cases(count);
    std::ranges::generate(cases, [&] { return random_case(random); });
    const std::vector<Outcome> outcomes = labeller.label(cases);
    for (int i = 0; i < count; ++i) {
      expect(outcomes.at(i) == by_flood_fill(cases[i]), concat("picture ", i, " of ", count));
    }
  }
}

// The counts are SciPy's.
TEST(four_real_images_make_one_batch) {
  const bool by_level = instance < 2;
  const LabelRule rule{
      .threshold = by_level ? 0 : 128, .by_level = by_level, .diagonal = instance % 2 == 1};
  const std::array<std::array<std::uint32_t, 4>, 4> counts{{{585, 2864, 1587, 4481},
                                                            {407, 1202, 1436, 3732},
                                                            {269, 514, 1163, 95},
                                                            {178, 94, 1068, 90}}};
  std::vector<Case> cases;
  for (const char* name :
       {"CT_skull_512x512", "PCB2_1024x683", "PCB_1280x720", "PCB_METAL_509x335"}) {
    cases.push_back({read_data_image(concat("nvidia/labels/", name, ".png")), rule});
  }
  const std::vector<Outcome> outcomes = Labeller().label(cases);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    expect(outcomes.at(i).count == counts.at(instance)[i] && outcomes[i] == by_flood_fill(cases[i]),
           concat("image ", i));
  }
}

}  // namespace

void add_label_batch_tests(TCase* tests) {
  tcase_add_loop_test(tests, mixed_batches_equal_a_flood_fill, 0, 40);
}

void add_real_batch_tests(TCase* tests) {
  tcase_add_loop_test(tests, four_real_images_make_one_batch, 0, 4);
}

}  // namespace cudafilters::test
