wanted = get_option('benchmarks').require(
  have_cuda and gst_app_dep.found() and meson.get_compiler('cpp').has_header('format'),
  error_message: 'they need the cuda feature, gstreamer-app and <format>',
)
npp_dep = dependency(
  'cuda',
  modules: ['cudart_static', 'nppc', 'nppicc', 'nppidei', 'nppif', 'nppig', 'nppim', 'nppist', 'nppitc'],
  static: false,
  include_type: 'system',
  required: wanted,
)
if npp_dep.found()
  executable(
    'benchmarks',
    'background_work.cpp',
    'boxes.cpp',
    'conversions.cpp',
    'cpu.cpp',
    'crowd.cpp',
    'gpu.cpp',
    'growth.cpp',
    'kernels.cpp',
    'label_work.cpp',
    'main.cpp',
    'mask_work.cpp',
    'morph_work.cpp',
    'npp.cpp',
    'patterns.cpp',
    'pipelines.cpp',
    'resize_work.cpp',
    'scaling.cpp',
    'streams.cpp',
    'tensor_work.cpp',
    cpp_pch: '../tools/pch/gstreamer.hpp',
    # What is timed lies in the libraries.
    override_options: ['optimization=1'],
    link_language: 'cpp',
    dependencies: [cpu_dep, cpu_deps, cuda_dep, npp_dep, support_dep],
  )
endif
