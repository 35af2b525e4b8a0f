check_deps = [support_dep, expect_dep, dependency('gstreamer-controller-1.0', include_type: 'system')]
suites_lib = static_library(
  'suites',
  gst_analytics_dep.found() ? 'analytics.cpp' : 'analytics_disabled.cpp',
  sanitized ? 'counted_heap_disabled.cpp' : 'counted_heap.cpp',
  'agreement.cpp',
  'bad_input.cpp',
  'bench.cpp',
  'compare.cpp',
  'conformance.cpp',
  'dct.cpp',
  'denoise.cpp',
  'device_map.cpp',
  'disturbance.cpp',
  'fixation.cpp',
  'fixture.cpp',
  'geometry.cpp',
  'growth.cpp',
  'integral.cpp',
  'interop.cpp',
  'interp_cadence.cpp',
  'interp_motion.cpp',
  'interp_playback.cpp',
  'interp_random_times.cpp',
  'interp_time.cpp',
  'interp_videorate.cpp',
  'kernel_tour.cpp',
  'label.cpp',
  'label_batches.cpp',
  'main.cpp',
  'memory.cpp',
  'meta.cpp',
  'mirror.cpp',
  'operators.cpp',
  'planes.cpp',
  'privacy.cpp',
  'privacy_chains.cpp',
  'properties.cpp',
  'races.cpp',
  'results.cpp',
  'round_trip.cpp',
  'settings.cpp',
  'soak.cpp',
  'tensor.cpp',
  'track.cpp',
  cpp_pch: '../../tools/pch/gstreamer.hpp',
  override_options: quick_to_compile,
  dependencies: [check_deps, cpu_deps, gst_analytics_dep, public_header_dep],
)

counted_calls = [
  '__cudaRegisterFunction',
  'cudaEventCreateWithFlags',
  'cudaEventRecord',
  'cudaFree',
  'cudaFreeHost',
  'cudaGraphAddKernelNode',
  'cudaLaunchKernelExC',
  'cudaMalloc',
  'cudaMallocHost',
  'cudaMemcpyAsync',
  'cudaStreamWaitEvent',
]
check = executable(
  'check',
  have_cuda ? 'counted_runtime.cpp' : 'counted_runtime_disabled.cpp',
  link_whole: suites_lib,
  link_args: '-Wl,--wrap=' + ',--wrap='.join(counted_calls),
  link_language: 'cpp',
  dependencies: [check_deps, elements_dep, have_cuda ? cudart_dep : []],
)

# Its own objects take the place of those in the static libraries.
simulated_check = executable(
  'check-simulated',
  'deferred_backend.cpp',
  'simulated_device.cpp',
  '../../gst/memory/cuda_link_disabled.cpp',
  override_options: quick_to_compile,
  link_whole: suites_lib,
  link_language: 'cpp',
  dependencies: [check_deps, elements_dep],
)

on_any_backend = [
  'bad-input',
  'cadence',
  'compare',
  'conformance',
  'dct',
  'denoise',
  'disturbance',
  'geometry',
  'label',
  'meta',
  'motion',
  'operators',
  'planes',
  'playback',
  'privacy',
  'properties',
  'races',
  'round-trip',
  'soak',
  'tensor',
  'time',
  'track',
  'videorate',
]
of_kernels = ['batches', 'growth', 'integral', 'privacy-chains', 'real-batches']
runs = {
  'cpu': [check, 'cpu', on_any_backend + of_kernels + ['analytics', 'decoder-soak', 'fixation', 'random-times']],
  'cuda': [check, 'cuda', on_any_backend + of_kernels + ['agreement', 'decoder-soak', 'device-map', 'interop', 'kernels', 'memory', 'mirror']],
  'simulated': [simulated_check, 'cuda', on_any_backend + ['device-map', 'memory', 'mirror']],
}
foreach name, run : runs
  foreach suite : run[2]
    # These spend minutes in the kernels that their cpu forms have covered.
    slow = name == 'simulated' and suite in ['bad-input', 'conformance']
    # The simulated form of `disturbance` has the same elements and kernels.
    slow = slow or (name == 'cpu' and suite == 'disturbance') or suite.endswith('soak')
    suite_env = test_environment
    if suite.endswith('soak')
      suite_env += {'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0'}
    endif
    if suite == 'growth'
      suite_env += {'G_SLICE': 'always-malloc'}
    endif
    if name == 'simulated'
      # The pool poisons the room after a new lease, which work that is still queued may rightly use.
      suite_env += {'ASAN_OPTIONS': 'allow_user_poisoning=0'}
    endif
    test(
      f'@suite@-@name@',
      run[0],
      args: [suite, run[1]],
      suite: [name] + (slow ? ['slow'] : []),
      # The longest start first, so that no core is left waiting for one at the end.
      priority: suite in ['bad-input', 'conformance', 'disturbance', 'soak'] ? 1 : 0,
      workdir: meson.project_source_root(),
      env: suite_env,
      # These use up or measure all the memory of the GPU.
      is_parallel: name != 'cuda' or suite not in ['decoder-soak', 'races', 'soak'],
      timeout: suite == 'bad-input' and name != 'cuda' and not sanitized ? 240 : test_timeout,
    )
  endforeach
endforeach
