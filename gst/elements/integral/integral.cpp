#include "gst/elements/integral/integral.hpp"

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "core/integral/operator.hpp"
#include "core/util/error.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/base/luma_filter.hpp"
#include "gst/base/mask_combiner.hpp"
#include "gst/memory/attached_plane.hpp"
#include "gst/meta/results.hpp"

namespace cudafilters {
namespace {

constexpr double kMaxOffset = 65535;
constexpr double kMaxSauvolaK = 10;

enum class Mode : std::uint8_t { Mean, Stddev, Threshold, Tables };
enum class Method : std::uint8_t { Mean, Sauvola };

int odd_side(const char* name, int side) {
  if (side % 2 == 0) {
    throw Error(Error::Kind::Settings, "The ", name, " is ", side,
                ", which has no centre pixel. Give an odd number, such as ", side + 1, ".");
  }
  return side;
}

struct IntegralSettings {
  Mode mode = Mode::Mean;
  int window = 15;
  int window_height = -1;
  Method method = Method::Mean;
  double offset = 0;
  double sauvola_k = 0.2;
  Combination combine = Combination::Replace;
  LumaOutput output = LumaOutput::Result;
  bool attach_plane = false;
  std::string source_plane;

  [[nodiscard]] Statistic statistic() const {
    if (mode == Mode::Mean) return Statistic::Mean;
    if (mode == Mode::Stddev) return Statistic::Deviation;
    return method == Method::Mean ? Statistic::AboveMean : Statistic::AboveSauvola;
  }

  [[nodiscard]] WindowSettings windows() const {
    const int width = odd_side("window", window);
    const int height = window_height < 0 ? width : odd_side("window-height", window_height);
    return {statistic(), {width, height}, offset, sauvola_k};
  }
};

class Integral final : public LumaFilter, public Configured<IntegralSettings> {
 public:
  using LumaFilter::LumaFilter;

  static constexpr ElementInfo kInfo{
      .name = "cudaintegral",
      .type_name = "GstCudaFiltersIntegral",
      .long_name = "CUDA local statistics",
      .classification = "Filter/Analyzer/Video",
      .description = "Local mean, deviation and threshold over any window, and summed-area tables",
      .takes = any_format,
      .interlacing = Interlacing::Refused,
      .drops_late_frames = false};

  static Properties<Settings> properties() {
    const Condition<Settings> windowed{
        "a mode other than tables", [](const Settings& now) { return now.mode != Mode::Tables; }};
    const Condition<Settings> thresholds{
        "mode=threshold", [](const Settings& now) { return now.mode == Mode::Threshold; }};
    const Condition<Settings> by_mean{
        "method=mean", [](const Settings& now) { return now.method == Method::Mean; }};
    const Condition<Settings> by_sauvola{
        "method=sauvola", [](const Settings& now) { return now.method == Method::Sauvola; }};
    return {
        {&Settings::mode,
         {"mode", "Mode", "What is computed", Changes::WithCaps},
         enum_type<Mode>(
             "GstCudaFiltersIntegralMode",
             {{Mode::Mean, "mean", "The window's mean"},
              {Mode::Stddev, "stddev", "The window's standard deviation"},
              {Mode::Threshold, "threshold", "255 where luma is above the local threshold"},
              {Mode::Tables, "tables", R"(The input, with the planes "sum" and "sqsum")"}})},
        {&Settings::window,
         {"window", "Window", "The side of the centred window, which is odd"},
         {windowed},
         1,
         kMaxWindowSide},
        {&Settings::window_height,
         {"window-height", "Window height", "Overrides window vertically (-1: window)"},
         {windowed},
         -1,
         kMaxWindowSide},
        {&Settings::method,
         {"method", "Method", "The local threshold"},
         {thresholds},
         enum_type<Method>(
             "GstCudaFiltersIntegralMethod",
             {{Method::Mean, "mean", "The mean minus offset"},
              {Method::Sauvola, "sauvola", "Sauvola's, from the mean and the deviation"}})},
        {&Settings::offset,
         {"offset", "Offset", "Levels below the mean"},
         {thresholds, by_mean},
         -kMaxOffset,
         kMaxOffset},
        {&Settings::sauvola_k,
         {"sauvola-k", "Sauvola's k", "How far low contrast lowers the threshold"},
         {thresholds, by_sauvola},
         -kMaxSauvolaK,
         kMaxSauvolaK},
        {&Settings::combine, kCombineInfo, {thresholds}, combination_type()},
        {&Settings::output, kLumaOutputInfo, {windowed}, luma_output_type()},
        {&Settings::attach_plane,
         {"attach-plane", "Attach plane", R"(Attach the unrounded plane "mean" or "stddev")"},
         {windowed}},
        {&Settings::source_plane, kSourcePlaneInfo},
    };
  }

  void start() override { streaming_mode_ = settings().mode; }
  void stop() override { streaming_mode_ = std::nullopt; }

  void with_steady_rules(const std::function<void()>& query) const override {
    const Steady own{this, mode(), steady_};
    steady_ = &own;
    query();
    steady_ = own.outer;
  }

  bool needs_new_caps(GstBuffer* /*buffer*/) override {
    now_ = settings();
    if (streaming_mode_.exchange(now_.mode) == now_.mode) return false;
    if (passes_frames_on()) renew_upstream_allocation();
    return true;
  }

 private:
  /// A query may pass through several of these elements.
  struct Steady {
    const Integral* element;
    Mode mode;
    const Steady* outer;
  };

  [[nodiscard]] Mode mode() const {
    for (const Steady* query = steady_; query != nullptr; query = query->outer) {
      if (query->element == this) return query->mode;
    }
    return streaming_mode_.load().value_or(settings().mode);
  }

  [[nodiscard]] bool shows_result() const override {
    return mode() != Mode::Tables && settings().output == LumaOutput::Result;
  }
  [[nodiscard]] bool makes_mask() const override { return mode() == Mode::Threshold; }

  BufferPtr process(Frame frame) override {
    std::optional<AttachedPlane> floats;
    if (!now_.source_plane.empty()) floats = floats_of(frame, now_.source_plane, 1);
    return now_.mode == Mode::Tables ? attach_tables(std::move(frame), floats)
                                     : measure(std::move(frame), floats);
  }

  BufferPtr measure(Frame frame, std::optional<AttachedPlane>& floats) {
    const WindowSettings windows = now_.windows();
    const char* statistic = now_.mode == Mode::Stddev ? "stddev" : "mean";
    MaskCombiner combiner(frame,
                          now_.mode == Mode::Threshold ? now_.combine : Combination::Replace);
    OwnedPlane unrounded;
    BufferPtr result = show_or_attach(
        std::move(frame), makes_mask() ? kMaskPlane : statistic,
        [&](Job& job, const Picture& picture, const Plane& target) {
          const Luma source(picture);
          if (now_.attach_plane || floats) unrounded = job.write_plane(source.size(), kFloatSample);
          auto& integrator = job.get<IntegralOperator>();
          if (floats) {
            const float half_range = static_cast<float>(source.sample().max_level()) / 2;
            integrator.measure_float_windows(
                {floats->read(job), windows, half_range, target, unrounded.view});
          } else {
            integrator.measure_windows(
                {source, {windows, source.sample(), target.sample}, target, unrounded.view});
          }
          combiner.apply(job, target);
        });
    if (unrounded.values) attach_plane(result.get(), statistic, unrounded);
    return result;
  }

  BufferPtr attach_tables(Frame frame, std::optional<AttachedPlane>& floats) {
    const Tables layout =
        floats ? float_tables_for(input().size())
               : tables_for(input().size(), input().format().sample, input().size().area());
    OwnedPlane sums;
    OwnedPlane squares;
    BufferPtr result = inspect(std::move(frame), [&](Job& job, const Picture& source) {
      sums = job.write_plane(layout.sums);
      squares = job.write_plane(layout.squares);
      if (floats) {
        job.get<IntegralOperator>().integrate_floats(floats->read(job), {sums.view, squares.view});
      } else {
        job.get<IntegralOperator>().integrate(Luma(source), {sums.view, squares.view});
      }
    });
    attach_plane(result.get(), "sum", sums);
    attach_plane(result.get(), "sqsum", squares);
    return result;
  }

  Settings now_;  ///< One reading serves a frame's negotiation and its pixels.

  /// The mode that caps are negotiated for. While streaming it changes only between frames.
  std::atomic<std::optional<Mode>> streaming_mode_;

  static inline thread_local const Steady* steady_ = nullptr;
};

}  // namespace

bool register_integral(GstPlugin* plugin) { return register_filter<Integral>(plugin); }

}  // namespace cudafilters
