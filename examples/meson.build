gst_app_for_demo = dependency('gstreamer-app-1.0', include_type: 'system', required: get_option('examples'))
demo = disabler()
if gst_app_for_demo.found()
  gst_video_for_demo = dependency('gstreamer-video-1.0', include_type: 'system')
  demo = executable('demo', 'demo.cpp', 'scene.cpp', 'tracks.cpp', dependencies: [gst_dep, gst_video_for_demo, gst_app_for_demo])
  executable('despeckle', 'despeckle.c', dependencies: [public_header_dep, gst_app_for_demo])
endif
