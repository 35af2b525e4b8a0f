gst_app_dep = dependency('gstreamer-app-1.0', include_type: 'system', required: false)
support_deps = [core_dep, gst_dep, gst_video_dep, gst_app_dep]
support_dep = declare_dependency(
  link_with: static_library(
    'support',
    'support/data.cpp',
    'support/herd.cpp',
    'support/pipeline.cpp',
    'support/shot.cpp',
    'support/video.cpp',
    # It draws and reads every frame, also under the sanitizers.
    override_options: ['optimization=2'],
    dependencies: support_deps,
    build_by_default: false,
  ),
  dependencies: support_deps,
)
test_environment = {'GST_REGISTRY': meson.current_build_dir() / 'registry.bin'}
if get_option('test-data') != ''
  test_environment += {'CUDAFILTERS_TEST_DATA': meson.project_source_root() / get_option('test-data')}
endif
# For the tests themselves, whose time goes into the plugin and the support library.
quick_to_compile = ['optimization=g']
test_timeout = sanitized ? 2700 : 900
# A registry of their own: the other tests cannot load a sanitized plugin, and would blacklist it.
plugin_environment = test_environment + {
  'GST_PLUGIN_PATH': plugin_dir,
  'PYTHONPATH': python_package_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'plugin-registry.bin',
  # Its idle threads spin, on cores that the other suites need.
  'OPENBLAS_NUM_THREADS': '1',
}
plugin_preload = ''
if sanitized
  test_environment += {'GST_TRACERS': 'leaks', 'GST_DEBUG': 'GST_TRACER:7', 'G_SLICE': 'always-malloc'}

  # Python and gst-launch-1.0 load the plugin too late for these, and do not free all their memory.
  runtimes = []
  foreach library : ['libasan.so', 'libstdc++.so']
    runtimes += run_command(meson.get_compiler('cpp'), f'-print-file-name=@library@', check: true).stdout().strip()
  endforeach
  plugin_preload = ':'.join(runtimes)
  plugin_environment += {
    'GST_TRACERS': 'leaks',
    'ASAN_OPTIONS': 'detect_leaks=0:abort_on_error=1',
  }
endif

gst_check_dep = dependency('gstreamer-check-1.0', include_type: 'system', required: get_option('tests').require(gst_app_dep.found()))
if gst_check_dep.found()
  expect_deps = [core_dep, gst_check_dep]
  expect_dep = declare_dependency(
    link_with: static_library('expect', 'support/expect.cpp', dependencies: expect_deps),
    dependencies: expect_deps,
  )
  subdir('unit')
  subdir('check')
endif

cuobjdump = find_program('cuobjdump', required: false)
if have_cuda and cuobjdump.found() and meson.get_compiler('cuda').version().version_compare('>= 13')
  test('kernel-resources', find_program('../tools/kernel_resources.py'), args: plugin, timeout: test_timeout)
endif

python = import('python').find_installation(
  'python3',
  modules: ['numpy', 'PIL', 'pytest', 'scipy', 'skimage'],
  required: get_option('tests'),
)
if python.found()
  subdir('reference')
  subdir('examples')
endif
