core_lib = static_library(
  'cudafilters-core',
  'color.cpp',
  'dct/quantizer.cpp',
  'format.cpp',
  'image.cpp',
  'interp/schedule.cpp',
  'label/overlay.cpp',
  'label/regions.cpp',
  'label/report.cpp',
  'label/table.cpp',
  'memory/mirror.cpp',
  'resize/plan.cpp',
  'separable/gauss.cpp',
  'separable/taps.cpp',
  include_directories: root_include,
  gnu_symbol_visibility: 'hidden',
)
core_dep = declare_dependency(link_with: core_lib, include_directories: root_include)
