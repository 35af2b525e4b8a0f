#include "gst/elements/tensor/tensor.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>
#include <vector>

#include "core/tensor/operator.hpp"
#include "core/util/error.hpp"
#include "core/util/memo.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/elements/tensor/batch_chooser.hpp"
#include "gst/elements/tensor/detector.hpp"
#include "gst/elements/tensor/tensor_caps.hpp"
#include "gst/meta/carry.hpp"
#include "gst/util/direction.hpp"

namespace cudafilters {
namespace {

constexpr std::size_t kMostBatchBytes = std::size_t{2} << 30;

class Tensor final : public FrameFilter, public Configured<TensorSettings> {
 public:
  using FrameFilter::FrameFilter;

  static constexpr ElementInfo kInfo{
      .name = "cudatensor",
      .type_name = "GstCudaFiltersTensor",
      .long_name = "CUDA tensor maker",
      .classification = "Filter/Converter/Video",
      .description = "Makes a neural network's input from a frame, or from each of its boxes",
      .takes = any_format,
      .interlacing = Interlacing::Refused,
      .drops_late_frames = false,
      .data_caps = kTensorCaps,
      .install_signals = install_detect_signal};

  static Properties<Settings> properties() { return tensor_properties(); }

  [[nodiscard]] bool passes_frames_on() const override {
    return settings().output == TensorOutput::Passthrough;
  }

  [[nodiscard]] bool uses_boxes() const override { return settings().region == Area::Meta; }

  [[nodiscard]] CapsPtr add_formats(GstPadDirection direction, CapsPtr caps) const override {
    return passes_frames_on() ? without_tensor_caps(caps) : across_tensor_caps(direction, caps);
  }

  // Into CUDA memory it would have to be copied.
  [[nodiscard]] CapsPtr choose_formats(const GstCaps* from, CapsPtr candidates) const override {
    if (names_cuda_memory(gst_caps_get_features(from, 0))) return candidates;
    const CapsPtr system(gst_caps_new_empty_simple("video/x-raw"));
    CapsPtr uncopied(
        gst_caps_intersect_full(candidates.get(), system.get(), GST_CAPS_INTERSECT_FIRST));
    return narrowed(std::move(candidates), std::move(uncopied));
  }

  CapsPtr fixate_data_caps(const GstCaps* from, const GstCaps* candidates) override {
    now_ = settings();
    if (now_.output != TensorOutput::Tensor) return nullptr;
    const Announced batch{now_.shape_for(VideoFormat(from)), now_.most_items()};
    CapsPtr caps = fixed_tensor_caps(transform()->srcpad, candidates, batch.shape, batch.items);
    announced_ = batch;
    return caps;
  }

  bool needs_new_caps(GstBuffer* /*buffer*/) override {
    now_ = settings();
    return announced_ && announced_ != Announced{now_.shape_for(input()), now_.most_items()};
  }

  void start() override {
    chooser_ = {};
    announced_.reset();
    direction_ = {};
  }

  EventPtr pass_downstream(EventPtr event) override {
    return direction_.follow(std::move(event), GST_VIDEO_ORIENTATION_IDENTITY);
  }

 private:
  /// What the output's caps say.
  struct Announced {
    TensorShape shape;
    int items;

    bool operator==(const Announced&) const = default;
  };

  BufferPtr process(Frame frame) override {
    if (now_.tensor_name.empty()) {
      throw Error(Error::Kind::Settings, "The tensor-name is empty. Give the tensor a name.");
    }
    // A detector would miss what lies on its side, and still vouch for the frame.
    if (direction_.is_tagged_as_rotated()) {
      throw Error(Error::Kind::Input,
                  "The video is tagged as rotated or mirrored, and a network would not see it "
                  "upright. Put a cudaresize video-direction=auto before this element.");
    }
    const TensorPlan& plan = plan_(now_.params_for(input()));
    const TensorBatch batch = chooser_.choose(frame, now_, plan.shape, element());
    const BufferPtr values = fill(frame, plan, batch);
    const char* name = now_.tensor_name.c_str();

    BufferPtr result = now_.output == TensorOutput::Tensor
                           ? bare_output(frame, values.get())
                           : make_writable(pass_on(std::move(frame)));
    attach_tensor(result.get(), name, batch, values.get());
    if (batch.rows.empty() || !has_detector(element())) return result;
    return with_detections(element(), std::move(result), input().size(), name, batch);
  }

  BufferPtr fill(Frame& frame, const TensorPlan& plan, const TensorBatch& batch) {
    std::vector<TensorItem> items;
    items.reserve(batch.rows.size());
    for (const TensorRow& row : batch.rows) {
      items.push_back(plan_item(plan, {row.source, {}, row.area}));
    }
    // Static caps promise a full batch.
    if (now_.output == TensorOutput::Tensor) items.resize(now_.most_items());

    const std::size_t bytes = items.size() * plan.shape.bytes();
    if (bytes > kMostBatchBytes) {
      throw Error(Error::Kind::Settings, "A batch of ", items.size(), " would have ", bytes,
                  " bytes, and 2 GiB is the most. Lower width, height or max-boxes.");
    }
    // Memory is reused by its size, so batches come in few sizes. An empty one has some too, which
    // tells the application its device.
    const std::size_t room = std::min<std::size_t>(std::bit_ceil(items.size()), now_.most_items());
    BufferPtr values;
    Job job(engine(), element());
    std::byte* const target = job.write_new(values, room * plan.shape.bytes());
    if (!items.empty()) job.get<TensorOperator>().fill(job.read(frame), target, plan, items);
    job.finish();
    gst_buffer_set_size(values.get(), static_cast<gssize>(bytes));
    return values;
  }

  BufferPtr bare_output(const Frame& frame, GstBuffer* values) const {
    if (has_detector(element())) {
      throw Error(Error::Kind::Settings,
                  "A detector's boxes need a frame to go with. Set output=passthrough.");
    }
    BufferPtr result(gst_buffer_copy(values));
    carry_untagged_metadata(frame.buffer.get(), result.get());
    return result;
  }

  Settings now_;  ///< Those of the current frame, and of the caps that it goes out under.
  std::optional<Announced> announced_;
  Memo<plan_tensor> plan_;
  BatchChooser chooser_;
  Direction direction_;
};

}  // namespace

bool register_tensor(GstPlugin* plugin) { return register_filter<Tensor>(plugin); }

}  // namespace cudafilters
