cpu_deps = [
  dependency('libhwy', version: '>= 1.0.3', include_type: 'system'),
  dependency('tbb', version: '>= 2021.8', include_type: 'system'),
]

cpu_lib = static_library(
  'cudafilters-cpu',
  'across.cpp',
  'backend.cpp',
  'comparer.cpp',
  'copy.cpp',
  'integrator.cpp',
  'label/labeller.cpp',
  'label/measure.cpp',
  'label/runs.cpp',
  'luma_row.cpp',
  'rows.cpp',
  'separable.cpp',
  'smooth.cpp',
  'woven.cpp',
  dependencies: [core_dep, cpu_deps],
  gnu_symbol_visibility: 'hidden',
)
cpu_dep = declare_dependency(link_with: cpu_lib, dependencies: core_dep)
