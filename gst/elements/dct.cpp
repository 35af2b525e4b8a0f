#include <vector>

#include "core/dct/quantizer.hpp"
#include "core/memo.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/elements/elements.hpp"

namespace cudafilters {
namespace {

struct DctSettings {
  int quality = 75;
  std::vector<double> table;

  bool operator==(const DctSettings&) const = default;
};

DctPlan plan_for(const Format& format, const DctSettings& settings) {
  return plan_dct(format, settings.table.empty() ? jpeg_tables(settings.quality)
                                                 : custom_tables(settings.table));
}

class Dct final : public FrameFilter, public Configured<DctSettings> {
 public:
  using FrameFilter::FrameFilter;

  static constexpr ElementInfo kInfo{.name = "cudadct",
                                     .type_name = "GstCudaFiltersDct",
                                     .long_name = "CUDA DCT quantiser",
                                     .classification = "Filter/Effect/Video",
                                     .description = "Quantises 8x8 DCT blocks as JPEG does",
                                     .interlacing = Interlacing::ByField,
                                     .drops_late_frames = true};

  static Properties<Settings> properties() {
    return {
        {&Settings::quality,
         {"quality", "Quality", "JPEG quality, as libjpeg scales its tables"},
         1,
         100},
        {&Settings::table,
         {"table", "Table",
          "64 steps from 1 to 32767, row by row, for all planes (empty: quality)"}},
    };
  }

 private:
  BufferPtr process(Frame frame) override {
    const DctPlan& plan = plan_(input().format(), settings());
    return render(frame, [&](Job& job, const Picture& source, const Picture& target) {
      for (const Field field : frame.fields()) {
        job.backend().quantize(field_of(source, field), field_of(target, field), plan);
      }
    });
  }

  Memo<plan_for> plan_;
};

}  // namespace

bool register_dct(GstPlugin* plugin) { return register_filter<Dct>(plugin); }

}  // namespace cudafilters
