#include "gst/base/backend_choice.hpp"

#include <utility>

#include "core/util/error.hpp"
#include "gst/memory/allocator.hpp"
#include "gst/util/errors.hpp"

namespace cudafilters {

Properties<BackendSettings> BackendChoice::properties() {
  const Condition<Settings> may_use_gpu{
      "backend=auto or cuda", [](const Settings& now) { return now.backend != BackendKind::Cpu; }};
  const GType kinds =
      enum_type<BackendKind>("GstCudaFiltersBackend",
                             {{BackendKind::Auto, "auto", "CUDA if a GPU is usable, else the CPU"},
                              {BackendKind::Cuda, "cuda", "CUDA"},
                              {BackendKind::Cpu, "cpu", "The CPU"}});
  return {
      {&Settings::backend,
       {"backend", "Backend", "Where the work runs", Changes::UpToReady},
       kinds},
      {&Settings::device_id,
       {"cuda-device-id", "CUDA device", "The GPU to use (-1: any)", Changes::UpToReady},
       {may_use_gpu},
       cuda::kAnyDevice,
       G_MAXINT},
      {&Settings::active,
       {"active-backend", "Active backend", "The backend last started (auto: none yet)",
        Changes::Never},
       kinds},
  };
}

void BackendChoice::start() {
  run_on(choose_device());
  on_cpu_ = !device_;
  change_settings(
      [&](Settings& now) { now.active = device_ ? BackendKind::Cuda : BackendKind::Cpu; });
  g_object_notify(G_OBJECT(element_), "active-backend");
}

void BackendChoice::stop() {
  engine_.reset();
  device_.reset();
  on_cpu_ = false;
  if (link_) link_->forget_context();
}

bool BackendChoice::follow(GstBuffer* buffer) {
  if (!device_) return false;
  std::shared_ptr<Device> home;
  if (const Mirror* mirror = sole_mirror(buffer)) {
    home = mirror->device();
  } else if (link_) {
    home = link_->foreign_device_of(buffer);
  }
  if (!home || home->context() == device_->context()) return false;
  const int wanted = settings().device_id;
  if (wanted != cuda::kAnyDevice && wanted != home->ordinal()) return false;
  run_on(std::move(home));
  return true;
}

bool BackendChoice::allows_cuda_memory() const {
  return link_ && !on_cpu_ && settings().backend != BackendKind::Cpu;
}

void BackendChoice::set_context(GstContext* context) {
  if (link_) link_->set_context(context, settings().device_id);
}

bool BackendChoice::answer_context_query(GstQuery* query) {
  return link_ && link_->answer_context_query(query);
}

std::shared_ptr<Device> BackendChoice::choose_device() {
  const Settings wanted = settings();
  if (wanted.backend == BackendKind::Cpu) return nullptr;
  try {
    const std::shared_ptr<Device> shared =
        link_ ? link_->find_shared_device(wanted.device_id) : nullptr;
    return shared ? shared : cuda::open_device(wanted.device_id);
  } catch (const Error& error) {
    if (wanted.backend == BackendKind::Cuda || wanted.device_id != cuda::kAnyDevice) throw;
    // Memory may be free a moment later, but the pipeline would stay on the CPU for good.
    if (error.kind() == Error::Kind::NoMemory) throw;
    static std::atomic_flag warned;
    if (!warned.test_and_set()) {
      post_warning(element_, GST_RESOURCE_ERROR_NOT_FOUND,
                   concat("Running on the CPU. ", error.what()));
    }
    return nullptr;
  }
}

void BackendChoice::run_on(std::shared_ptr<Device> device) {
  if (device) {
    GST_INFO_OBJECT(element_, "running on GPU %d in context %p", device->ordinal(),
                    device->context());
    if (link_) link_->use(device);
  } else {
    GST_INFO_OBJECT(element_, "running on the CPU");
  }
  engine_ = device ? create_gpu_engine(device, link_.get()) : create_cpu_engine();
  device_ = std::move(device);
}

}  // namespace cudafilters
