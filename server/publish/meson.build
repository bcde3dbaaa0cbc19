# Replies, poses and news.
rooms_sources += files(
  'broadcast.c',
  'definition_news.c',
  'pose_delivery.c',
  'pose_stream.c',
  'prediction_reports.c',
  'results.c',
  'watch_group.c',
)
