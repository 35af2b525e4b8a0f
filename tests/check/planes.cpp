// Planes as inputs: how they follow the picture, and the filters and statistics of floats.
#include <array>
#include <cmath>
#include <functional>
#include <limits>

#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/results.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

constexpr Size kSize{38, 22};

Video gray() { return {"GRAY8", kSize.width, kSize.height}; }

template <class Value>
std::vector<Value> filled(const std::function<Value(int x, int y)>& value_at) {
  std::vector<Value> values;
  values.reserve(kSize.area());
  for (int i = 0; i < kSize.width * kSize.height; ++i) {
    values.push_back(value_at(i % kSize.width, i / kSize.width));
  }
  return values;
}

template <class Value>
Output run(const std::string& element, const std::string& output, const char* name,
           const std::string& kind, const std::vector<Value>& values, const Video& video = gray()) {
  Fixture fixture(on_backend(element), "video/x-raw" + output);
  fixture.set_input(video.caps());
  BufferPtr frame = make_frame(video, 0);
  attach_values(frame.get(), name, kind, kSize, std::as_bytes(std::span(values)));
  fixture.push(std::move(frame));
  return std::move(fixture.take_outputs().at(0));
}

/// A plane that holds the picture's own levels must do so afterwards.
template <class Value, std::size_t Channels>
void expect_to_follow(const std::string& element, const std::string& output, const char* type,
                      const Video& video) {
  using Pixel = std::array<Value, Channels>;
  const auto pixel_of = [](int level) {
    Pixel pixel{};
    for (std::size_t i = 0; i < Channels; ++i) pixel[i] = static_cast<Value>(level * (i + 1) % 256);
    return pixel;
  };
  const Samples before = samples_of(make_frame(video, 0).get(), video.info());
  const Output result = run(
      element, output, "mine", concat("type=", type, ",channels=", Channels),
      filled<Pixel>([&](int x, int y) { return pixel_of(before[y * kSize.width + x]); }), video);
  const GstStructure* plane = plane_of(result, "mine");
  const std::string name = concat(element, output, " ", type);
  expect(has_fields(plane, concat("type=", type, ",width=", result.info.width,
                                  ",height=", result.info.height)),
         name);
  const Cells<Value> cells(plane);
  const Samples after = result.samples();
  bool same = true;
  for (int i = 0; i < std::ssize(after) * int{Channels}; ++i) {
    const int row = result.info.width * int{Channels};
    same = same && cells.at(i % row, i / row) == pixel_of(after[i / Channels])[i % Channels];
  }
  expect(same, name);
}

TEST(planes_of_any_type_move_with_the_picture) {
  for (const auto& [properties, output] :
       {std::pair{"video-direction=90r", ""},
        {"video-direction=ur-ll crop=<3,1,21,14>", ""},
        {"video-direction=180 method=nearest fit=letterbox", ",width=53,height=53"},
        {"video-direction=90l method=decimate fit=stretch", ",width=9,height=17"}}) {
    const std::string element = concat("cudaresize ", properties);
    expect_to_follow<guint8, 3>(element, output, "uint8", gray());
    expect_to_follow<gint16, 1>(element, output, "int16", gray());
    expect_to_follow<guint64, 2>(element, output, "uint64", gray());
    expect_to_follow<float, 3>(element, output, "float32", gray());
  }
  expect_to_follow<guint32, 1>("cudaresize video-direction=vert method=nearest",
                               ",width=20,height=30", "uint32",
                               {"GRAY8", kSize.width, kSize.height, "interleaved"});
}

TEST(other_methods_resample_floats_and_drop_the_rest) {
  const char* half = ",width=19,height=11";
  const auto ramp = filled<float>(
      [](int x, int y) { return 1e6F * static_cast<float>(x) - static_cast<float>(y) * 3e5F; });
  const Cells<float> means(plane_of(
      run("cudaresize method=area", half, "mine", "type=float32,channels=1", ramp), "mine"));
  expect(means.at(3, 2) == 6.5e6F - 4.5F * 3e5F);
  expect(plane_of(run("cudaresize", half, "mine", "type=uint32,channels=1", ramp), "mine") ==
         nullptr);
}

TEST(flow_vectors_turn_and_scale) {
  using Vector = std::array<float, 2>;
  const auto flow = filled<Vector>([](int /*x*/, int /*y*/) { return Vector{4, 1}; });
  const auto becomes = [&](const char* properties, const char* output, Vector expected) {
    const Output result = run(concat("cudaresize ", properties), output, "flow-forward",
                              "type=float32,channels=2", flow);
    const Cells<float> cells(plane_of(result, "flow-forward"));
    expect(std::hypot(cells.at(4, 3) - expected[0], cells.at(5, 3) - expected[1]) < 1e-5,
           properties);
  };
  becomes("video-direction=90r", "", {-1, 4});
  becomes("video-direction=horiz", "", {-4, 1});
  becomes("fit=stretch", ",width=19,height=66", {2, 3});
  becomes("video-direction=90l fit=stretch method=nearest", ",width=44,height=19", {2, -2});
}

float wave(int x, int y) { return 5000 + 300 * std::sin(0.7F * static_cast<float>(x * y + x)); }

TEST(a_plane_of_floats_is_filtered_and_the_picture_stays) {
  const Output result = run(
      "cudaconvolve source-plane=mine kernel-x=<-1,0,1> kernel-y=<1,3> multiplier=0.5 offset=-7",
      "", "mine", "type=float32,channels=1", filled<float>(wave));
  expect(result.samples() == samples_of(make_frame(gray(), 0).get(), gray().info()));
  const Cells<float> cells(plane_of(result, "mine"));
  double worst = 0;
  for (int i = 0; i < kSize.width * kSize.height; ++i) {
    const int x = i % kSize.width;
    const auto slope = [&](int y) {
      return 1.0 * wave(std::min(x + 1, kSize.width - 1), y) - wave(std::max(x - 1, 0), y);
    };
    const int y = i / kSize.width;
    worst = std::max(
        worst, std::abs(cells.at(x, y) - (0.5 * (slope(std::max(y - 1, 0)) + 3 * slope(y)) - 7)));
  }
  expect(worst < 0.01, concat(worst));
}

/// The count, the sum and the sum of squares, without the one value that is not a number.
std::array<double, 3> totals_in(Rect window) {
  window = intersection(window, whole(kSize));
  std::array<double, 3> totals{};
  for (int y = window.y; y < window.y + window.height; ++y) {
    for (int x = window.x; x < window.x + window.width; ++x) {
      const double value = x == 9 && y == 4 ? 0 : wave(x, y);
      totals = {totals[0] + 1, totals[1] + value, totals[2] + value * value};
    }
  }
  return totals;
}

TEST(floats_get_tables_and_local_statistics) {
  std::vector<float> values = filled<float>(wave);
  values[4 * kSize.width + 9] = std::numeric_limits<float>::quiet_NaN();
  const auto measured = [&](const char* properties) {
    return run(concat("cudaintegral source-plane=mine ", properties), "", "mine",
               "type=float32,channels=1", values);
  };
  const Output tables = measured("mode=tables");
  expect(has_fields(plane_of(tables, "sqsum"), "type=float64,width=39,height=23"));
  const Cells<double> sums(plane_of(tables, "sum"));
  const Cells<double> squares(plane_of(tables, "sqsum"));
  const Cells<float> means(plane_of(measured("window=5 window-height=7"), "mean"));
  const Cells<float> deviations(
      plane_of(measured("mode=stddev window=5 window-height=7"), "stddev"));
  const Samples mask = measured("mode=threshold window=5 window-height=7").samples();

  const auto is_near = [](double actual, double expected, double share) {
    return std::abs(actual - expected) <= share * expected;
  };
  bool right = true;
  for (int i = 0; i < kSize.width * kSize.height; ++i) {
    const int x = i % kSize.width;
    const int y = i / kSize.width;
    const std::array before = totals_in({0, 0, x + 1, y});
    const auto [count, sum, square] = totals_in({x - 2, y - 3, 5, 7});
    const double mean = sum / count;
    right = right && is_near(sums.at(x + 1, y), before[1], 1e-13) &&
            is_near(squares.at(x + 1, y), before[2], 1e-13) &&
            is_near(means.at(x, y), mean, 1e-7) &&
            is_near(deviations.at(x, y), std::sqrt(square / count - mean * mean), 1e-6) &&
            (mask[i] == 255) == (values[i] > mean);
  }
  expect(right);
}

TEST(a_source_plane_that_is_missing_or_holds_no_floats_is_an_error) {
  for (const char* element : {"cudaconvolve", "cudaintegral"}) {
    for (const auto& [name, complaint] :
         {std::pair{"other", "carries no plane"}, {"mine", "type float32"}}) {
      const Fixture fixture(on_backend(concat(element, " source-plane=mine")));
      fixture.set_input(gray().caps());
      BufferPtr frame = make_frame(gray(), 0);
      const std::vector<guint32> values(kSize.area());
      attach_values(frame.get(), name, "type=uint32,channels=1", kSize,
                    std::as_bytes(std::span(values)));
      expect(fixture.offer(std::move(frame)) == GST_FLOW_ERROR && fixture.reports(complaint),
             element);
    }
  }
}

}  // namespace

void add_plane_tests(TCase* tests) {
  tcase_add_test(tests, planes_of_any_type_move_with_the_picture);
  tcase_add_test(tests, other_methods_resample_floats_and_drop_the_rest);
  tcase_add_test(tests, flow_vectors_turn_and_scale);
  tcase_add_test(tests, a_plane_of_floats_is_filtered_and_the_picture_stays);
  tcase_add_test(tests, floats_get_tables_and_local_statistics);
  tcase_add_test(tests, a_source_plane_that_is_missing_or_holds_no_floats_is_an_error);
}

}  // namespace cudafilters::test
