# May this request run, and in what form?
rooms_sources += files(
  'access.c',
  'failover_bounds.c',
  'frame_bounds.c',
  'frame_timing.c',
  'member_quota.c',
  'member_rates.c',
  'member_token.c',
  'pose_shape.c',
  'pose_speed.c',
  'private_names.c',
  'visibility.c',
)
