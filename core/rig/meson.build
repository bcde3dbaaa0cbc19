core_sources += files(
  'frame_input.c',
  'humanoid.c',
  'pose.c',
  'rig.c',
)
