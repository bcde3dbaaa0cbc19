# Requests to bytes and bytes to replies, with no socket and no clock.
client_protocol_sources = files(
  'clock_sync.c',
  'news.c',
  'pose_streams.c',
  'protocol.c',
  'protocol_datagrams.c',
  'protocol_receive.c',
  'replies.c',
  'requests.c',
)
