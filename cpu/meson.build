cpu_deps = [
  dependency('libhwy', version: '>= 1.0.3', include_type: 'system'),
  dependency('tbb', version: '>= 2021.8', include_type: 'system'),
]

cpu_lib = static_library(
  'cudafilters-cpu',
  'across.cpp',
  'backend.cpp',
  'channel_row.cpp',
  'comparer.cpp',
  'copy.cpp',
  'dct/strip.cpp',
  'dct/tile.cpp',
  'dct/transformer.cpp',
  'integrator.cpp',
  'label/labeller.cpp',
  'label/measure.cpp',
  'label/runs.cpp',
  'luma_row.cpp',
  'rows.cpp',
  'separable.cpp',
  'smooth.cpp',
  'woven.cpp',
  # Scalable vectors cannot be members of a struct.
  cpp_args: '-DHWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)',
  dependencies: [core_dep, cpu_deps],
  gnu_symbol_visibility: 'hidden',
)
cpu_dep = declare_dependency(link_with: cpu_lib, dependencies: core_dep)
