# Replies, poses and news.
rooms_sources += files(
  'broadcast.c',
  'definition_news.c',
  'level_news.c',
  'newcomer.c',
  'pose_delivery.c',
  'pose_priority.c',
  'pose_selection.c',
  'pose_stream.c',
  'prediction_reports.c',
  'results.c',
  'selection_send.c',
  'shared_stream.c',
  'tick_writes.c',
  'watch_group.c',
)
