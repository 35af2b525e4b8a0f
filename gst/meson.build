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
  'base/caps.cpp',
  'base/colorimetry.cpp',
  'base/errors.cpp',
  'base/failure_watch.cpp',
  'base/filter.cpp',
  'base/filter_type.cpp',
  'base/luma_filter.cpp',
  'base/properties.cpp',
  'base/size_limit.cpp',
  'base/video_format.cpp',
  'elements/compare.cpp',
  'elements/convolve.cpp',
  'elements/dct.cpp',
  'elements/gauss.cpp',
  'elements/integral.cpp',
  'elements/interp.cpp',
  'elements/label.cpp',
  'elements/resize.cpp',
  'geometry/crop.cpp',
  'geometry/direction.cpp',
  'geometry/round_trip.cpp',
  'geometry/scaler_caps.cpp',
  'geometry/size_fixation.cpp',
  'interp/deadline.cpp',
  'interp/frame_pair.cpp',
  'interp/retimer.cpp',
  'memory/allocation.cpp',
  'memory/allocator.cpp',
  'memory/cpu_engine.cpp',
  gst_cuda_dep.found() ? 'memory/cuda_link.cpp' : 'memory/cuda_link_disabled.cpp',
  'memory/frame.cpp',
  'memory/gpu_engine.cpp',
  'memory/host_allocator.cpp',
  'memory/pool.cpp',
  gst_analytics_dep.found() ? ['meta/analytics.cpp', 'meta/analytics_entry.cpp'] : 'meta/analytics_disabled.cpp',
  'meta/box_types.cpp',
  'meta/carry.cpp',
  'meta/change.cpp',
  'meta/detection.cpp',
  'meta/findings.cpp',
  'meta/geometry.cpp',
  'meta/results.cpp',
  'meta/search.cpp',
  'meta/source.cpp',
  'meta/tally.cpp',
  'plugin.cpp',
  'privacy/box_chooser.cpp',
  'privacy/wanted_types.cpp',
  'reference/exif.cpp',
  'reference/image_file.cpp',
  'reference/reference_frame.cpp',
  cpp_args: ['-DPACKAGE="@0@"'.format(meson.project_name()), '-DVERSION="@0@"'.format(meson.project_version())],
  dependencies: [cpu_dep, cuda_dep, gst_deps],
  gnu_symbol_visibility: 'inlineshidden',
)
elements_dep = declare_dependency(link_with: elements_lib, dependencies: [cpu_dep, cuda_dep, gst_deps])

plugin = shared_library(
  'gstcudafilters',
  link_whole: elements_lib,
  # The static CUDA runtime stays private, whatever other copy the process has.
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'plugin.map',
  link_depends: 'plugin.map',
  link_language: 'cpp',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)
plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir}, method: 'prepend')
