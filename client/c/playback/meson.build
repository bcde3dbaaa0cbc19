# The jitter buffer and playhead of sinew/buffer.h.
client_sources += files('buffer.c', 'playhead.c')
