gst_version = '>= 1.22'
gst_dep = dependency('gstreamer-1.0', version: gst_version, include_type: 'system')
gst_video_dep = dependency('gstreamer-video-1.0', version: gst_version, include_type: 'system')
gst_tag_dep = dependency('gstreamer-tag-1.0', version: gst_version, include_type: 'system')
gst_cuda_dep = dependency(
  'gstreamer-cuda-1.0',
  version: '>= 1.24',
  include_type: 'system',
  required: get_option('cuda-memory').require(have_cuda, error_message: 'it needs the cuda feature'),
)
gst_analytics_dep = dependency(
  'gstreamer-analytics-1.0',
  version: '>= 1.24',
  include_type: 'system',
  required: get_option('analytics'),
)

gst_deps = [gst_dep, gst_video_dep, gst_tag_dep, gst_analytics_dep]
if gst_cuda_dep.found()
  gst_deps += declare_dependency(
    compile_args: '-DGST_USE_UNSTABLE_API',
    dependencies: [gst_cuda_dep, cudart_dep.partial_dependency(compile_args: true, includes: true)],
  )
endif

# Static as well, so that tests can reach its parts.
elements_lib = static_library(
  'cudafilters-gst',
  'base/backend_choice.cpp',
  'base/box_selection.cpp',
  'base/callbacks.cpp',
  'base/failure_watch.cpp',
  'base/filter.cpp',
  'base/filter_type.cpp',
  'base/luma_filter.cpp',
  'base/mask_combiner.cpp',
  'base/properties.cpp',
  'base/refusals.cpp',
  'base/resampling_properties.cpp',
  'base/shared_properties.cpp',
  'elements/compare/background.cpp',
  'elements/compare/compare.cpp',
  'elements/compare/exif.cpp',
  'elements/compare/image_file.cpp',
  'elements/compare/reference_frame.cpp',
  'elements/compare/settings.cpp',
  'elements/convolve/convolve.cpp',
  'elements/dct/dct.cpp',
  'elements/gauss/box_chooser.cpp',
  'elements/gauss/gauss.cpp',
  'elements/gauss/privacy_blur.cpp',
  'elements/gauss/settings.cpp',
  'elements/integral/integral.cpp',
  'elements/interp/deadline.cpp',
  'elements/interp/frame_pair.cpp',
  'elements/interp/interp.cpp',
  'elements/interp/retimer.cpp',
  'elements/label/label.cpp',
  'elements/label/settings.cpp',
  'elements/morph/morph.cpp',
  'elements/resize/color_fixation.cpp',
  'elements/resize/crop.cpp',
  'elements/resize/plane_mover.cpp',
  'elements/resize/resize.cpp',
  'elements/resize/round_trip.cpp',
  'elements/resize/scaler.cpp',
  'elements/resize/scaler_caps.cpp',
  'elements/resize/settings.cpp',
  'elements/resize/size_fixation.cpp',
  'elements/tensor/batch_chooser.cpp',
  'elements/tensor/detector.cpp',
  'elements/tensor/settings.cpp',
  'elements/tensor/tensor.cpp',
  'elements/tensor/tensor_caps.cpp',
  'elements/track/report.cpp',
  'elements/track/track.cpp',
  'memory/allocation.cpp',
  'memory/allocator.cpp',
  'memory/attached_plane.cpp',
  'memory/cpu_engine.cpp',
  gst_cuda_dep.found() ? 'memory/cuda_link.cpp' : 'memory/cuda_link_disabled.cpp',
  'memory/foreign_read.cpp',
  'memory/frame.cpp',
  'memory/gpu_engine.cpp',
  'memory/host_allocator.cpp',
  'memory/job.cpp',
  'memory/pool.cpp',
  gst_analytics_dep.found() ? ['meta/analytics.cpp', 'meta/analytics_entry.cpp'] : 'meta/analytics_disabled.cpp',
  'meta/box_types.cpp',
  'meta/carry.cpp',
  'meta/change.cpp',
  'meta/detection.cpp',
  'meta/findings.cpp',
  'meta/geometry.cpp',
  'meta/results.cpp',
  'meta/roi.cpp',
  'meta/search.cpp',
  'meta/source.cpp',
  'meta/tally.cpp',
  'meta/tensors.cpp',
  'meta/tracks.cpp',
  'meta/wanted_types.cpp',
  'plugin/plugin.cpp',
  'plugin/reader.cpp',
  'util/caps.cpp',
  'util/color_space.cpp',
  'util/colorimetry.cpp',
  'util/direction.cpp',
  'util/errors.cpp',
  'util/video_format.cpp',
  cpp_pch: '../tools/pch/gstreamer.hpp',
  cpp_args: ['-DPACKAGE="@0@"'.format(meson.project_name()), '-DVERSION="@0@"'.format(meson.project_version())],
  dependencies: [cpu_dep, cuda_dep, gst_deps],
  gnu_symbol_visibility: 'inlineshidden',
)
elements_dep = declare_dependency(link_with: elements_lib, dependencies: [cpu_dep, cuda_dep, gst_deps])

plugin = shared_library(
  'gstcudafilters',
  link_whole: elements_lib,
  # The static CUDA runtime stays private, whatever other copy the process has.
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'plugin/plugin.map',
  link_depends: 'plugin/plugin.map',
  link_language: 'cpp',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)
plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir}, method: 'prepend')
