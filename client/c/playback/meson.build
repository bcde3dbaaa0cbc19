# The jitter buffer and playhead of sinew/buffer.h.
client_sources += files('arrivals.c', 'buffer.c', 'cursor.c', 'playhead.c')
